#include "analysis/profile.h"

#include <string.h>
#include <sys/param.h>

enum {
    NOTABLE_SHARE = 100, /* one part in this many of the total */
    LEAST_NOTABLE_NS = 100000
};

const char *const module_state_names[MODULE_STATE_COUNT] = {
    [MODULE_UNSEEN] = "unseen",         [MODULE_NOT_FOUND] = "not_found",
    [MODULE_PRELOADED] = "preloaded",   [MODULE_RAISED] = "raised",
    [MODULE_UNFINISHED] = "unfinished", [MODULE_LOADED] = "loaded",
};

struct lookup_key span_site_key(const struct span *span)
{
    return (struct lookup_key){(uintptr_t)arg_text(span->args, KEY_FILE),
                               (uintptr_t)arg_number(span->args, KEY_LINE), (uintptr_t)span->name};
}

struct module *profile_module_interned(const struct profile *profile, const char *name)
{
    return name && strings_number(name) < profile->name_count
               ? profile->modules_by_name[strings_number(name)]
               : NULL;
}

struct module *profile_module(const struct profile *profile, const char *name)
{
    return profile_module_interned(profile, trace_string(profile->trace, name));
}

struct module *profile_module_of(const struct profile *profile, const struct span *span)
{
    return span ? profile_module_interned(profile, span->name) : NULL;
}

struct statement *profile_statement_of(const struct profile *profile, const struct span *import)
{
    uint32_t number = profile->statement_numbers[import->index];
    return number ? profile->statements[number - 1] : NULL;
}

const struct span **profile_spans(const struct profile *profile, enum category category,
                                  size_t *count)
{
    const struct span **found = NULL;
    *count = 0;
    for (size_t i = 0; i < profile->process_count; i++)
        for (size_t j = 0;
             j < profile->processes[i]->span_count && *count < profile->span_counts[category]; j++)
            if (profile->processes[i]->spans[j]->category == category)
                APPEND(found, *count, profile->processes[i]->spans[j]);
    return found;
}

const struct span **profile_counted_spans(const struct profile *profile, enum category category,
                                          size_t *count)
{
    size_t all;
    const struct span **spans = profile_spans(profile, category, &all);
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (profile_counts(profile, spans[i]->track->process))
            spans[(*count)++] = spans[i];
    return spans;
}

bool profile_counts(const struct profile *profile, const struct process *process)
{
    return !profile->groups.count || profile->groups.of_process[process->index]->median == process;
}

bool module_is_uncounted(const struct module *module)
{
    return module_ran(module) && !module->runs && !module->span->inherited;
}

bool time_is_notable(const struct profile *profile, int64_t time_ns)
{
    return time_ns >= LEAST_NOTABLE_NS && time_ns >= profile->total_ns / NOTABLE_SHARE;
}

bool statement_is_editable(const struct statement *statement)
{
    return (statement->file[0] != '<' || statement->owner == OWNER_USER) && !statement->is_native;
}

bool module_ran(const struct module *module)
{
    return module->state >= MODULE_RAISED;
}

bool module_is_loaded(const struct module *module)
{
    return module->state >= MODULE_UNFINISHED;
}

bool module_mostly_compiled(const struct module *module)
{
    return module->phase_ns[PHASE_COMPILE] > module->self_ns / 2;
}

enum module_state module_state_of(const struct span *span)
{
    if (span->unfinished)
        return MODULE_UNFINISHED;
    if (arg_is(span->args, KEY_RESULT, RESULT_NOT_FOUND))
        return MODULE_NOT_FOUND;
    return arg_is(span->args, KEY_RESULT, RESULT_RAISED) ? MODULE_RAISED : MODULE_LOADED;
}

int64_t module_own_share(const struct span *span, enum key key)
{
    int64_t share = arg_number(span->args, key);
    if (share <= 0)
        return 0;
    for (const struct span *inner = span->first_child; inner;) {
        bool nested = inner->category == CATEGORY_MODULE;
        if (nested)
            share -= arg_number(inner->args, key);
        inner = span_next_within(span, inner, !nested);
    }
    return share < 0 ? 0 : share < INT64_C(1) << 37 ? share : INT64_C(1) << 37;
}

int64_t module_net_memory_kb(const struct span *span)
{
    if (!arg_find(span->args, KEY_MEMORY_KB))
        return 0;
    /* Count only the outermost module that has a figure, since that includes the modules inside it.
     * A module that never finished has no figure. */
    for (const struct span *outer = span->module; outer; outer = outer->module)
        if (arg_find(outer->args, KEY_MEMORY_KB))
            return 0;
    return arg_number(span->args, KEY_MEMORY_KB);
}

bool import_is_internal(const struct span *span)
{
    return strcmp(span->name, "_io") == 0 && arg_is(span->args, KEY_VIA, via_names[VIA_C]) &&
           is_importlib_file(arg_text_or(span->args, KEY_FILE, ""));
}

bool import_is_native(const struct span *span)
{
    return arg_is(span->args, KEY_VIA, via_names[VIA_C]) && !arg_number(span->args, KEY_LINE);
}

struct near_names near_modules(const struct profile *profile, const char *wanted)
{
    struct near_names near = {.wanted = wanted};
    for (size_t i = 0; i < profile->module_count; i++)
        if (profile->modules[i]->state >= MODULE_PRELOADED)
            near_names_offer(&near, profile->modules[i]->name);
    return near;
}
