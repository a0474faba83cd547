/* Reads the input as a shared library. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/init_functions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct init_functions found;
    if (!init_functions_read(data, size, &arena, &found) && found.count)
        abort();
    for (size_t i = 0; i < found.count; i++)
        if (!memmem(data, size, found.names[i], strlen(found.names[i]) + 1))
            abort();
    free(found.names);
    arena_free(&arena);
    return 0;
}
