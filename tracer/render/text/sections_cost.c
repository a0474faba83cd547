#include "render/text/sections.h"

#include <math.h>
#include <string.h>

#include "analysis/describe.h"
#include "analysis/namespace.h"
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
                      int64_t total_ns)
{
    double share = (double)time_ns / (double)total_ns;
    table_add(table,
              (struct row){{words_time(arena, time_ns), arena_printf(arena, "%.0f%%", 100 * share),
                            label, bar(arena, share)}});
}

size_t section_phases(struct output *out, const struct report *report, size_t rows)
{
    const struct profile *profile = &report->analysis->profile;
    struct table table = {.columns = {[2] = {.left_aligned = true}, {NULL, true, STYLE_NAME}}};
    int64_t left_ns[PHASE_COUNT], rest_ns = profile->total_ns;
    memcpy(left_ns, profile->phase_ns, sizeof left_ns);
    while (rest_ns > 0) {
        enum phase largest = 0;
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            largest = left_ns[phase] > left_ns[largest] ? phase : largest;
        bool lumped = table.row_count + 1 >= rows && left_ns[largest] < rest_ns;
        int64_t time_ns = lumped ? rest_ns : left_ns[largest];
        add_phase(&out->arena, &table, lumped ? "the rest" : phase_labels[largest], time_ns,
                  profile->total_ns);
        rest_ns -= time_ns;
        left_ns[largest] = 0;
    }
    size_t count = table.row_count;
    table_print(out, &table, 0);
    return count;
}

/* The summary leaves out the columns that matter less, unless it is sorted by one. */
static bool shows(const struct report *report, enum measure measure)
{
    const struct profile *profile = &report->analysis->profile;
    if (measure == MEASURE_MEMORY)
        return profile->memory_kb > 0;
    bool known = measure == MEASURE_CPU ? profile->cpu_us : profile->hits;
    return known && (report->sections || report->order == measure);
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
                        const struct package *package, const char *indent, bool with_owner)
{
    static const char *const owners[OWNER_COUNT] = {[OWNER_UNKNOWN] = "",
                                                    [OWNER_USER] = ", yours",
                                                    [OWNER_INSTALLED] = "",
                                                    [OWNER_STDLIB] = ", standard library"};
    add_costs(arena, report, table, package_measures(package).of,
              arena_printf(arena, "%s%s", indent, package->name),
              arena_printf(arena, "%s%s", words_count(arena, package->self.modules, "module"),
                           with_owner ? owners[package->owner] : ""));
}

/* The user's own folder without an __init__.py is a namespace too, but its parts are no news. */
static void add_with_parts(struct arena *arena, const struct report *report, struct table *table,
                           const struct package *package, size_t rows)
{
    size_t count, own = 0;
    const struct package **parts =
        namespace_parts(arena, report->analysis, package, report->order, &count);
    for (size_t i = 0; i < count; i++)
        own += parts[i]->owner == OWNER_USER;
    add_package(arena, report, table, package, "", own == count);
    for (size_t i = 0; own < count && i < count && i < rows; i++)
        add_package(arena, report, table, parts[i], "  ", true);
}

size_t section_packages(struct output *out, const struct report *report, size_t rows)
{
    struct table table = cost_table("package");
    size_t count, shown = 0;
    const struct package **packages =
        rank_packages(&out->arena, &report->analysis->profile, report->order, &count);
    while (shown < count && shown < rows)
        add_with_parts(&out->arena, report, &table, packages[shown++], rows);
    table_print(out, &table, report->sections ? table.row_count + count - shown : 0);
    return count;
}

static const char *remark_on(struct arena *arena, const struct module *module)
{
    if (module->state != MODULE_LOADED)
        return module_state_names[module->state];
    if (module->runs > 1)
        return arena_printf(arena, "ran %zu times", module->runs);
    if (module_mostly_compiled(module))
        return "mostly compiling";
    return arg_is(module->span->args, KEY_KIND, KIND_EXTENSION) ? "extension" : NULL;
}

size_t section_modules(struct output *out, const struct report *report, size_t rows)
{
    struct table table = cost_table("module");
    size_t count;
    const struct module **modules =
        rank_modules(&out->arena, &report->analysis->profile, report->order, &count);
    for (size_t i = 0; i < count && i < rows; i++)
        add_costs(&out->arena, report, &table, module_measures(modules[i]).of, modules[i]->name,
                  remark_on(&out->arena, modules[i]));
    table_print(out, &table, report->sections ? count : 0);
    return count;
}
