/* An ELF file, read by the addresses that it was linked for. The file is not trusted. */
#ifndef IMPORTTRACE_EBPF_ELF_IMAGE_H
#define IMPORTTRACE_EBPF_ELF_IMAGE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

#include "ebpf/python/unwind_table.h"

struct image_section {
    Elf_Scn *section;
    GElf_Shdr header;
    uint8_t *relocated; /* a copy, if it is writable */
};

struct elf_image {
    Elf *elf;
    unsigned machine;               /* EM_NONE unless it is 64-bit */
    struct image_section *sections; /* those that are loaded */
    size_t section_count;
    struct unwind_table unwind;
};

/* Takes over `elf`, which may be NULL. Close the image even if this fails. */
bool elf_image_open(struct elf_image *image, Elf *elf);
void elf_image_close(struct elf_image *image);

/* The address of something that it exports, or 0. */
uint64_t elf_image_symbol(const struct elf_image *image, const char *name);

/* Whether it links to a library whose name starts so. */
bool elf_image_needs(const struct elf_image *image, const char *prefix);

/* Fills in the pointers in its data, as loading it at its own addresses would. */
void elf_image_relocate(struct elf_image *image);

/* The bytes at an address. NULL unless the file holds all of them. */
const uint8_t *elf_image_bytes(const struct elf_image *image, uint64_t address, size_t length);

/* The word at an address, or 0 if the file does not hold it. */
uint64_t elf_image_word(const struct elf_image *image, uint64_t address);

/* The string at an address. NULL unless it ends within its section. */
const char *elf_image_string(const struct elf_image *image, uint64_t address);

/* The address, not below `from`, at which its data next holds these bytes, or 0. */
uint64_t elf_image_search(const struct elf_image *image, uint64_t from, const void *bytes,
                          size_t length);

bool elf_image_has_string(const struct elf_image *image, uint64_t address, const char *string);

/* The position of an instruction in the file, or 0 if the address is not in its code. */
uint64_t elf_image_code_offset(const struct elf_image *image, uint64_t address);

#endif
