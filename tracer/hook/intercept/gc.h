/* Garbage collections during imports, as spans of their own. */
#ifndef IMPORTTRACE_HOOK_INTERCEPT_GC_H
#define IMPORTTRACE_HOOK_INTERCEPT_GC_H

/* Both work on the current interpreter. */
void gc_spans_install(void);

/* Adds to two counts. Collections are watched while there are imports, and at other times cost
 * nothing. While there are hiders, the collector has its own list of callbacks back: the gc module
 * copies that pointer when it loads. */
void gc_spans_adjust(int imports, int hiders);

#endif
