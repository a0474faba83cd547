#include "ebpf/python/uprobes.h"

#include <string.h>

#include "base/memory.h"
#include "ebpf/python/machine.h"

enum {
    /* Byte offsets in a PyModuleDef, counted from its m_name. */
    MODULE_SIZE = 16,
    MODULE_METHODS = 24,
    METHOD_BYTES = 32,
    METHOD_FUNCTION = 8,
    MOST_METHODS = 128,
    MOST_MODULE_STATE = 4096
};

/* Python calls these through pointers, so no compiler can have inlined them away. */
static const struct method {
    const char *module, *name;
    enum point point;
    bool returns_matter;
} methods[] = {
    {"_imp", "acquire_lock", POINT_LOCK, false},
    {"_imp", "release_lock", POINT_UNLOCK, false},
    {"_imp", "create_builtin", POINT_CREATE, true},
    {"_imp", "create_dynamic", POINT_CREATE, true},
    {"_imp", "exec_builtin", POINT_INITIALISE, true},
    {"_imp", "exec_dynamic", POINT_INITIALISE, true},
    {"io", "open_code", POINT_READ, false},
    {"_io", "open_code", POINT_READ, false},
    {"marshal", "loads", POINT_UNMARSHAL, false},
    {"builtins", "compile", POINT_COMPILE, true},
    {"builtins", "exec", POINT_BODY, true},
};

/* What resolves a lazy import, from 3.15. */
static const char *const reifiers[] = {"_PyLazyImport_Reify", "_PyImport_LoadLazyImportTstate"};

static void add_uprobe(struct uprobes *uprobes, const struct elf_image *image, uint64_t address,
                       enum point point)
{
    uint64_t offset = elf_image_code_offset(image, address);
    for (size_t i = 0; i < uprobes->count; i++)
        if (uprobes->offsets[i] == offset)
            return;
    if (offset && uprobes->count < GROUP_MOST_PROBES) {
        uprobes->offsets[uprobes->count] = offset;
        uprobes->points[uprobes->count++] =
            point | (machine_of(image)->is_emulated(image, address) ? 0 : COOKIE_STEPPED);
    }
}

static size_t add_returns(struct uprobes *uprobes, const struct elf_image *image, uint64_t function,
                          enum point point, bool ends_in_tail_call)
{
    size_t before = uprobes->count;
    uint64_t exits[UNWIND_MOST_EXITS];
    size_t count = machine_of(image)->exits(image, function, ends_in_tail_call, exits);
    for (size_t i = 0; i < count; i++)
        add_uprobe(uprobes, image, exits[i], point);
    return uprobes->count - before;
}

static void add_method(struct uprobes *groups, const struct elf_image *image,
                       const struct method *method, uint64_t function)
{
    bool is_search = method->point == POINT_LOCK || method->point == POINT_UNLOCK;
    struct uprobes *uprobes = &groups[is_search ? GROUP_SEARCHES : GROUP_STEPS];
    add_uprobe(uprobes, image, machine_of(image)->entry(image, function, !is_search),
               method->point);
    /* exec_builtin leaves by a jump to PyLong_FromLong, once its work is done. */
    if (method->returns_matter)
        add_returns(uprobes, image, function, POINT_STEP_RETURN, method->point == POINT_INITIALISE);
}

static uint64_t find_method(const struct elf_image *image, uint64_t table, const char *name)
{
    for (int i = 0; i < MOST_METHODS && elf_image_word(image, table); i++, table += METHOD_BYTES)
        if (elf_image_has_string(image, elf_image_word(image, table), name))
            return elf_image_word(image, table + METHOD_FUNCTION);
    return 0;
}

static void consider_module(struct uprobes *groups, const struct elf_image *image, uint64_t name,
                            uint64_t table)
{
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        uint64_t function = 0;
        if (elf_image_has_string(image, name, methods[i].module))
            function = find_method(image, table, methods[i].name);
        if (function)
            add_method(groups, image, &methods[i], function);
    }
}

/* Other tables have a `loads` or an `acquire_lock` too, so this looks for the modules' definitions.
 */
static void scan_for_modules(struct uprobes *groups, const struct elf_image *image,
                             const struct image_section *data)
{
    uint64_t words[MODULE_METHODS / 8 + 1];
    for (size_t at = 0; at + sizeof words <= data->header.sh_size; at += 8) {
        memcpy(words, data->relocated + at, sizeof words);
        uint64_t name = words[0], size = words[MODULE_SIZE / 8], table = words[MODULE_METHODS / 8];
        if (name && table && size + 1 <= MOST_MODULE_STATE && elf_image_bytes(image, table, 8))
            consider_module(groups, image, name, table);
    }
}

bool uprobes_find(struct uprobes *groups, const struct elf_image *image, uint64_t function)
{
    for (size_t i = 0; i < image->section_count; i++)
        if (image->sections[i].relocated)
            scan_for_modules(groups, image, &image->sections[i]);

    struct uprobes *hits = &groups[GROUP_HITS];
    if (add_returns(hits, image, function, POINT_IMPORT_RETURN, false) > 0) {
        add_uprobe(hits, image, machine_of(image)->entry(image, function, true), POINT_IMPORT);
        for (size_t i = 0; i < COUNT_OF(reifiers); i++)
            add_uprobe(hits, image,
                       machine_of(image)->entry(image, elf_image_symbol(image, reifiers[i]), true),
                       POINT_REIFY);
    }
    return groups[GROUP_SEARCHES].count == 2;
}
