/* A shared library that lacks the function which Python derives from the module's name. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/edits.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"
#include "analysis/doctor/source.h"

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

static void suggest(struct doctor *doctor, struct finding *finding, const char *library,
                    const struct string_list *exports, const char *expected)
{
    for (size_t i = 0; exports && i < exports->count; i++) {
        if (text_after(exports->items[i], SAY(doctor, "_Z%zu%s", strlen(expected), expected))) {
            finding->fix = SAY(doctor,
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
    bool hides_source = folder_has(doctor, folder, SAY(doctor, "%s.py", tail));
    const char *renamed = served ? served : hides_source ? SAY(doctor, "lib%s", tail) : NULL;
    if (renamed)
        finding->command = launch_rename(doctor, finding->span, library,
                                         SAY(doctor, "%s/%s%s", folder, renamed, suffix));
    if (hides_source) {
        finding->fix =
            SAY(doctor, "Python tries it before %s.py beside it. Rename the library.", tail);
    } else if (served) {
        finding->fix = SAY(doctor,
                           "Build it again with its function named %s, or give the file and the "
                           "import the name that it was built with.",
                           expected);
        if (finding->site && strcmp(finding->site->name, finding->module) == 0)
            suggest_import(
                doctor, finding, finding->site,
                name_join(doctor->arena, name_parent(doctor->arena, finding->module), served));
    } else if (exports && !exports->count) {
        finding->fix = SAY(doctor,
                           "If it is a plain C library, load it with ctypes. Otherwise define %s "
                           "with PyMODINIT_FUNC, which exports it, and build it again.",
                           expected);
    } else {
        finding->fix =
            SAY(doctor, "Import it under a name that it has a function for, or add %s to it.",
                expected);
    }
}

bool explain_init_function(struct doctor *doctor, const struct fault *fault)
{
    if (!fault->raised ||
        (fault->message && !strstr(fault->message, "does not define module export function")))
        return false;
    const char *library =
        absolute_at(doctor, fault->root, arg_text(fault->raised->args, KEY_ORIGIN));
    if (!library || (!fault->message && strcmp(name_tail(library), "so") != 0))
        return false;
    const struct string_list *exports =
        doctor->file_system->entry_points_of(doctor->file_system, library);
    const char *named = fault->message ? strstr(fault->message, "PyInit") : NULL;
    const char *expected = named ? SAY(doctor, "%.*s", (int)source_word(named), named)
                                 : SAY(doctor, "PyInit_%s", name_tail(fault->name));
    if (!fault->message &&
        (!exports || string_list_has(exports, expected) ||
         string_list_has(exports, SAY(doctor, "PyModExport_%s", name_tail(fault->name)))))
        return false;

    struct finding *finding =
        fault_report(doctor, fault, FINDING_MISSING_INIT_FUNCTION, fault->name);
    finding->message =
        SAY(doctor, "To be the module %s, %s must export %s. %s.", fault->name,
            short_path(fault->root, library), expected,
            !exports ? "The file cannot be read now to see what it does export"
            : exports->count
                ? SAY(doctor, "It exports %s",
                      text_list(doctor->arena, exports->items, exports->count, MOST_EXPORTS_NAMED))
                : "It exports no PyInit_ function at all");
    suggest(doctor, finding, library, exports, expected);
    return true;
}
