/* Examines the input as a file that a process has mapped. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "ebpf/python/interpreter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct interpreter python;
    char *file = memcpy(memory_array(size, 1), data, size);
    elf_version(EV_CURRENT);
    interpreter_examine(&python, elf_memory(file, size));
    for (enum probe_group group = 0; group < GROUP_COUNT; group++)
        for (size_t i = 0; i < python.groups[group].count; i++)
            if (python.groups[group].offsets[i] >= size)
                abort();
    free(file);
    return 0;
}
