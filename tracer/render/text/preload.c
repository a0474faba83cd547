#include "render/text/preload.h"

#include <string.h>

#include "analysis/describe.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static const char keywords[] =
    " False None True and as assert async await break class continue def del elif else except "
    "finally for from global if import in is lambda nonlocal not or pass raise return try while "
    "with yield __debug__ ";

/* A module can have a name that no statement can spell, such as a migration's 0001_initial. */
static bool fits_a_statement(struct arena *arena, const char *name)
{
    for (;; name++) {
        int length = (int)strspn(name, LETTERS "0123456789");
        if (!strspn(name, LETTERS) || strstr(keywords, arena_printf(arena, " %.*s ", length, name)))
            return false;
        name += length;
        if (*name != '.')
            return !*name;
    }
}

static const char *statement_for(struct arena *arena, const char *name)
{
    return fits_a_statement(arena, name)
               ? arena_printf(arena, "import %s", name)
               : arena_printf(arena, "__import__(\"%s\")", backslashed(arena, name, "\"\\"));
}

static void print_item(struct output *out, const struct preload_item *item)
{
    const char *name = item->module->name;
    if (item->obstacle) {
        print_line(out, STYLE_WARNING, "# Left out: %s, because %s.", name, item->obstacle);
    } else if (item->late_entry) {
        print_line(out, STYLE_WARNING, "# This stays late unless %s is on sys.path by now.",
                   item->late_entry);
        print_line(out, STYLE_PLAIN, "try:");
        print_line(out, STYLE_PLAIN, "    %s", statement_for(&out->arena, name));
        print_line(out, STYLE_PLAIN, "except ImportError:");
        print_line(out, STYLE_PLAIN, "    pass");
    } else {
        print_line(out, STYLE_PLAIN, "%s", statement_for(&out->arena, name));
    }
}

static void print_comment(struct output *out, const char *text)
{
    print_line(out, STYLE_DIM, "# %s", text);
}

static void print_caveats(struct output *out, const struct analysis *analysis,
                          const struct preload *preload)
{
    const char *gap = analysis->evidence.why_incomplete;
    if (gap)
        print_line(out, STYLE_WARNING, "# Imports may be missing: %s.", gap);
    if (!analysis->fleet.start_up_ends) {
        print_comment(out, "Nothing could be late: the trace has no importtrace.mark(\"ready\"),");
        print_comment(out, "no forked worker, and no process that was attached to.");
    } else if (!preload->count) {
        print_comment(out, "The trace has no late imports.");
    } else if (preload->unchecked) {
        print_line(
            out, STYLE_WARNING,
            "# Could not check for threads and sockets, which a fork would break: the trace");
        print_line(
            out, STYLE_WARNING,
            "# holds no side effects. 'importtrace run' records them, with the audit hook on.");
    }
}

void print_preload(struct output *out, const struct analysis *analysis,
                   const struct preload *preload)
{
    struct arena *arena = &out->arena;
    print_line(out, STYLE_PLAIN, "\"\"\"Loads ahead of time what importtrace saw loading late.");
    print_newline(out);
    print_line(
        out, STYLE_PLAIN, "%s",
        preload->spawned
            ? "The workers are spawned, and inherit nothing. Run it in each, before it serves."
            : "Run it in the master, after the application has loaded and before the fork.");
    print_line(out, STYLE_PLAIN, "\"\"\"");
    print_newline(out);
    print_comment(out, "ruff: noqa");
    print_caveats(out, analysis, preload);
    for (size_t i = 0; i < preload->count; i++) {
        const struct late_import *late = preload->items[i].late;
        if (i == 0 || late != preload->items[i - 1].late) {
            print_newline(out);
            print_line(out, STYLE_DIM, "# %s: %s in %s%s", place_of_span(arena, late->span),
                       words_time(arena, late->per_process.p50_ns),
                       late->per_process.count > 1 ? "each of " : "",
                       words_count(arena, (int64_t)late->per_process.count, "process"));
        }
        print_item(out, &preload->items[i]);
    }
}
