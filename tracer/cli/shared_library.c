#include "cli/shared_library.h"

#include <link.h>
#include <stdint.h>
#include <string.h>

enum {
    LONGEST_NAME = 4096,
    NATIVE_CLASS = sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32,
    NATIVE_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? ELFDATA2LSB : ELFDATA2MSB
};

struct bytes {
    const char *start;
    size_t size;
};

/* A range of `whole`. Empty if the range goes past its end. */
static struct bytes part_of(struct bytes whole, uint64_t offset, uint64_t size)
{
    if (offset > whole.size || size > whole.size - offset)
        return (struct bytes){0};
    return (struct bytes){whole.start + offset, size};
}

/* Copies an item out of a table, since in a damaged file it may be misaligned. */
static bool item_of(struct bytes table, size_t index, void *item, size_t size)
{
    if (index >= table.size / size)
        return false;
    memcpy(item, table.start + index * size, size);
    return true;
}

/* A section, and the strings that it refers to. */
struct section {
    struct bytes items, names;
};

static bool section_of(struct bytes file, const ElfW(Ehdr) * header, uint32_t type,
                       struct section *found)
{
    ElfW(Shdr) items, names;
    struct bytes sections = part_of(file, header->e_shoff, header->e_shnum * sizeof items);
    for (size_t i = 0; item_of(sections, i, &items, sizeof items); i++) {
        if (items.sh_type == type && item_of(sections, items.sh_link, &names, sizeof names)) {
            *found = (struct section){part_of(file, items.sh_offset, items.sh_size),
                                      part_of(file, names.sh_offset, names.sh_size)};
            return true;
        }
    }
    *found = (struct section){0};
    return false;
}

/* NULL unless it ends inside the table. */
static const char *name_at(struct bytes names, uint64_t offset)
{
    size_t room = offset < names.size ? names.size - offset : 0;
    return room && memchr(names.start + offset, '\0', room < LONGEST_NAME ? room : LONGEST_NAME)
               ? names.start + offset
               : NULL;
}

static void add_name(struct found_names *found, struct arena *arena, const char *name)
{
    if (name)
        APPEND(found->names, found->count, arena_printf(arena, "%s", name));
}

static void read_exports(struct section table, bool only_init, struct arena *arena,
                         struct found_names *found)
{
    ElfW(Sym) symbol;
    for (size_t i = 0; item_of(table.items, i, &symbol, sizeof symbol); i++) {
        const char *name =
            symbol.st_shndx == SHN_UNDEF ? NULL : name_at(table.names, symbol.st_name);
        if (name && (!only_init || strstr(name, "PyInit") || strstr(name, "PyModExport")))
            add_name(found, arena, name);
    }
}

static void read_dynamic(struct section table, bool needed, struct arena *arena,
                         struct found_names *found)
{
    ElfW(Dyn) entry;
    for (size_t i = 0; item_of(table.items, i, &entry, sizeof entry); i++)
        if (needed ? entry.d_tag == DT_NEEDED
                   : entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH)
            add_name(found, arena, name_at(table.names, entry.d_un.d_val));
}

static void read_versions(struct section table, struct arena *arena, struct found_names *found)
{
    ElfW(Verdef) version;
    ElfW(Verdaux) name;
    for (uint64_t at = 0;
         item_of(part_of(table.items, at, sizeof version), 0, &version, sizeof version);
         at += version.vd_next) {
        if (item_of(part_of(table.items, at + version.vd_aux, sizeof name), 0, &name, sizeof name))
            add_name(found, arena, name_at(table.names, name.vda_name));
        if (!version.vd_next)
            break;
    }
}

bool shared_library_read(const void *image, size_t size, enum path_query query, struct arena *arena,
                         struct found_names *found)
{
    *found = (struct found_names){0};
    struct bytes file = {image, size};
    ElfW(Ehdr) header;
    struct section table;
    if (!item_of(file, 0, &header, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != NATIVE_CLASS || header.e_ident[EI_DATA] != NATIVE_ORDER ||
        !section_of(file, &header, SHT_DYNSYM, &table))
        return false;
    if (query == QUERY_INIT_FUNCTIONS || query == QUERY_EXPORTS)
        read_exports(table, query == QUERY_INIT_FUNCTIONS, arena, found);
    else if (query == QUERY_VERSIONS && section_of(file, &header, SHT_GNU_verdef, &table))
        read_versions(table, arena, found);
    else if (query != QUERY_VERSIONS && section_of(file, &header, SHT_DYNAMIC, &table))
        read_dynamic(table, query == QUERY_NEEDED, arena, found);
    return true;
}
