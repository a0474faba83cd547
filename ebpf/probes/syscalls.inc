/* The system calls that --syscalls records, and which of their arguments is the path. */
SYSCALL(openat, 2)
SYSCALL(newfstatat, 2)
SYSCALL(statx, 2)
SYSCALL(faccessat, 2)
SYSCALL(readlinkat, 2)
#ifdef __NR_open
SYSCALL(open, 1)
SYSCALL(stat, 1)
SYSCALL(lstat, 1)
SYSCALL(access, 1)
SYSCALL(readlink, 1)
SYSCALL(mkdir, 1)
SYSCALL(rename, 1)
SYSCALL(unlink, 1)
#else
/* aarch64 has only the calls that take a folder first. */
SYSCALL(mkdirat, 2)
SYSCALL(renameat, 2)
SYSCALL(unlinkat, 2)
#endif
