/* What to record and where, from -X options or the environment. */
#ifndef IMPORTTRACE_HOOK_SETTINGS_H
#define IMPORTTRACE_HOOK_SETTINGS_H

#include "hook/compat/compat.h"

struct settings {
    char destination[PATH_MAX];
    bool name_file_at_exit;
    bool list_all_hits;
    bool modules_only; /* no finder or loader steps */
    bool audit;
    bool uses;
    bool lines;
    char labels[PATH_MAX];
    uint64_t limit_bytes;
};

/* Reads all but the destination. A bad value keeps the default, and gives a message saying so. */
const char *settings_read(struct settings *settings);

/* Gives NULL, or why two settings cannot both hold. The detail is then back at its default. */
const char *settings_reconcile(struct settings *settings);

/* Reads the destination, and gives false if tracing is switched off. */
bool settings_read_destination(struct settings *settings);

/* Makes the destination absolute, since the program may change directory. */
void settings_set_destination(struct settings *settings, const char *path);

/* Gives false unless `megabytes` is a usable limit. */
bool settings_set_limit(struct settings *settings, double megabytes);

#endif
