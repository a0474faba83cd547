/* Reads the input as a shared library, and as a zip file. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/zip_names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    for (enum path_query query = QUERY_MEMBERS; query <= QUERY_VERSIONS; query++) {
        struct found_names found;
        bool read = query == QUERY_MEMBERS ? zip_names_read(data, size, &arena, &found)
                                           : shared_library_read(data, size, query, &arena, &found);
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
