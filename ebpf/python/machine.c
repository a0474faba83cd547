#include "ebpf/python/machine.h"

const struct machine *machine_of(const struct elf_image *image)
{
    if (image->machine == EM_X86_64)
        return &machine_x86_64;
    return image->machine == EM_AARCH64 ? &machine_aarch64 : NULL;
}
