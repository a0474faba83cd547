/* A command module declares a command or its options. A registry is a file that imports several:
 *
 *     cli.py:  from . import add, remove      # or a loop over import_module
 *              cli.add_command(add.command)
 *
 * The saving is what would go without the registry's imports of them. A command module that other
 * code needs too stays, and is not counted. Nor is one that most of the others import: it holds
 * their group, their base class or their common options. */
#include <string.h>

#include "analysis/deferral/gain.h"
#include "analysis/remaining/rest.h"

enum {
    LEAST_SAVED_NS = 2000000
};

static const struct {
    const char *framework, *advice;
} remedies[] = {
    {"click", "Subclass click.Group, and import a command's module in get_command. Keep the names "
              "and their one-line help in a table, for list_commands and format_commands."},
    {"typer", "Subclass typer.core.TyperGroup, pass it as cls, and import a command's module in "
              "get_command. Keep the names and their one-line help in a table, for list_commands."},
    {"argparse",
     "Keep the names and their one-line help in a table, and add an empty parser for each. Import "
     "only the module of the command that the arguments name, and let it fill in its parser."}};

struct finder {
    const struct rest *rest;
    const char **frameworks; /* by module; NULL for one that is no command */
    struct edge *edges;      /* from a registry to a command module */
    size_t count;
};

static bool is_in_commands(struct arena *arena, const struct module *module)
{
    return TEXT_IS_ONE_OF(name_tail(name_parent(arena, module->name)), "commands", "command",
                          "subcommands", "cmds");
}

/* Options alone do not show subcommands: a plugin adds them too. */
static void find_commands(struct finder *finder, const struct remaining_readings *readings)
{
    struct arena *arena = finder->rest->arena;
    bool has_subcommands = false;
    struct lookup by_folder = {0};
    struct strings folders = {0};
    for (size_t i = 0; i < readings->file_count; i++)
        has_subcommands |= readings->files[i].has_subcommands;
    /* In a package of commands, the second pass takes in those that have no options. */
    for (size_t i = 0; i < 2 * readings->file_count; i++) {
        const struct command_reading *reading = &readings->files[i % readings->file_count];
        if (!reading->module)
            continue;
        const char *framework = has_subcommands ? reading->framework : NULL;
        if (is_in_commands(arena, reading->module)) {
            const char *folder = name_parent(arena, reading->module->name);
            struct lookup_key key = lookup_key_of(strings_intern(&folders, folder, strlen(folder)));
            if (reading->framework)
                lookup_put(&by_folder, key, (void *)reading->framework);
            framework = lookup_get(&by_folder, key);
        }
        finder->frameworks[reading->module->index] = framework;
    }
    lookup_free(&by_folder);
    strings_free(&folders);
}

static bool imports_command(const struct finder *finder, const struct edge *edge)
{
    return edge->kind == EDGE_TARGET && rest_holds(finder->rest, edge) &&
           finder->frameworks[edge->to->module->index];
}

/* Drops the edges that lead outside the innermost package that has most of the commands. */
static void drop_strays(struct finder *finder)
{
    const char *home = "";
    for (size_t i = 0; i < finder->count; i++) {
        const char *package = name_parent(finder->rest->arena, finder->edges[i].to->module->name);
        size_t inside = 0;
        for (size_t j = 0; strlen(package) > strlen(home) && j < finder->count; j++)
            inside += name_is_within(finder->edges[j].to->module->name, package);
        home = 2 * inside > finder->count ? package : home;
    }
    size_t kept = 0;
    for (size_t i = 0; i < finder->count; i++)
        if (!*home || name_is_within(finder->edges[i].to->module->name, home))
            finder->edges[kept++] = finder->edges[i];
    finder->count = kept;
}

