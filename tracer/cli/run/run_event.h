/* Adds what only `run` knows to the traces themselves, so that it goes wherever they are copied. */
#ifndef IMPORTTRACE_CLI_RUN_RUN_EVENT_H
#define IMPORTTRACE_CLI_RUN_RUN_EVENT_H

#include "cli/run/child.h"
#include "cli/run/destination.h"
#include "cli/run/losses.h"
#include "trace/write/writer.h"

/* Gives each finished trace of the run an importtrace_run event, and the command's own a note of
 * the `lost` processes that have no trace. The others' traces get an end that gives the cause. With
 * `through_probes`, the child that ended was the eBPF recorder, which ends as its own child did. */
void run_events_add(const struct destination *destination, const char *digest, struct ending ending,
                    struct losses lost, bool through_probes);

typedef void event_writer(struct writer *writer, const void *context);

/* Adds one event to the first of these traces that is finished. */
void run_event_insert(const char *const *paths, size_t count, event_writer *write,
                      const void *context);

#endif
