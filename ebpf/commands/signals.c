#include "ebpf/commands/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/memory.h"

int signals_open(sigset_t *previous)
{
    static const int wanted[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        sigaddset(&set, wanted[i]);
    int file = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &set, previous);
    return file;
}

int signals_take(int file, bool *is_from_terminal)
{
    struct signalfd_siginfo signal;
    while (read(file, &signal, sizeof signal) == sizeof signal) {
        if (is_from_terminal)
            *is_from_terminal = signal.ssi_code == SI_KERNEL;
        if (signal.ssi_signo != SIGCHLD)
            return (int)signal.ssi_signo;
    }
    return 0;
}
