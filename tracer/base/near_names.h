/* What someone may have meant by a name that is not there. */
#ifndef IMPORTTRACE_BASE_NEAR_NAMES_H
#define IMPORTTRACE_BASE_NEAR_NAMES_H

#include <stddef.h>

enum {
    MOST_NEAR_NAMES = 3
};

/* Start with {.wanted = name} and offer each candidate. The best come first. */
struct near_names {
    const char *wanted;
    const char *names[MOST_NEAR_NAMES];
    size_t distances[MOST_NEAR_NAMES];
    size_t count;
};

void near_names_offer(struct near_names *near, const char *candidate);

#endif
