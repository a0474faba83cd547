#include "analysis/doctor/dash_m.h"

bool is_parent_for_dash_m(const struct span *span, const char *run_module)
{
    return run_module && span->category == CATEGORY_IMPORT && !span->parent && *span->name &&
           (arg_is(span->args, KEY_IMPORTER, "runpy") ||
            arg_is(span->args, KEY_IMPORTER, "importlib.util")) &&
           name_is_within(run_module, span->name);
}

/* Of the meta-path finders that one search asks, the one that shows most. */
static bool says_more(const struct span *finder, const struct span *before)
{
    return !before || before->category != CATEGORY_FINDER || finder->first_child ||
           arg_flag(finder->args, KEY_FOUND) ||
           arg_text(finder->args, KEY_MODULE) != arg_text(before->args, KEY_MODULE);
}

struct import_error error_of_dash_m(struct doctor *doctor, const struct process *process,
                                    const char *run_module)
{
    if (!run_module)
        return (struct import_error){0};
    const char *inside = name_join(doctor->arena, run_module, "__main__");
    const struct span *last = NULL;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *span = process->spans[i];
        if (arg_is(span->args, KEY_IMPORTER, "__main__"))
            return (struct import_error){0};
        bool is_search =
            span->category == CATEGORY_FINDER && !span->parent &&
            (arg_is(span->args, KEY_MODULE, run_module) || arg_is(span->args, KEY_MODULE, inside));
        if (is_search ? says_more(span, last) : is_parent_for_dash_m(span, run_module))
            last = span;
    }
    if (!last || !process->end_reason || process->uncaught || arg_flag(last->args, KEY_FOUND))
        return (struct import_error){0};
    if (last->category == CATEGORY_IMPORT && !is_missing_module(last)) {
        const struct span *parent = find_module_span(doctor, process, last->name);
        if (!parent || arg_flag(parent->args, KEY_PACKAGE) ||
            module_state_of(parent) != MODULE_LOADED)
            return (struct import_error){0};
    }
    return (struct import_error){.root = last,
                                 .top = last,
                                 .name = arg_text_or(last->args, KEY_MODULE, run_module),
                                 .type = arg_text(last->args, KEY_ERROR),
                                 .message = arg_text(last->args, KEY_MESSAGE),
                                 .outcome = OUTCOME_FATAL};
}
