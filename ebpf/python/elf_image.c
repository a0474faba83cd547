#include "ebpf/python/elf_image.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    MOST_SECTIONS = 256
};

/* Far above any real address, and low enough that no sum wraps around. */
#define ADDRESS_LIMIT (1ULL << 56)

/* libelf reads a section when it is first asked for, and checks it against the file's size. */
static const uint8_t *contents(const struct image_section *section)
{
    if (section->relocated)
        return section->relocated;
    Elf_Data *data = elf_rawdata(section->section, NULL);
    return data && data->d_size == section->header.sh_size ? data->d_buf : NULL;
}

static unsigned read_machine(Elf *elf)
{
    GElf_Ehdr header;
    bool is_64_bit = gelf_getehdr(elf, &header) && header.e_ident[EI_CLASS] == ELFCLASS64;
    return is_64_bit ? header.e_machine : EM_NONE;
}

bool elf_image_open(struct elf_image *image, Elf *elf)
{
    *image = (struct elf_image){.elf = elf, .machine = read_machine(elf)};
    size_t names;
    if (!elf || elf_kind(elf) != ELF_K_ELF || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    struct image_section next = {0};
    while ((next.section = elf_nextscn(elf, next.section))) {
        if (!gelf_getshdr(next.section, &next.header) || image->section_count == MOST_SECTIONS)
            return false;
        if (!(next.header.sh_flags & SHF_ALLOC) || next.header.sh_type == SHT_NOBITS)
            continue;
        if (next.header.sh_addr > ADDRESS_LIMIT || next.header.sh_size > ADDRESS_LIMIT)
            return false;
        APPEND(image->sections, image->section_count, next);
        const char *name = elf_strptr(elf, names, next.header.sh_name);
        if (name && strcmp(name, ".eh_frame") == 0 && contents(&next))
            image->unwind =
                (struct unwind_table){contents(&next), next.header.sh_size, next.header.sh_addr};
    }
    return true;
}

void elf_image_close(struct elf_image *image)
{
    for (size_t i = 0; i < image->section_count; i++)
        free(image->sections[i].relocated);
    free(image->sections);
    elf_end(image->elf);
    *image = (struct elf_image){0};
}

static Elf_Data *table_in(const struct image_section *section, unsigned type)
{
    return section->header.sh_type == type ? elf_getdata(section->section, NULL) : NULL;
}

uint64_t elf_image_symbol(const struct elf_image *image, const char *name)
{
    for (size_t i = 0; i < image->section_count; i++) {
        Elf_Data *table = table_in(&image->sections[i], SHT_DYNSYM);
        GElf_Sym symbol;
        for (int index = 0; table && gelf_getsym(table, index, &symbol); index++) {
            const char *own =
                elf_strptr(image->elf, image->sections[i].header.sh_link, symbol.st_name);
            if (own && symbol.st_shndx != SHN_UNDEF && strcmp(own, name) == 0)
                return symbol.st_value;
        }
    }
    return 0;
}

bool elf_image_needs(const struct elf_image *image, const char *prefix)
{
    for (size_t i = 0; i < image->section_count; i++) {
        Elf_Data *table = table_in(&image->sections[i], SHT_DYNAMIC);
        GElf_Dyn entry;
        for (int index = 0; table && gelf_getdyn(table, index, &entry); index++) {
            const char *path =
                elf_strptr(image->elf, image->sections[i].header.sh_link, entry.d_un.d_val);
            if (entry.d_tag == DT_NEEDED && path &&
                strncmp(basename(path), prefix, strlen(prefix)) == 0)
                return true;
        }
    }
    return false;
}

static struct image_section *section_of(const struct elf_image *image, uint64_t address,
                                        size_t length)
{
    for (size_t i = 0; i < image->section_count; i++) {
        const GElf_Shdr *header = &image->sections[i].header;
        if (length <= header->sh_size && address - header->sh_addr <= header->sh_size - length)
            return &image->sections[i];
    }
    return NULL;
}

/* Packed relocations need no work: they leave the address in place. */
static void apply_relocations(struct elf_image *image, Elf_Data *table)
{
    unsigned relative = image->machine == EM_AARCH64 ? R_AARCH64_RELATIVE : R_X86_64_RELATIVE;
    GElf_Rela entry;
    for (int index = 0; table && gelf_getrela(table, index, &entry); index++) {
        struct image_section *section = section_of(image, entry.r_offset, sizeof entry.r_addend);
        if (GELF_R_TYPE(entry.r_info) == relative && section && section->relocated)
            memcpy(section->relocated + (entry.r_offset - section->header.sh_addr), &entry.r_addend,
                   sizeof entry.r_addend);
    }
}

void elf_image_relocate(struct elf_image *image)
{
    for (size_t i = 0; i < image->section_count; i++) {
        struct image_section *section = &image->sections[i];
        size_t size = section->header.sh_size;
        if (section->header.sh_flags & SHF_WRITE && !section->relocated && contents(section))
            section->relocated = memcpy(memory_array(size, 1), contents(section), size);
    }
    for (size_t i = 0; i < image->section_count; i++)
        apply_relocations(image, table_in(&image->sections[i], SHT_RELA));
}

const uint8_t *elf_image_bytes(const struct elf_image *image, uint64_t address, size_t length)
{
    const struct image_section *section = section_of(image, address, length);
    const uint8_t *bytes = section ? contents(section) : NULL;
    return bytes ? bytes + (address - section->header.sh_addr) : NULL;
}

uint64_t elf_image_word(const struct elf_image *image, uint64_t address)
{
    uint64_t word = 0;
    const uint8_t *bytes = elf_image_bytes(image, address, sizeof word);
    if (bytes)
        memcpy(&word, bytes, sizeof word);
    return word;
}

const char *elf_image_string(const struct elf_image *image, uint64_t address)
{
    const struct image_section *section = section_of(image, address, 1);
    const uint8_t *bytes = section ? contents(section) : NULL;
    uint64_t skipped = bytes ? address - section->header.sh_addr : 0;
    return bytes && memchr(bytes + skipped, 0, section->header.sh_size - skipped)
               ? (const char *)bytes + skipped
               : NULL;
}

uint64_t elf_image_search(const struct elf_image *image, uint64_t from, const void *bytes,
                          size_t length)
{
    for (size_t i = 0; i < image->section_count; i++) {
        const GElf_Shdr *header = &image->sections[i].header;
        uint64_t skipped = from > header->sh_addr ? from - header->sh_addr : 0;
        bool is_data = header->sh_type == SHT_PROGBITS && !(header->sh_flags & SHF_EXECINSTR);
        const uint8_t *start =
            is_data && skipped < header->sh_size ? contents(&image->sections[i]) : NULL;
        const uint8_t *found =
            start ? memmem(start + skipped, header->sh_size - skipped, bytes, length) : NULL;
        if (found)
            return header->sh_addr + (uint64_t)(found - start);
    }
    return 0;
}

bool elf_image_has_string(const struct elf_image *image, uint64_t address, const char *string)
{
    const uint8_t *bytes = elf_image_bytes(image, address, strlen(string) + 1);
    return bytes && memcmp(bytes, string, strlen(string) + 1) == 0;
}

uint64_t elf_image_code_offset(const struct elf_image *image, uint64_t address)
{
    const struct image_section *section = section_of(image, address, 1);
    if (!section || !(section->header.sh_flags & SHF_EXECINSTR) || !contents(section))
        return 0;
    return section->header.sh_offset + (address - section->header.sh_addr);
}
