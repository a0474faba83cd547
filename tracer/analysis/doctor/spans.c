#include "analysis/doctor/spans.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"

const struct process *process_of(const struct span *span)
{
    return span->track->process;
}

const char *short_path(const struct span *span, const char *path)
{
    return words_path(process_of(span), path);
}

enum owner site_owner(const struct span *span)
{
    return owner_of(process_of(span), arg_text(span->args, KEY_IMPORTER), file_of(span));
}

enum owner origin_owner(const struct span *module)
{
    return owner_of(process_of(module), module->name, origin_of(module));
}

const struct span *import_of(const struct span *module)
{
    return module->parent && module->parent->category == CATEGORY_IMPORT ? module->parent : NULL;
}

const struct span *supplier_of(const struct span *module)
{
    for (const struct span *span = module; span;
         span = span_next_within(module, span, span == module || span->category == CATEGORY_FINDER))
        if (arg_is(span->args, KEY_ROLE, ROLE_ENTRY) && arg_flag(span->args, KEY_FOUND))
            return span;
    return NULL;
}

long python_minor(const struct process *process)
{
    const char *minor = text_after(arg_text_or(process->header, KEY_PYTHON, ""), "3.");
    return minor ? strtol(minor, NULL, 10) : 0;
}

const struct span *module_running(const struct span *span, const char *name)
{
    const struct span *module = span->category == CATEGORY_MODULE ? span : span->module;
    while (module && strcmp(module->name, name) != 0)
        module = module->module;
    return module;
}

bool is_attempt(const struct span *span)
{
    return span->category == CATEGORY_IMPORT || span->category == CATEGORY_MODULE;
}

const char *first_missing(const struct span *span)
{
    const struct string_list *missing = arg_list(span->args, KEY_MISSING);
    return span->category == CATEGORY_IMPORT && missing->count ? missing->items[0] : NULL;
}

bool has_failed(const struct span *span)
{
    return is_attempt(span) &&
           (arg_is(span->args, KEY_RESULT, RESULT_FAILED) ||
            arg_is(span->args, KEY_RESULT, RESULT_RAISED) || first_missing(span));
}

const struct span *last_in(const struct span *outer, bool (*wanted)(const struct span *))
{
    const struct span *last = NULL;
    for (const struct span *span = outer->first_child; span;
         span = span_next_within(outer, span, !is_attempt(span)))
        if (wanted(span))
            last = span;
    return last;
}

const char *origin_of(const struct span *module)
{
    return module ? arg_text(module->args, KEY_ORIGIN) : NULL;
}

const char *file_of(const struct span *span)
{
    return span ? arg_text(span->args, KEY_FILE) : NULL;
}
