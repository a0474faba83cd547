#include "hook/hits.h"

enum {
    SLOTS = 1 << 14,
    MOST_SITES = SLOTS / 4 * 3,
    /* Counts also go out as they grow, so a live or killed trace shows the hot sites. */
    FIRST_EARLY_WRITE = 1000,
    MOST_HITS_UNWRITTEN = 10000000,
};

static _Atomic uint64_t fingerprints[SLOTS];
static struct repeat *repeats[SLOTS];
static unsigned sites, described_sites;

struct track_clock threadless_track = {.id = 2U * FIRST_SYNTHETIC_TRACK - 1};

INLINED uint64_t hits_mix(uint64_t digest, uint64_t value)
{
    digest = (digest ^ value) * 0x9E3779B97F4A7C15;
    return digest ^ digest >> 29;
}

static size_t first_slot_of(uint64_t fingerprint)
{
    return fingerprint >> 32 & (SLOTS - 1);
}

static size_t slot_of(uint64_t fingerprint)
{
    for (size_t slot = first_slot_of(fingerprint);; slot = (slot + 1) & (SLOTS - 1)) {
        uint64_t found = atomic_load_explicit(&fingerprints[slot], memory_order_relaxed);
        if (found == fingerprint || !found)
            return slot;
    }
}

bool hits_seem_known(uint64_t fingerprint)
{
    return atomic_load_explicit(&fingerprints[slot_of(fingerprint)], memory_order_relaxed);
}

INLINED bool hits_count_quickly(uint64_t fingerprint)
{
    size_t slot = slot_of(fingerprint);
    bool is_known = atomic_load_explicit(&fingerprints[slot], memory_order_relaxed);
    struct repeat *repeat = is_known && one_gil_covers_all() ? repeats[slot] : NULL;
    if (!repeat || repeat->count + 1 == repeat->write_at)
        return false;
    repeat->count++;
    return true;
}

__attribute__((noinline)) static void write_count(struct writer *writer, struct repeat *repeat)
{
    writer_event(writer, 'i', CATEGORY_REPEAT, repeat->name, &threadless_track, writer_now_ns(), 0);
    writer_integer(writer, KEY_COUNT, (int64_t)repeat->count);
    site_write(writer, &repeat->site);
    writer_string(writer, KEY_VIA, repeat->via);
    writer_text(writer, KEY_DURING, repeat->during);
    if (repeat->total_ns)
        writer_microseconds(writer, KEY_TOTAL_US, repeat->total_ns);
    writer_text(writer, KEY_ERROR, repeat->error);
    writer_flag(writer, KEY_RAN, repeat->ran);
    writer_flag(writer, KEY_SEARCH_ONLY, repeat->search_only);
    writer_done(writer);
    repeat->count = repeat->total_ns = 0;
}

void hits_add_time(uint64_t fingerprint, uint64_t time_ns)
{
    struct repeat *repeat = repeats[slot_of(fingerprint)];
    if (repeat)
        repeat->total_ns += time_ns;
}

void hits_write_counts(struct writer *writer)
{
    for (size_t slot = 0; described_sites && slot < SLOTS; slot++)
        if (repeats[slot] && repeats[slot]->count)
            write_count(writer, repeats[slot]);
}

void hits_forget_in_child(void)
{
    if (sites)
        memset((void *)fingerprints, 0, sizeof fingerprints);
    if (described_sites)
        memset((void *)repeats, 0, sizeof repeats);
    sites = described_sites = 0;
}

void hits_clear(void)
{
    for (size_t slot = 0; described_sites && slot < SLOTS; slot++)
        free(repeats[slot]);
    hits_forget_in_child();
}

__attribute__((noinline)) static void add_site(struct writer *writer, uint64_t fingerprint)
{
    if (sites == MOST_SITES) {
        hits_write_counts(writer);
        hits_clear();
    }
    sites++;
    atomic_store_explicit(&fingerprints[slot_of(fingerprint)], fingerprint, memory_order_relaxed);
}

INLINED enum hit_verdict hits_count(struct writer *writer, uint64_t fingerprint)
{
    size_t slot = slot_of(fingerprint);
    if (!atomic_load_explicit(&fingerprints[slot], memory_order_relaxed)) {
        add_site(writer, fingerprint);
        return HIT_FIRST;
    }
    struct repeat *repeat = repeats[slot];
    if (!repeat)
        return HIT_NEEDS_DESCRIBING;
    if (++repeat->count == repeat->write_at) {
        repeat->write_at = Py_MIN(repeat->write_at * 2, MOST_HITS_UNWRITTEN);
        write_count(writer, repeat);
        writer_flush(writer);
    }
    return HIT_COUNTED;
}

bool hits_describe(uint64_t fingerprint, struct repeat repeat)
{
    struct text *texts[] = {&repeat.name,      &repeat.during,        &repeat.site.importer,
                            &repeat.site.file, &repeat.site.function, &repeat.error};
    struct repeat *kept = copy_texts(sizeof *kept, texts, Py_ARRAY_LENGTH(texts));
    if (!kept)
        return false;
    *kept = repeat;
    kept->site.importer_object = kept->site.file_object = NULL;
    kept->count = 1;
    kept->write_at = FIRST_EARLY_WRITE;
    described_sites++;
    repeats[slot_of(fingerprint)] = kept;
    return true;
}
