/* Allocation for the commands, never for a recorder: running out ends the process with status 2. */
#ifndef IMPORTTRACE_BASE_MEMORY_H
#define IMPORTTRACE_BASE_MEMORY_H

#include <stdarg.h>
#include <stdlib.h>

/* Returns `pointer`, the result of an allocation, unless it is NULL. */
void *memory_checked(void *pointer);

/* Zeroed, and never NULL, even for no items. The caller frees it. */
void *memory_array(size_t count, size_t size);

/* Makes room for item number `count` in an array that only this function has sized. */
void *memory_grow(void *items, size_t count, size_t size);

/* Appends to a heap array that starts as NULL and 0. The count may be lowered between calls. */
#define APPEND(items, count, ...)                                                                  \
    ((items) = memory_grow((void *)(items), (count), sizeof *(items)),                             \
     (items)[(count)] = (__VA_ARGS__), (void)(count)++)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For comparison functions: negative, zero or positive, as `a` is below, at or above `b`. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* qsort, for an array that may be NULL when it is empty. */
#define SORT(items, count, compare)                                                                \
    ((count) ? qsort((void *)(items), (count), sizeof *(items), (compare)) : (void)0)

/* Many allocations that are freed together. Starts as {0}. */
struct arena {
    struct arena_block *block;
    size_t used;
};

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_array(struct arena *arena, size_t count, size_t size);

/* The same, not zeroed. */
void *arena_bytes(struct arena *arena, size_t size);

/* As memory_grow and APPEND, for an array that is freed with the arena. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size);

#define ARENA_APPEND(arena, items, count, ...)                                                     \
    ((items) = arena_grow((arena), (void *)(items), (count), sizeof *(items)),                     \
     (items)[(count)] = (__VA_ARGS__), (void)(count)++)

char *arena_printf(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
char *arena_vprintf(struct arena *arena, const char *format, va_list values)
    __attribute__((format(printf, 2, 0)));

/* Frees the contents but keeps a block for the next ones. */
void arena_reset(struct arena *arena);

/* Frees all that was allocated since `earlier` was copied from the arena. */
void arena_rewind(struct arena *arena, struct arena earlier);

void arena_free(struct arena *arena);

#endif
