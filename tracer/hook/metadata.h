/* The events that describe the process rather than an import. */
#ifndef IMPORTTRACE_HOOK_METADATA_H
#define IMPORTTRACE_HOOK_METADATA_H

#include "hook/settings.h"
#include "trace/write/writer.h"

void metadata_finish_header(struct writer *writer, const struct settings *settings, bool forked);

/* Says what the trace lacks, in a sentence for the report, unless that has been said. */
void metadata_note_blind_spot(struct writer *writer, struct track_clock *track,
                              const char *message);

/* Writes sys.path if it is not what was last written. */
void metadata_write_path(struct writer *writer, struct track_clock *track, uint64_t time_ns);

/* A cheap test that needs no lock: whether its length or first entry has changed since then. */
bool metadata_path_seems_changed(void);

void metadata_name_track(struct writer *writer, struct track_clock *track, uint64_t time_ns);

/* Writes the strings of a list or tuple as a member, unless it has none. */
void write_strings(struct writer *writer, enum key key, PyObject *sequence);

#endif
