/* An extension that was compiled against another version of a package's C interface. */
#include "analysis/doctor/binaries/binaries.h"

/* Cython's and NumPy's words. Unless `package` is given, the dotted name that tells the package
 * starts the message, or follows the words. */
static const struct sign {
    const char *words, *package;
    bool follows;
} signs[] = {
    {" size changed, may indicate binary incompatibility", NULL, false},
    {" has the wrong size, try recompiling", NULL, false},
    {" does not export expected C ", NULL, false},
    {"C function ", NULL, true},
    {"C variable ", NULL, true},
    {"core.multiarray failed to import", "numpy", false},
    {"core.umath failed to import", "numpy", false},
    {"_multiarray_umath failed to import", "numpy", false},
    {"_ARRAY_API not found", "numpy", false},
    {"compiled using NumPy 1.x cannot be run", "numpy", false},
    {"compiled against API version", "numpy", false},
    {"compiled against ABI version", "numpy", false},
    {"compiled against NumPy C-API version", "numpy", false},
};

static const char *package_in(struct doctor *doctor, const char *message)
{
    for (size_t i = 0; message && i < COUNT_OF(signs); i++) {
        const char *words = strstr(message, signs[i].words);
        if (words && signs[i].package)
            return signs[i].package;
        if (words && (!signs[i].follows || strstr(words, " has wrong signature")))
            return text_before(doctor->arena,
                               signs[i].follows ? words + strlen(signs[i].words) : message, ". ");
    }
    return NULL;
}

/* Which of the two is the newer, where the message shows it. */
static void suggest(struct doctor *doctor, struct finding *finding, const char *message,
                    const struct span *extension, const struct span *package)
{
    const struct distribution *user = distribution_of_module(doctor, extension),
                              *used = distribution_of_module(doctor, package);
    const char *name = user ? user->name : name_head(doctor->arena, extension->name),
               *other = used ? used->name : package->name;
    bool is_numpy = strcmp(package->name, "numpy") == 0;
    bool on_numpy_2 = is_numpy && used && !text_after(used->version, "1.");
    if (strstr(message, "against API version") || strstr(message, "C-API version")) {
        finding->fix = FORMAT(
            doctor, "It was built for a newer %s. Upgrade that, or build %s against this one.",
            other, name);
        finding->command =
            is_numpy ? command_change_version(doctor, package, used, "--upgrade numpy") : NULL;
    } else if (on_numpy_2 &&
               (strstr(message, "dtype size changed") || strstr(message, "NumPy 1.x") ||
                strstr(message, "numpy.core.") || strstr(message, "_ARRAY_API"))) {
        finding->fix = FORMAT(doctor,
                              "It was built for NumPy 1. Upgrade %s to a version built for "
                              "NumPy 2, or go back to NumPy 1.",
                              name);
        finding->command = command_change_version(doctor, package, used, "'numpy<2'");
    } else {
        finding->fix =
            FORMAT(doctor,
                   "Install versions of %s and %s that were built together: upgrade "
                   "the one that is behind, or pin the other. Or build %s against this %s.",
                   name, other, name, other);
    }
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct span *extension = error->raised;
    if (!extension || !arg_is(extension->args, KEY_KIND, KIND_EXTENSION))
        return false;
    const char *message = error_message(error), *name = package_in(doctor, message);
    /* NumPy's words are the same when it is absent or broken. */
    const struct span *package =
        name ? find_module_span(doctor, process_of(extension), name) : NULL;
    if (!package || module_state_of(package) != MODULE_LOADED)
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_ABI_MISMATCH, error->name);
    finding->message = FORMAT(
        doctor,
        "%s, of %s, was compiled against another version of %s, and does "
        "not fit the binary interface of %s.",
        error->name, project_words(doctor, extension), name,
        distribution_of_module(doctor, package) ? project_words(doctor, package) : "this one");
    suggest(doctor, finding, message, extension, package);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis abi_diagnosis = {.explain = explain};
