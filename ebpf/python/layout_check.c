#include "ebpf/python/layout_check.h"

#include <string.h>

#include "base/memory.h"

enum {
    /* Byte offsets in a PyTypeObject, counted from the end of its object header. */
    TYPE_SIZE = 16,
    TYPE_MEMBERS = 224,
    MEMBER_BYTES = 40,
    MEMBER_OFFSET = 16,
    MOST_MEMBERS = 64,
    FIRST_DESCRIBED_MINOR = 13
};

/* `slots` is the end of a type's header. With no name, gives the size of its instances. */
static uint64_t member_offset(const struct elf_image *image, uint64_t slots, const char *name)
{
    if (!name)
        return elf_image_word(image, slots + TYPE_SIZE);
    uint64_t member = elf_image_word(image, slots + TYPE_MEMBERS);
    for (int i = 0; i < MOST_MEMBERS && elf_image_word(image, member); i++, member += MEMBER_BYTES)
        if (elf_image_has_string(image, elf_image_word(image, member), name))
            return elf_image_word(image, member + MEMBER_OFFSET);
    return 0;
}

static const char *check_types(const struct layout *layout, const struct elf_image *image)
{
    /* Builds that lengthen the object header, such as Py_TRACE_REFS, fail this. */
    uint64_t header = layout->header, str = elf_image_symbol(image, "PyUnicode_Type") + header;
    if (!elf_image_has_string(image, elf_image_word(image, str + TYPE_NAME), "str") ||
        !(elf_image_word(image, str + TYPE_FLAGS) >> TYPE_IS_STR & 1))
        return "PyObject";
    const struct {
        const char *name, *symbol, *member;
        uint64_t expected;
    } facts[] = {
        {"str", "PyUnicode_Type", NULL, layout->str_compact_data + 8},
        {"bytes", "PyBytes_Type", NULL, header + BYTES_DATA + 1},
        {"tuple", "PyTuple_Type", NULL, layout->tuple_items},
        {"list", "PyList_Type", NULL, header + LIST_ITEMS + 16},
        {"dict", "PyDict_Type", NULL, header + DICT_VALUES + 8},
        {"module", "PyModule_Type", "__dict__", header + MODULE_DICT},
        {"code", "PyCode_Type", "co_filename", layout->code_file},
        {"code", "PyCode_Type", "co_name", layout->code_name},
        {"code", "PyCode_Type", "co_firstlineno", layout->code_first_line},
        {"code", "PyCode_Type", "co_linetable", layout->code_lines},
        {"code", "PyCode_Type", layout->old_code ? "co_code" : NULL, layout->code_instructions},
        {"ImportError", "PyExc_ImportError", "msg", layout->exception_fields},
        {"ImportError", "PyExc_ImportError", "name", layout->exception_fields + 8},
        {"SyntaxError", "PyExc_SyntaxError", "msg", layout->exception_fields},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        uint64_t type = elf_image_symbol(image, facts[i].symbol);
        if (strstr(facts[i].symbol, "PyExc_"))
            type = elf_image_word(image, type);
        if (member_offset(image, type + header, facts[i].member) != facts[i].expected)
            return facts[i].name;
    }
    return NULL;
}

static const char *check_description(const struct layout *layout, unsigned minor,
                                     const uint64_t *runtime)
{
    const struct {
        const char *name;
        unsigned positions[3]; /* in _Py_DebugOffsets, for each version; 0 if it is not there */
        uint64_t expected;
    } facts[] = {
        {"thread state", {168, 192, 192}, layout->thread_next},
        {"thread state", {176, 200, 200}, layout->thread_interpreter},
        {"frame", {232, 256, 320}, layout->frame_previous},
        {"frame", {240, 264, 328}, layout->frame_code},
        {"frame", {248, 272, 336}, layout->frame_instruction},
        {"frame", {256, 280, 344}, layout->frame_locals},
        {"frame", {264, 288, 352}, layout->frame_owner},
        {"frame", {0, 304, 368}, layout->frame_copy_index},
        {"code", {0, 392, 456}, layout->code_copies},
        {"dict", {456, 536, 632}, layout->header + DICT_KEYS},
        {"str", {544, 624, 720}, layout->header + STR_STATE},
        {"str", {560, 640, 736}, layout->str_ascii_data},
    };
    for (size_t i = 0; minor >= FIRST_DESCRIBED_MINOR && i < COUNT_OF(facts); i++) {
        unsigned position = facts[i].positions[minor - FIRST_DESCRIBED_MINOR];
        if (position && runtime[position / 8] != facts[i].expected)
            return facts[i].name;
    }
    return NULL;
}

const char *layout_find_mismatch(const struct layout *layout, unsigned minor,
                                 const uint64_t *runtime, const struct elf_image *image)
{
    return check_types(layout, image) ?: check_description(layout, minor, runtime);
}
