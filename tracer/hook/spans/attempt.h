/* Counts the repeats of an import that fails, or of a search, instead of listing them.
 *
 * Once a site has failed, its next attempts are written to a draft. The draft is thrown away if the
 * attempt ends as an earlier one did, and goes to the trace as soon as anything new happens. */
#ifndef IMPORTTRACE_HOOK_SPANS_ATTEMPT_H
#define IMPORTTRACE_HOOK_SPANS_ATTEMPT_H

#include "hook/hits.h"
#include "hook/spans/spans.h"

enum attempt_event {
    SAW_MISS, /* a module was not found */
    SAW_RUN,  /* one began to load */
    SAW_LOAD, /* one has loaded */
    SAW_EVENTS
};

void attempt_saw(enum attempt_event event);

/* For a span that has just opened, with its site's fingerprint. */
void attempt_begin(struct span *span, uint64_t fingerprint);
bool attempt_is_drafted(void);

/* Whether something of the kind happened since the span began. */
bool attempt_has_seen(const struct span *span, enum attempt_event event);

/* Closes the span of an attempt that came to nothing, listed or counted. `outcome` tells its ways
 * of ending apart. `describe` passes the site's description to hits_describe, with those it has. */
void attempt_close_fruitless(struct span *span, uint64_t fingerprint, uint64_t outcome,
                             bool (*describe)(struct span *span, uint64_t key, struct repeat more));

/* For any other ending, before the span is closed. */
void attempt_keep(const struct span *span);

#endif
