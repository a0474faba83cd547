#include "analysis/evidence/benign.h"

#include <string.h>

static bool share_a_package(const char *left, const char *right)
{
    size_t length = strcspn(left, ".");
    return length == strcspn(right, ".") && strncmp(left, right, length) == 0;
}

bool caught_error_is_benign(const struct caught_error *error)
{
    bool is_import_error = TEXT_IS_ONE_OF(error->type ?: "", "ImportError", "ModuleNotFoundError");
    /* An extension that is there and does not load is a damaged installation. */
    bool in_extension = error->raised && arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION);
    const char *name = error->broken->name;
    /* A library that tries its own module knows how that can fail. */
    if (error->owner == OWNER_INSTALLED && !in_extension &&
        (error->lacks_module || error->lacks_name || is_import_error) &&
        share_a_package(arg_text_or(error->top->args, KEY_IMPORTER, ""), name))
        return true;
    if (error->owner == OWNER_USER || (error->owner != OWNER_STDLIB && !strchr(name, '.')))
        return false;
    bool refuses = error->raised && !in_extension && is_import_error;
    return error->lacks_module || refuses || (error->owner == OWNER_STDLIB && error->lacks_name);
}

bool error_skips_tests(const char *type)
{
    return TEXT_IS_ONE_OF(type ?: "", "Skipped", "SkipTest");
}
