/* Dotted names and paths, as text. */
#ifndef IMPORTTRACE_BASE_PATHS_H
#define IMPORTTRACE_BASE_PATHS_H

#include <stdbool.h>

#include "base/memory.h"

/* "a.b" and "c" of "a.b.c". The parent of a top-level name is "". */
const char *name_parent(struct arena *arena, const char *name);
const char *name_tail(const char *name);
const char *name_head(struct arena *arena, const char *name);

/* Either may be "". */
const char *name_join(struct arena *arena, const char *parent, const char *child);

/* Whether `name` is `package` or lies inside it. */
bool name_is_within(const char *name, const char *package);

/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* The start of `text`, up to any of the `stops`. */
char *text_before(struct arena *arena, const char *text, const char *stops);

/* Whether `text` is one of the words, which end in NULL. */
bool text_is_among(const char *text, const char *const *words);
#define TEXT_IS_ONE_OF(text, ...) text_is_among(text, (const char *const[]){__VA_ARGS__, NULL})

/* What stands between `before` and the next quote, as in "module 'x'"; NULL if nothing does. */
const char *text_quoted(struct arena *arena, const char *text, const char *before);

/* Without "." and "..". `base` is used if `path` is relative. */
const char *path_from(struct arena *arena, const char *base, const char *path);

const char *path_folder(struct arena *arena, const char *path);

/* Another name for a module's file or folder, which will not clash: my_json.py. */
const char *path_with_own_name(struct arena *arena, const char *path);

/* "../lib": how to get from one absolute path to another. */
const char *path_between(struct arena *arena, const char *from, const char *to);

/* The name that imports `path`, a source file or a folder, from `folder`. It is "" for the folder
 * itself, and NULL if `path` is elsewhere or has a part that no name can spell. */
const char *path_as_name(struct arena *arena, const char *folder, const char *path);

/* The part of `file` below `directory`, or else NULL. `directory` may be NULL. */
const char *path_below(const char *directory, const char *file);

/* The part of `file` below its site-packages, or else NULL. */
const char *below_site_packages(const char *file);

int by_text(const void *left, const void *right); /* for SORT, on strings */

#endif
