#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 8,
    BLOCK_BYTES = 256 * 1024,
    HUGE_PAGE_BYTES = 2 * 1024 * 1024,
    LARGE_ARENA_BYTES = 4 * HUGE_PAGE_BYTES,
    ALIGNMENT = 8
};

struct arena_block {
    struct arena_block *previous;
    size_t size;
    size_t total; /* of the blocks since the last large array, which ends a block early */
    char bytes[];
};

void *memory_checked(void *pointer)
{
    if (!pointer) {
        fputs("importtrace: out of memory\n", stderr);
        _exit(2);
    }
    return pointer;
}

void *memory_array(size_t count, size_t size)
{
    return memory_checked(calloc(count ? count : 1, size));
}

/* The capacity is the next power of two, so it need not be stored. */
void *memory_grow(void *items, size_t count, size_t size)
{
    if (!items)
        return memory_array(FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return items;
    return memory_checked(reallocarray(items, 2 * count, size));
}

/* One page fault then does for 512, and a walk over a large trace misses the TLB far less. */
static struct arena_block *huge_block(void)
{
    struct arena_block *block = memory_checked(aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES));
    madvise(block, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return block;
}

/* Kept out of line, so that the usual path saves no registers. */
__attribute__((noinline)) static void *start_block(struct arena *arena, size_t size)
{
    size_t total = arena->block ? arena->block->total : 0, capacity;
    struct arena_block *block;
    if (size > BLOCK_BYTES) {
        capacity = size;
        block = memory_array(1, sizeof *block + capacity);
    } else if (total >= LARGE_ARENA_BYTES) {
        capacity = HUGE_PAGE_BYTES - sizeof *block;
        block = huge_block();
    } else {
        capacity = BLOCK_BYTES;
        block = memory_checked(malloc(sizeof *block + capacity));
    }
    *block =
        (struct arena_block){arena->block, capacity, size > BLOCK_BYTES ? 0 : total + capacity};
    *arena = (struct arena){block, size};
    return block->bytes;
}

void *arena_bytes(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->block || size > arena->block->size - arena->used)
        return start_block(arena, size);
    arena->used += size;
    return arena->block->bytes + arena->used - size;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    /* Fresh pages are zero already, and cost no memory until they are used. */
    if (count * size > BLOCK_BYTES)
        return start_block(arena, count * size);
    return memset(arena_bytes(arena, count * size), 0, count * size);
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    void *grown = arena_bytes(arena, (count ? 2 * count : 1) * size);
    return count ? memcpy(grown, items, count * size) : grown;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_bytes(arena, size);
    vsnprintf(text, size, format, values);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = arena_vprintf(arena, format, values);
    va_end(values);
    return text;
}

void arena_reset(struct arena *arena)
{
    while (arena->block && arena->block->previous) {
        struct arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    arena->used = 0;
}

void arena_rewind(struct arena *arena, struct arena earlier)
{
    while (arena->block != earlier.block) {
        struct arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
    arena->used = earlier.used;
}

void arena_free(struct arena *arena)
{
    arena_reset(arena);
    free(arena->block);
    arena->block = NULL;
}
