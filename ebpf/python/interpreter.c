#include "ebpf/python/interpreter.h"

#include <stdio.h>
#include <string.h>

#include "ebpf/python/layout_check.h"

/* Version 3.10 exports no number, but holds the text that sys.version starts with. */
static void find_version_text(struct interpreter *interpreter, const struct elf_image *image)
{
    const char *version = "3.10";
    for (uint64_t at = 0; (at = elf_image_search(image, at + 1, "3.10.", 5));) {
        const char *text = elf_image_string(image, at);
        size_t digits = text ? strspn(text + 5, "0123456789") : 0;
        if (digits > 0 && digits < 3 && !text[5 + digits]) {
            version = text;
            break;
        }
    }
    snprintf(interpreter->version, sizeof interpreter->version, "%s", version);
}

static void find_version(struct interpreter *interpreter, const struct elf_image *image)
{
    uint64_t symbol = elf_image_symbol(image, "Py_Version");
    uint32_t number = symbol ? (uint32_t)elf_image_word(image, symbol) : 0;
    if (number) {
        unsigned major = number >> 24, minor = (number >> 16) & 0xff, level = (number >> 4) & 15;
        int length = snprintf(interpreter->version, sizeof interpreter->version, "%u.%u.%u", major,
                              minor, (number >> 8) & 0xff);
        if (level >= 0xa && level <= 0xc)
            snprintf(interpreter->version + length, sizeof interpreter->version - length, "%s%u",
                     (const char *[]){"a", "b", "rc"}[level - 0xa], number & 15);
        interpreter->minor = major == 3 ? minor : 0;
    } else if (elf_image_symbol(image, "PyIter_Send")) {
        interpreter->minor = 10;
        find_version_text(interpreter, image);
    }
}

/* The array behind sys.stdlib_module_names is sorted, and in every version it starts and ends with
 * these names. */
#define FIRST_STDLIB_MODULE "__future__"
#define LAST_STDLIB_MODULE "zoneinfo"

static bool copy_stdlib_modules(struct interpreter *interpreter, const struct elf_image *image,
                                uint64_t array)
{
    char *out = interpreter->stdlib_modules, *end = out + sizeof interpreter->stdlib_modules - 1;
    for (const char *name, *previous = "";
         (name = elf_image_string(image, elf_image_word(image, array))); array += 8) {
        if (strcmp(name, previous) <= 0 || strlen(name) >= (size_t)(end - out))
            break;
        out = stpcpy(out, name) + 1;
        *out = '\0';
        if (strcmp(name, LAST_STDLIB_MODULE) == 0)
            return true;
        previous = name;
    }
    interpreter->stdlib_modules[0] = '\0';
    return false;
}

/* From the file, since a Python that is only starting has no sys to ask. */
static void find_stdlib_modules(struct interpreter *interpreter, const struct elf_image *image)
{
    const char *first = FIRST_STDLIB_MODULE;
    for (uint64_t name = 0; (name = elf_image_search(image, name + 1, first, strlen(first) + 1));)
        for (uint64_t array = 0; (array = elf_image_search(image, array + 1, &name, sizeof name));)
            if (copy_stdlib_modules(interpreter, image, array))
                return;
}

static enum support examine(struct interpreter *interpreter, struct elf_image *image)
{
    /* A program that embeds libpython may hold copies of its data, but never of its functions. */
    if (!elf_image_symbol(image, "Py_GetVersion"))
        return elf_image_needs(image, "libpython") ? VERDICT_NEEDS_LIBPYTHON : VERDICT_NOT_PYTHON;
    interpreter->machine = machine_of(image);
    if (!interpreter->machine)
        return VERDICT_OTHER_ARCHITECTURE;
    find_version(interpreter, image);
    interpreter->runtime = elf_image_symbol(image, "_PyRuntime");
    interpreter->none = elf_image_symbol(image, "_Py_NoneStruct");
    uint64_t description[DEBUG_OFFSETS_WORDS];
    for (size_t i = 0; i < DEBUG_OFFSETS_WORDS; i++)
        description[i] = elf_image_word(image, interpreter->runtime + 8 * i);
    if (!version_layout(interpreter->minor, description, &interpreter->layout,
                        &interpreter->debugger))
        return VERDICT_UNKNOWN_VERSION;
    version_widen_mutexes(&interpreter->layout, interpreter->machine->mutex_extra_bytes);
    elf_image_relocate(image);
    find_stdlib_modules(interpreter, image);
    interpreter->mismatch =
        layout_find_mismatch(&interpreter->layout, interpreter->minor, description, image);
    interpreter->import_address = elf_image_symbol(image, "PyImport_ImportModuleLevelObject");
    interpreter->import_offset = elf_image_code_offset(image, interpreter->import_address);
    bool usable = interpreter->import_offset && interpreter->runtime && interpreter->none &&
                  !interpreter->mismatch &&
                  uprobes_find(interpreter->groups, image, interpreter->import_address);
    return usable ? VERDICT_SUPPORTED : VERDICT_UNKNOWN_BUILD;
}

void interpreter_examine(struct interpreter *interpreter, Elf *elf)
{
    *interpreter = (struct interpreter){.verdict = VERDICT_NOT_PYTHON};
    struct elf_image image;
    if (elf_image_open(&image, elf))
        interpreter->verdict = examine(interpreter, &image);
    elf_image_close(&image);
}
