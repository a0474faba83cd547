/* Builds spans from any order of records, as lost ones and a program's odd frames can give. Each
 * record is made from eight bytes, with few values for a field so that records often match. */
#include <stdlib.h>
#include <string.h>

#include "ebpf/spans/timeline.h"

struct built {
    struct record record;
    struct {
        struct piece piece;
        char text[4];
    } pieces[FIELD_COUNT];
};

static struct built build(const uint8_t *bytes, uint64_t time_ns)
{
    static const char names[][4] = {"a", "a.b", ".a", ""};
    struct built built = {.record = {.time_ns = time_ns,
                                     .kind = bytes[0] % RECORD_FORK,
                                     .via = (bytes[0] >> 3) % (VIA_LAZY + 1),
                                     .thread = 1 + (bytes[0] >> 7),
                                     .value = bytes[1] & 15,
                                     .greenlet = bytes[1] >> 4 & 1,
                                     .lost = bytes[1] >> 5 == 7 ? time_ns : 0,
                                     .stack_pointer = 1 + (bytes[2] & 3),
                                     .frame = bytes[2] >> 2 & 1,
                                     .site_frame = bytes[2] >> 3 & 1,
                                     .search = bytes[2] >> 4 & 3,
                                     .within = bytes[2] >> 6,
                                     .number = bytes[3] >> 4,
                                     .flags = bytes[4] | (bytes[3] & 15) << 8}};
    size_t count = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        const char *name = names[bytes[7] >> field % 4 * 2 & 3];
        if (!((bytes[5] | bytes[6] << 8) >> field & 1))
            continue;
        built.pieces[count].piece = (struct piece){field, TEXT_LATIN1, *name ? strlen(name) : 1};
        memcpy(built.pieces[count++].text, name, sizeof *names);
    }
    built.record.length = count * sizeof *built.pieces;
    return built;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct writer writer = {.pid = 1};
    writer_abandon(&writer);
    struct timeline timeline = {.writer = &writer}, child = {.writer = &writer};
    for (size_t at = 0; at + 8 <= size; at += 8) {
        struct built built = build(data + at, at + 1);
        timeline_add(&timeline, &built.record);
        if (data[at] == 0xff)
            timeline_ignore_imports(&timeline);
        if (data[at] == 0xfe)
            timeline_end_idle(&timeline, UINT64_MAX);
    }
    timeline_inherit(&child, &timeline, 1);
    timeline_finish(&timeline);
    timeline_free(&timeline);
    timeline_abandon(&child);
    timeline_free(&child);
    return 0;
}
