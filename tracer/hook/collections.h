/* Garbage collections during imports, as spans of their own. */
#ifndef IMPORTTRACE_HOOK_COLLECTIONS_H
#define IMPORTTRACE_HOOK_COLLECTIONS_H

/* Both work on the current interpreter. */
void collections_install(void);

/* Adds to two counts. Collections are watched while there are imports, and at other times cost
 * nothing. While there are hiders, the collector has its own list of callbacks back: the gc module
 * copies that pointer when it loads. */
void collections_adjust(int imports, int hiders);

#endif
