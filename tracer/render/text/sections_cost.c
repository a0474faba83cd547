#include "render/text/sections.h"

#include <math.h>

#include "analysis/describe.h"
#include "base/table.h"

enum {
    BAR_CELLS = 24
};

static const char *bar(struct arena *arena, double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    long length = lround(share * BAR_CELLS * 8);
    const char *text = eighths[length % 8];
    for (long i = 0; i < length / 8; i++)
        text = arena_printf(arena, "█%s", text);
    return text;
}

static void add_phase(struct arena *arena, struct table *table, const char *label, int64_t time_ns,
                      double share)
{
    table_add(table,
              (struct row){{words_time(arena, time_ns), arena_printf(arena, "%.0f%%", 100 * share),
                            label, bar(arena, share)}});
}

size_t section_phases(struct output *out, const struct report *report, size_t rows)
{
    size_t count = report->answer->phase_count;
    struct table table = {.columns = {[2] = {.left_aligned = true}, {NULL, true, STYLE_NAME}}};
    for (size_t i = 0; i < count && i < rows; i++) {
        const struct phase_row *row = &report->answer->phases[i];
        if (i + 1 == rows && count > rows)
            add_phase(&out->arena, &table, "the rest", row->from_here_ns, row->from_here_share);
        else
            add_phase(&out->arena, &table, phase_labels[row->phase], row->time_ns, row->share);
    }
    table_print(out, &table, 0);
    return count;
}

/* The summary leaves out the columns that matter less, unless it is sorted by one. */
static bool shows(const struct report *report, enum measure measure)
{
    const struct profile *profile = &report->answer->overview.analysis->profile;
    if (measure == MEASURE_MEMORY)
        return profile->memory_kb > 0;
    bool known = measure == MEASURE_CPU ? profile->cpu_us : profile->hits;
    return known && (report->sections || report->answer->order == measure);
}

static struct table cost_table(const char *noun)
{
    return (struct table){.columns = {{.heading = "self"},
                                      {.heading = "total"},
                                      {.heading = "retained"},
                                      {.heading = "CPU"},
                                      {.heading = "memory"},
                                      {.heading = "hits"},
                                      {noun, true, STYLE_NAME},
                                      {NULL, true, STYLE_DIM}}};
}

/* `values` and the first cells are both in the order of enum measure. */
static void add_costs(struct arena *arena, const struct report *report, struct table *table,
                      const int64_t *values, const char *name, const char *remark)
{
    table_add(
        table,
        (struct row){{
            words_time(arena, values[MEASURE_SELF]),
            words_time(arena, values[MEASURE_TOTAL]),
            words_time(arena, values[MEASURE_RETAINED]),
            shows(report, MEASURE_CPU) ? words_time(arena, 1000 * values[MEASURE_CPU]) : NULL,
            shows(report, MEASURE_MEMORY) ? words_memory(arena, values[MEASURE_MEMORY]) : NULL,
            shows(report, MEASURE_HITS) ? words_count(arena, values[MEASURE_HITS], "") : NULL,
            name,
            remark,
        }});
}

static void add_package(struct arena *arena, const struct report *report, struct table *table,
                        const struct package_row *row, const char *indent)
{
    const struct package *package = row->package;
    static const char *const owners[OWNER_COUNT] = {[OWNER_UNKNOWN] = "",
                                                    [OWNER_USER] = ", yours",
                                                    [OWNER_INSTALLED] = "",
                                                    [OWNER_STDLIB] = ", standard library"};
    add_costs(arena, report, table, row->measures.of,
              arena_printf(arena, "%s%s", indent, package->name),
              arena_printf(arena, "%s%s", words_count(arena, package->self.modules, "module"),
                           row->one_owner ? owners[package->owner] : ""));
}

/* The user's own folder without an __init__.py is a namespace too, but its parts are no news. */
static void add_with_parts(struct arena *arena, const struct report *report, struct table *table,
                           const struct package_row *row, size_t rows)
{
    add_package(arena, report, table, row, "");
    for (size_t i = 0; !row->one_owner && i < row->part_count && i < rows; i++)
        add_package(arena, report, table, &row->parts[i], "  ");
}

size_t section_packages(struct output *out, const struct report *report, size_t rows)
{
    struct table table = cost_table("package");
    size_t count = report->answer->package_count, shown = 0;
    while (shown < count && shown < rows)
        add_with_parts(&out->arena, report, &table, &report->answer->packages[shown++], rows);
    table_print(out, &table, report->sections ? table.row_count + count - shown : 0);
    return count;
}

static const char *remark_on(struct arena *arena, const struct module_row *row)
{
    const struct module *module = row->module;
    if (module->state != MODULE_LOADED)
        return module_state_names[module->state];
    if (module->runs > 1)
        return arena_printf(arena, "ran %zu times", module->runs);
    if (row->mostly_compiled)
        return "mostly compiling";
    return arg_is(module->span->args, KEY_KIND, KIND_EXTENSION) ? "extension" : NULL;
}

size_t section_modules(struct output *out, const struct report *report, size_t rows)
{
    struct table table = cost_table("module");
    size_t count = report->answer->module_count;
    const struct module_row *modules = report->answer->modules;
    for (size_t i = 0; i < count && i < rows; i++)
        add_costs(&out->arena, report, &table, modules[i].measures.of, modules[i].module->name,
                  remark_on(&out->arena, &modules[i]));
    table_print(out, &table, report->sections ? count : 0);
    return count;
}