/* Drops the edges to the command modules that most of the others import. */
static void drop_shared(struct finder *finder)
{
    const struct graph *graph = finder->rest->graph;
    size_t module_count = finder->rest->profile->module_count, commands = 0;
    size_t *importers = memory_array(module_count, sizeof *importers);
    bool *is_listed = memory_array(module_count, sizeof *is_listed);
    struct lookup seen = {0};
    for (size_t i = 0; i < finder->count; i++) {
        commands += !is_listed[finder->edges[i].to->module->index];
        is_listed[finder->edges[i].to->module->index] = true;
    }
    for (size_t i = 0; i < graph->edge_count; i++) {
        struct edge edge = graph_edge(graph, i);
        const struct module *from = edge.from->module, *to = edge.to->module;
        struct lookup_key pair = {(uintptr_t)from, (uintptr_t)to, 0};
        if (from && to && from != to && is_listed[from->index] && !lookup_get(&seen, pair)) {
            importers[to->index]++;
            lookup_put(&seen, pair, &seen);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < finder->count; i++)
        if (2 * importers[finder->edges[i].to->module->index] < commands)
            finder->edges[kept++] = finder->edges[i];
    finder->count = kept;
    lookup_free(&seen);
    free(is_listed);
    free(importers);
}

/* Of the file that imports the most command modules. */
static void find_registry(struct finder *finder)
{
    const struct graph *graph = finder->rest->graph;
    struct lookup counts = {0}, seen = {0};
    const char *best = NULL;
    size_t most = 1;
    for (size_t i = 0; i < graph->edge_count; i++) {
        struct edge edge = graph_edge(graph, i);
        if (!imports_command(finder, &edge))
            continue;
        const char *file = edge.statement->file;
        struct lookup_key pair = {(uintptr_t)file, (uintptr_t)edge.to->module, 0};
        if (lookup_get(&seen, pair))
            continue;
        size_t *count = lookup_get(&counts, lookup_key_of(file));
        count = count ? count : arena_array(finder->rest->arena, 1, sizeof *count);
        lookup_put(&counts, lookup_key_of(file), count);
        lookup_put(&seen, pair, count);
        if (++*count > most) {
            most = *count;
            best = file;
        }
    }
    for (size_t i = 0; i < graph->edge_count; i++) {
        struct edge edge = graph_edge(graph, i);
        if (imports_command(finder, &edge) && edge.statement->file == best)
            ARENA_APPEND(finder->rest->arena, finder->edges, finder->count, edge);
    }
    lookup_free(&counts);
    lookup_free(&seen);
}

/* A flag for each node that goes without the imports of the commands. One statement may import
 * several, so this removes edges, not statements. */
static bool *find_lost(const struct finder *finder, const struct digraph *whole)
{
    struct lookup cut = {0};
    for (size_t i = 0; i < finder->count; i++)
        lookup_put(
            &cut,
            (struct lookup_key){finder->edges[i].statement->index, finder->edges[i].to->index, 1},
            &cut);
    struct arc *arcs = memory_array(whole->arc_count, sizeof *arcs);
    for (size_t i = 0; i < whole->arc_count; i++) {
        arcs[i] = whole->arcs[i];
        arcs[i].labels[0] =
            lookup_get(&cut, (struct lookup_key){arcs[i].labels[0], arcs[i].to, 1}) ? 0 : NO_INDEX;
        arcs[i].labels[1] = NO_INDEX;
    }
    struct digraph digraph = {0};
    digraph_build(&digraph, whole->node_count, 1, arcs, whole->arc_count);
    struct indexes lost =
        digraph_lost(&digraph, (struct indexes){0}, (struct indexes){(uint32_t[]){0}, 1});
    bool *flags = arena_array(finder->rest->arena, whole->node_count, sizeof *flags);
    for (size_t i = 0; i < lost.count; i++)
        flags[lost.items[i]] = true;
    digraph_free(&digraph);
    free(arcs);
    lookup_free(&cut);
    return flags;
}

/* What is saved when one command runs, or with NULL, none. A command that runs may use any of its
 * imports, so those that the plan defers count as loaded too. */
static struct cost saved_with(const struct rest *rest, const bool *lost, const struct node *command)
{
    const struct graph *graph = rest->graph;
    bool *loads = memory_array(graph->node_count, sizeof *loads);
    uint32_t *nodes = memory_array(graph->node_count, sizeof *nodes);
    size_t count = 0;
    if (command)
        loads[nodes[count++] = command->index] = true;
    for (size_t i = 0; i < count; i++) {
        struct indexes leaving = arcs_in_group(&graph->digraph.leaving, nodes[i]);
        for (size_t j = 0; j < leaving.count; j++) {
            uint32_t to = graph->arcs[leaving.items[j]].to;
            if (!loads[to] && (lost[to] || !digraph_reaches(&rest->digraph, to)))
                loads[nodes[count++] = to] = true;
        }
    }
    count = 0;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (lost[i] && !loads[i])
            nodes[count++] = i;
    struct cost saved = gain_of_nodes(graph, rest->input->deferral->analysis->overhead,
                                      (struct indexes){nodes, count});
    free(loads);
    free(nodes);
    return saved;
}

static int by_size(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

struct subcommands subcommands_find(const struct rest *rest,
                                    const struct remaining_readings *readings)
{
    size_t module_count = rest->profile->module_count;
    struct finder finder = {rest, arena_array(rest->arena, module_count, sizeof(char *)), NULL, 0};
    find_commands(&finder, readings);
    find_registry(&finder);
    drop_strays(&finder);
    drop_shared(&finder);
    if (!finder.count)
        return (struct subcommands){0};
    const bool *lost = find_lost(&finder, &rest->digraph);
    bool *is_listed = arena_array(rest->arena, module_count, sizeof *is_listed);
    struct subcommands found = {.saved = saved_with(rest, lost, NULL)};
    int64_t *saved_ns = arena_array(rest->arena, finder.count, sizeof *saved_ns);
    for (size_t i = 0; i < finder.count; i++) {
        const struct module *module = finder.edges[i].to->module;
        if (!lost[finder.edges[i].to->index] || is_listed[module->index])
            continue;
        is_listed[module->index] = true;
        if (!found.count) {
            found.framework = finder.frameworks[module->index];
            found.file = rest_path(rest, finder.edges[i].statement->file);
            found.line = finder.edges[i].statement->line;
        }
        saved_ns[found.count] = saved_with(rest, lost, finder.edges[i].to).time_ns;
        ARENA_APPEND(rest->arena, found.modules, found.count, module->name);
    }
    if (found.count < 2 || found.saved.time_ns < LEAST_SAVED_NS)
        return (struct subcommands){0};
    found.alone_ns = saved_with(rest, find_lost(&finder, &rest->graph->digraph), NULL).time_ns;
    SORT(saved_ns, found.count, by_size);
    found.least_ns = saved_ns[0];
    found.typical_ns = saved_ns[(found.count - 1) / 2];
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (strcmp(remedies[i].framework, found.framework) == 0)
            found.advice = remedies[i].advice;
    return found;
}
