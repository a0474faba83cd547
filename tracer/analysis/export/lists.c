#include "analysis/export/process.h"

#include <sys/param.h>

/* So that a time since 1970 fits in 63 bits. */
#define LONGEST_LIFE_NS INT64_C(4000000000000000000)

static int64_t since_1970(const struct exported_process *exported, int64_t time_ns)
{
    return exported->unix_ns + MIN(time_ns - exported->process->start_ns, LONGEST_LIFE_NS);
}

static bool is_load(const struct span *span)
{
    return span->category == CATEGORY_MODULE && !span->inherited &&
           module_state_of(span) != MODULE_NOT_FOUND;
}

static void add_modules(struct exported_process *exported)
{
    const struct profile *profile = &exported->profile;
    exported->modules =
        arena_array(exported->arena, profile->module_count, sizeof *exported->modules);
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct module *module = profile->modules[i];
        if (module_ran(module) && module->runs)
            exported->modules[exported->module_count++] = (struct exported_module){
                .module = module,
                .id = id_of_module(&exported->id, module->name),
                .site = site_of_module(module->span),
                .unix_ns = since_1970(exported, module->span->start_ns),
                .late = member_is_late(&exported->member, module->span),
            };
    }
}

static struct exported_load load_of(const struct exported_process *exported,
                                    const struct span *span)
{
    const struct span *outer = span->module;
    while (outer && !is_load(outer))
        outer = outer->module;
    return (struct exported_load){
        .span = span,
        .id = id_of_span(&exported->id, span),
        .parent = outer ? id_of_span(&exported->id, outer) : exported->id,
        .site = site_of_module(span),
        .state = module_state_of(span),
        .start_unix_ns = since_1970(exported, span->start_ns),
        .end_unix_ns = since_1970(exported, span->end_ns),
        .self_ns = module_self_ns(span),
        .late = member_is_late(&exported->member, span),
    };
}

static void add_loads(struct exported_process *exported)
{
    const struct process *process = exported->process;
    exported->loads_end_unix_ns = exported->unix_ns;
    for (size_t i = 0; i < process->span_count; i++) {
        if (!is_load(process->spans[i]))
            continue;
        struct exported_load load = load_of(exported, process->spans[i]);
        exported->loads_end_unix_ns = MAX(exported->loads_end_unix_ns, load.end_unix_ns);
        ARENA_APPEND(exported->arena, exported->loads, exported->load_count, load);
    }
}

static void add_nodes(struct exported_process *exported, const struct track *track)
{
    size_t count, first = exported->node_count;
    struct tree_node *nested = nesting_of(track, &count);
    for (size_t i = 0; i < count; i++) {
        const struct span *span = nested[i].span;
        struct exported_node node = {nested[i],
                                     .late = span && member_is_late(&exported->member, span)};
        node.tree.parent += first;
        if (span && is_load(span)) {
            node.modules = 1;
            node.memory_kb = module_own_share(span, KEY_MEMORY_KB);
        }
        ARENA_APPEND(exported->arena, exported->nodes, exported->node_count, node);
    }
    free(nested);
}

void exported_add_list(struct exported_process *exported, enum export_list list)
{
    if (list == EXPORT_MODULES)
        add_modules(exported);
    if (list == EXPORT_LOADS)
        add_loads(exported);
    for (size_t i = 0; list == EXPORT_NODES && i < exported->process->track_count; i++)
        add_nodes(exported, exported->process->tracks[i]);
}
