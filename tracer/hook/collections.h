/* Garbage collections during imports, as spans of their own. */
#ifndef IMPORTTRACE_HOOK_COLLECTIONS_H
#define IMPORTTRACE_HOOK_COLLECTIONS_H

#include <stdbool.h>

/* All work on the current interpreter. */
void collections_install(void);

/* Collections are watched between these two, which nest. At other times they cost nothing. */
void collections_watch(void);
void collections_unwatch(void);

/* While hidden, the collector has its own list of callbacks back. The gc module copies that
 * pointer when it loads. */
void collections_hide(bool hidden);

#endif
