/* A shared library that lacks the function which Python derives from the module's name. */
#include "analysis/doctor/diagnosis.h"
#include "analysis/doctor/ownership.h"

enum {
    MOST_EXPORTS_NAMED = 6
};

/* NULL if the symbol is mangled, or is for a name that is not ASCII. */
static const char *module_served_by(const char *symbol)
{
    const char *name = text_after(symbol, "PyInit_");
    name = name ? name : text_after(symbol, "PyModExport_");
    return name && name_is_importable(name) ? name : NULL;
}

static const char *list_of(struct doctor *doctor, const struct string_list *exports)
{
    const char *names[MOST_EXPORTS_NAMED + 1];
    size_t count = 0;
    for (; count < exports->count && count < COUNT_OF(names); count++)
        names[count] = count < MOST_EXPORTS_NAMED
                           ? exports->items[count]
                           : FORMAT(doctor, "%zu more", exports->count - count);
    return words_list(doctor->arena, names, count, "and");
}

static void suggest(struct doctor *doctor, struct finding *finding, const char *library,
                    const struct string_list *exports, const char *expected)
{
    for (size_t i = 0; exports && i < exports->count; i++) {
        if (text_after(exports->items[i], FORMAT(doctor, "_Z%zu%s", strlen(expected), expected))) {
            finding->fix = FORMAT(doctor,
                                  "C++ has mangled the name. Declare %s with PyMODINIT_FUNC, which "
                                  "makes it extern \"C\", and build it again.",
                                  expected);
            return;
        }
    }
    const char *folder = path_folder(doctor->arena, library), *tail = name_tail(finding->module);
    const char *served =
        exports && exports->count == 1 ? module_served_by(exports->items[0]) : NULL;
    const char *suffix = basename(library) + strcspn(basename(library), ".");
    bool hides_source = folder_has(doctor, folder, FORMAT(doctor, "%s.py", tail));
    const char *renamed = served ? served : hides_source ? FORMAT(doctor, "lib%s", tail) : NULL;
    if (renamed && is_own_file(doctor, finding->span, library))
        finding->command = invocation_rename(doctor, finding->span, library,
                                             FORMAT(doctor, "%s/%s%s", folder, renamed, suffix));
    if (hides_source) {
        finding->fix =
            FORMAT(doctor, "Python tries it before %s.py beside it. Rename the library.", tail);
    } else if (served) {
        finding->fix = FORMAT(doctor,
                              "Build it again with its function named %s, or give the file and the "
                              "import the name that it was built with.",
                              expected);
        finding->unpatched = "the library must be renamed too";
        if (finding->site && strcmp(finding->site->name, finding->module) == 0)
            suggest_import(
                doctor, finding, finding->site,
                name_join(doctor->arena, name_parent(doctor->arena, finding->module), served));
    } else if (exports && !exports->count) {
        finding->fix =
            FORMAT(doctor,
                   "If it is a plain C library, load it with ctypes. Otherwise define %s "
                   "with PyMODINIT_FUNC, which exports it, and build it again.",
                   expected);
    } else {
        finding->fix =
            FORMAT(doctor, "Import it under a name that it has a function for, or add %s to it.",
                   expected);
    }
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (!error->raised ||
        (error->message && !strstr(error->message, "does not define module export function")))
        return false;
    const char *library = absolute_at(doctor, error->root, origin_of(error->raised));
    if (!library || (!error->message && strcmp(name_tail(library), "so") != 0))
        return false;
    const struct string_list *exports =
        doctor->file_system->read(doctor->file_system, QUERY_INIT_FUNCTIONS, library);
    const char *named = error->message ? strstr(error->message, "PyInit") : NULL;
    const char *expected = named ? FORMAT(doctor, "%.*s", (int)source_word(named), named)
                                 : FORMAT(doctor, "PyInit_%s", name_tail(error->name));
    if (!error->message &&
        (!exports || string_list_has(exports, expected) ||
         string_list_has(exports, FORMAT(doctor, "PyModExport_%s", name_tail(error->name)))))
        return false;

    struct finding *finding =
        error_report(doctor, error, FINDING_MISSING_INIT_FUNCTION, error->name);
    finding->message =
        FORMAT(doctor, "To be the module %s, %s must export %s. %s.", error->name,
               short_path(error->root, library), expected,
               !exports         ? "The file cannot be read now to see what it does export"
               : exports->count ? FORMAT(doctor, "It exports %s", list_of(doctor, exports))
                                : "It exports no PyInit_ function at all");
    suggest(doctor, finding, library, exports, expected);
    return true;
}

const struct diagnosis init_function_diagnosis = {.explain = explain};
