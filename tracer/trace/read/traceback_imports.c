#include "trace/read/traceback_imports.h"

#include <string.h>

#include "base/paths.h"

struct printing {
    int64_t start_ns;
    struct lookup modules; /* that it loaded, by name */
    struct lookup spans;   /* the outermost ones that belong to it */
};

static bool is_by_interpreter(const struct span *import)
{
    return arg_is(import->args, KEY_VIA, via_names[VIA_C]) && !arg_text(import->args, KEY_FILE);
}

/* The program may have loaded these itself, and their functions import more when they are called.
 */
static bool is_by_printer(const struct printing *printing, const struct span *import)
{
    const char *importer = arg_text_or(import->args, KEY_IMPORTER, "");
    return TEXT_IS_ONE_OF(importer, "traceback", "linecache", "_colorize") ||
           lookup_get(&printing->modules, lookup_key_of(importer));
}

/* Without the audit hook, the exception is only noted at exit, after it was printed. */
static int64_t start_of_printing(const struct process *process, const struct track *main_thread)
{
    int64_t start_ns = process->uncaught_ns;
    for (const struct span *span = main_thread->first_span; span; span = span->next_sibling)
        if (span->category == CATEGORY_IMPORT && is_by_interpreter(span) &&
            strcmp(span->name, "traceback") == 0 && span->start_ns < process->uncaught_ns &&
            !arg_flag(process->header, KEY_AUDIT))
            start_ns = span->start_ns;
    return start_ns;
}

static void take(struct printing *printing, struct span *outermost)
{
    lookup_put(&printing->spans, lookup_key_of(outermost), outermost);
    for (const struct span *span = outermost; span; span = span_next_within(outermost, span, true))
        if (span->category == CATEGORY_MODULE)
            lookup_put(&printing->modules, lookup_key_of(span->name), outermost);
}

static void unlink_from_thread(struct printing *printing, struct track *main_thread)
{
    for (struct span **link = &main_thread->first_span, *span; (span = *link);) {
        if (span->start_ns >= printing->start_ns && span->category == CATEGORY_IMPORT &&
            (is_by_interpreter(span) || is_by_printer(printing, span))) {
            take(printing, span);
            *link = span->next_sibling;
        } else {
            link = &span->next_sibling;
        }
    }
}

static void unlink_repeats(struct printing *printing, struct track *counts)
{
    for (struct span **link = &counts->first_span, *span; (span = *link);) {
        if (lookup_get(&printing->modules, lookup_key_of(arg_text(span->args, KEY_IMPORTER)))) {
            take(printing, span);
            *link = span->next_sibling;
        } else {
            link = &span->next_sibling;
        }
    }
}

void traceback_imports_drop(struct process *process)
{
    struct track *main_thread = NULL;
    for (size_t i = 0; process->uncaught && i < process->track_count; i++)
        if (process->tracks[i]->id == process->pid)
            main_thread = process->tracks[i];
    if (!main_thread)
        return;
    struct printing printing = {.start_ns = start_of_printing(process, main_thread)};
    unlink_from_thread(&printing, main_thread);
    unlink_repeats(&printing, &process->counts);
    struct span **dropped = NULL;
    size_t kept = 0, count = 0;
    for (size_t i = 0; i < process->span_count; i++) {
        const struct span *outermost = process->spans[i];
        while (outermost->parent)
            outermost = outermost->parent;
        if (!lookup_get(&printing.spans, lookup_key_of(outermost)))
            process->spans[kept++] = process->spans[i];
        else
            APPEND(dropped, count, process->spans[i]);
    }
    for (size_t i = 0; i < count; i++)
        process->spans[kept + i] = dropped[i];
    free(dropped);
    process->span_count = kept;
    process->traceback_span_count = count;
    lookup_free(&printing.modules);
    lookup_free(&printing.spans);
}
