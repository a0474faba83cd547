/* Reads the input as a shared library. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/shared_library.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    for (enum path_query query = QUERY_EXPORTS; query <= QUERY_VERSIONS; query++) {
        struct found_names found;
        bool read = shared_library_read(data, size, query, &arena, &found);
        if (!read && found.count)
            abort();
        for (size_t i = 0; i < found.count; i++)
            if (!memmem(data, size, found.names[i], strlen(found.names[i])))
                abort();
        free(found.names);
    }
    arena_free(&arena);
    return 0;
}
