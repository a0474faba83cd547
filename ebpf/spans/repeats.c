#include "ebpf/spans/repeats.h"

struct repeat {
    const char *module, *during;
    struct site site;
    int64_t count;
    struct repeat *next_unwritten;
};

/* A key holds three words, so a longer one is looked up in steps, each from the last one's result.
 */
static struct repeat *descend(struct repeats *repeats, const void *from, const void *word,
                              uintptr_t other_word)
{
    struct lookup_key key = {(uintptr_t)from, (uintptr_t)word, other_word};
    struct repeat *repeat = lookup_get(&repeats->sites, key);
    if (!repeat) {
        repeat = arena_array(&repeats->arena, 1, sizeof *repeat);
        lookup_put(&repeats->sites, key, repeat);
    }
    return repeat;
}

bool repeats_count(struct repeats *repeats, const struct open_span *hit, const char *during)
{
    const struct import_details *import = &hit->import;
    const struct site *site = &import->site;
    uintptr_t fromlist = 0;
    for (size_t i = 0; i < import->fromlist_count; i++)
        fromlist = fromlist * 1000003 + (uintptr_t)import->fromlist[i];
    struct repeat *repeat =
        descend(repeats, hit->name, site->file, (uintptr_t)site->line << 8 | site->via);
    repeat = descend(repeats, repeat, site->importer, fromlist);
    repeat = descend(repeats, repeat, during, 0);
    if (!repeat->module) {
        *repeat = (struct repeat){.module = hit->name, .during = during, .site = *site};
        return false;
    }
    if (repeat->count++ == 0) {
        repeat->next_unwritten = repeats->unwritten;
        repeats->unwritten = repeat;
    }
    return true;
}

void repeats_write(struct repeats *repeats, struct writer *writer, uint64_t now_ns)
{
    repeats->clock.id = 2U * FIRST_SYNTHETIC_TRACK - 1;
    for (struct repeat *repeat = repeats->unwritten; repeat; repeat = repeat->next_unwritten) {
        writer_event(writer, 'i', CATEGORY_REPEAT, text_from_string(repeat->module),
                     &repeats->clock, now_ns, 0);
        writer_integer(writer, KEY_COUNT, repeat->count);
        write_site(writer, &repeat->site);
        writer_string(writer, KEY_DURING, repeat->during);
        writer_done(writer);
        repeat->count = 0;
    }
    repeats->unwritten = NULL;
}
