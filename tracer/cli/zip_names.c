#include "cli/zip_names.h"

#include <string.h>

enum {
    END_BYTES = 22,
    END_DIRECTORY_SIZE = 12,
    LONGEST_COMMENT = 0xFFFF,
    ENTRY_BYTES = 46,
    ENTRY_LENGTHS = 28 /* of the name, the extra field and the comment */
};

static size_t two_bytes(const unsigned char *bytes)
{
    return bytes[0] | (size_t)bytes[1] << 8;
}

bool zip_names_read(const void *image, size_t size, struct arena *arena, struct found_names *found)
{
    *found = (struct found_names){0};
    const unsigned char *bytes = image;
    if (size < END_BYTES)
        return false;
    size_t end = size - END_BYTES;
    for (; memcmp(bytes + end, "PK\5\6", 4) != 0; end--)
        if (!end || size - end > END_BYTES + LONGEST_COMMENT)
            return false;
    /* Counted back from the end, since a zipapp's #! line shifts every offset. */
    const unsigned char *field = bytes + end + END_DIRECTORY_SIZE;
    size_t length = two_bytes(field) | two_bytes(field + 2) << 16;
    if (length > end)
        return false;
    for (size_t at = end - length; at + ENTRY_BYTES <= end && !memcmp(bytes + at, "PK\1\2", 4);) {
        field = bytes + at + ENTRY_LENGTHS;
        at += ENTRY_BYTES;
        if (two_bytes(field) <= end - at)
            APPEND(found->names, found->count,
                   arena_printf(arena, "%.*s", (int)two_bytes(field), (const char *)bytes + at));
        at += two_bytes(field) + two_bytes(field + 2) + two_bytes(field + 4);
    }
    return true;
}
