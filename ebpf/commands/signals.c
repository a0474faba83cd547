#include "ebpf/commands/signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/memory.h"

int signals_open(void)
{
    static const int wanted[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        sigaddset(&set, wanted[i]);
    int file = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &set, NULL);
    return file;
}

bool signals_take(int file)
{
    struct signalfd_siginfo signal;
    return read(file, &signal, sizeof signal) == sizeof signal;
}
