#include "analysis/chain.h"

#include "analysis/owner.h"

struct link link_ending_at(const struct span *span)
{
    if (span->category != CATEGORY_MODULE)
        return (struct link){span->category == CATEGORY_IMPORT ? span : NULL, NULL};
    bool imported = span->parent && span->parent->category == CATEGORY_IMPORT;
    return (struct link){imported ? span->parent : NULL, span};
}

struct link *chain_to(const struct span *span, size_t *count)
{
    struct link *links = NULL;
    for (*count = 0; span; span = span->parent) {
        struct link link = link_ending_at(span);
        if (link.import || link.module)
            APPEND(links, *count, link);
        if (link.import)
            span = link.import;
    }
    for (size_t i = 0; i < *count / 2; i++) {
        struct link outer = links[*count - 1 - i];
        links[*count - 1 - i] = links[i];
        links[i] = outer;
    }
    return links;
}

const struct span **load_search(const struct span *module, size_t *count)
{
    const struct span **found = NULL;
    *count = 0;
    for (const struct span *span = module ? module->first_child : NULL; span;
         span = span_next_within(module, span, span->category == CATEGORY_FINDER))
        if (span->category == CATEGORY_FINDER)
            APPEND(found, *count, span);
    return found;
}

static const struct span **append_own(const struct span **found, size_t *count,
                                      const struct span *module, enum category category)
{
    for (const struct span *span = module->first_child; span;
         span = span_next_within(module, span, span->category != CATEGORY_MODULE))
        if (span->category == category)
            APPEND(found, *count, span);
    return found;
}

const struct span **load_resolutions(const struct span *module, size_t *count)
{
    const struct span **found = NULL, *import = link_ending_at(module).import;
    *count = 0;
    /* A name is resolved before anything loads. */
    for (const struct span *span = import ? import->first_child : module;
         span->category != CATEGORY_MODULE; span = span->next_sibling)
        if (span->category == CATEGORY_RESOLVE)
            APPEND(found, *count, span);
    return append_own(found, count, module, CATEGORY_RESOLVE);
}

bool import_is_relative(const struct span *import)
{
    return arg_number(import->args, KEY_LEVEL) > 0 ||
           arg_is(import->args, KEY_RELATIVE, RELATIVE_FOUND);
}

const struct span *import_relative_miss(const struct span *import)
{
    if (!arg_is(import->args, KEY_RELATIVE, RELATIVE_MARKED) &&
        !arg_is(import->args, KEY_RELATIVE, RELATIVE_MISSED))
        return NULL;
    const struct span *span = import->first_child;
    while (span && span->category != CATEGORY_MODULE)
        span = span->next_sibling;
    return span && arg_is(span->args, KEY_RESULT, RESULT_NOT_FOUND) ? span : NULL;
}

const struct span **load_effects(const struct span *module, size_t *count)
{
    *count = 0;
    return append_own(NULL, count, module, CATEGORY_EFFECT);
}

struct import_site site_of_import(const struct span *span)
{
    const struct args *args = span ? span->args : NULL;
    if (is_importlib_file(arg_text_or(args, KEY_FILE, "")))
        args = NULL;
    const char *running = span && span->module ? span->module->name : NULL;
    return (struct import_site){arg_text_or(args, KEY_IMPORTER, running), arg_text(args, KEY_FILE),
                                arg_number(args, KEY_LINE)};
}

struct import_site site_of_module(const struct span *module)
{
    return site_of_import(link_ending_at(module).import ?: module);
}
