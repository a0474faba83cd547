#include "cli/init_functions.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

enum {
    LONGEST_SYMBOL = 256,
    NATIVE_CLASS = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32,
    NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB
};

struct bytes {
    const char *start;
    size_t size;
};

/* Empty unless all of it is inside. */
static struct bytes part_of(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset)
        return (struct bytes){0};
    return (struct bytes){whole.start + offset, size};
}

/* Copies, since a damaged file need not be aligned. */
static bool item_of(struct bytes table, size_t index, void *item, size_t size)
{
    if (index >= table.size / size)
        return false;
    memcpy(item, table.start + index * size, size);
    return true;
}

static void collect(struct bytes symbols, struct bytes names, struct arena *arena,
                    struct init_functions *found)
{
    ElfW(Sym) symbol;
    for (size_t i = 0; item_of(symbols, i, &symbol, sizeof symbol); i++) {
        if (symbol.st_shndx == SHN_UNDEF || symbol.st_name >= names.size)
            continue;
        const char *name = names.start + symbol.st_name;
        size_t room = names.size - symbol.st_name;
        if (memchr(name, '\0', room < LONGEST_SYMBOL ? room : LONGEST_SYMBOL) &&
            (strstr(name, "PyInit") || strstr(name, "PyModExport")))
            APPEND(found->names, found->count, arena_printf(arena, "%s", name));
    }
}

bool init_functions_read(const void *image, size_t size, struct arena *arena,
                         struct init_functions *found)
{
    *found = (struct init_functions){0};
    struct bytes file = {image, size};
    ElfW(Ehdr) header;
    if (!item_of(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != NATIVE_CLASS || header.e_ident[EI_DATA] != NATIVE_ORDER)
        return false;

    ElfW(Shdr) symbols, names;
    struct bytes sections = part_of(file, header.e_shoff, header.e_shnum * sizeof symbols);
    for (size_t i = 0; item_of(sections, i, &symbols, sizeof symbols); i++) {
        if (symbols.sh_type == SHT_DYNSYM &&
            item_of(sections, symbols.sh_link, &names, sizeof names)) {
            collect(part_of(file, symbols.sh_offset, symbols.sh_size),
                    part_of(file, names.sh_offset, names.sh_size), arena, found);
            return true;
        }
    }
    return false;
}
