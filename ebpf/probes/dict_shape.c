/* Compiled into both the probes and the tracer. */
#include "ebpf/probes/layout.h"

#ifdef __bpf__
__attribute__((always_inline))
#endif
void dict_shape_decode(struct dict_shape *shape, const struct layout *layout, __u64 address,
                       const struct raw_keys *keys)
{
    __u64 sizes = keys->words[1];
    int has_hashes = layout->old_dicts || ((sizes >> 16) & 0xff) == 0;
    shape->slot_count = layout->old_dicts ? sizes : 1ULL << (sizes & 63);
    shape->slots = address + (layout->old_dicts ? 40 : 32);
    shape->slot_bytes = shape->slot_count <= 0xff ? 1 : shape->slot_count <= 0xffff ? 2 : 4;
    shape->entry_count = layout->old_dicts ? keys->words[4] : keys->words[3];
    shape->entry_bytes = has_hashes ? 24 : 16;
    shape->first_key = shape->slots + shape->slot_count * shape->slot_bytes + (has_hashes ? 8 : 0);
}
