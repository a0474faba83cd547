/* Decodes the input as a line table. Its first half must give the same line as all of it, or none.
 */
#include <limits.h>
#include <stdlib.h>

#include "ebpf/python/line_table.h"

static void check(struct line_table table, uint32_t unit)
{
    int line = line_table_find(table, unit);
    table.length /= 2;
    int early = line_table_find(table, unit);
    if (line < 0 || (early && early != line))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (uint32_t unit = 0; unit < 1 << 16; unit = 3 * unit + 1) {
        check((struct line_table){data, size, 1, true}, unit);
        check((struct line_table){data, size, 1, false}, unit);
        check((struct line_table){data, size, INT_MAX, false}, unit);
    }
    return 0;
}
