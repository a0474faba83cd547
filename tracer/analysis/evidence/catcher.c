#include "analysis/evidence/catcher.h"

#include <string.h>

#include "analysis/owner.h"

const char *const catcher_names[CATCHER_COUNT] = {[CATCHER_NOBODY] = "nobody",
                                                  [CATCHER_RUNNER] = "runner",
                                                  [CATCHER_UNKNOWN] = "unknown",
                                                  [CATCHER_IMPORTER] = "importer"};

/* These import the user's modules in order to run them. */
static bool is_by_collector(const struct span *span)
{
    return TEXT_IS_ONE_OF(arg_text_or(span->args, KEY_IMPORTER, ""), "_pytest.pathlib",
                          "unittest.loader", "doctest");
}

static bool is_in_cell(const struct span *span)
{
    const char *file = arg_text_or(span->args, KEY_FILE, "");
    return text_after(file, "<ipython-input-") || strstr(file, "/ipykernel_") ||
           text_after(file, "<python-input-") || text_after(file, "<console>");
}

/* A handler shows itself only by importing something else in the same code. */
static bool code_went_on(const struct span *import)
{
    const struct span *next = import->next_sibling;
    while (next && next->category != CATEGORY_IMPORT)
        next = next->next_sibling;
    return next && arg_text(next->args, KEY_FILE) == arg_text(import->args, KEY_FILE) &&
           arg_number(next->args, KEY_LINE) > arg_number(import->args, KEY_LINE);
}

enum catcher catcher_of(const struct span *outermost, const struct process_ending *ending)
{
    if (outermost == ending->fatal)
        return CATCHER_NOBODY;
    if (is_by_collector(outermost))
        return CATCHER_RUNNER;
    if (outermost->module || code_went_on(outermost))
        return CATCHER_IMPORTER;
    if (is_in_cell(outermost))
        return CATCHER_RUNNER;
    bool could_be_fatal = ending->unwatched[UNWATCHED_UNCAUGHT] && ending->status != 0;
    return outermost == ending->last_failed && could_be_fatal ? CATCHER_UNKNOWN : CATCHER_IMPORTER;
}
