#include "analysis/evidence/catcher.h"

#include <string.h>

#include "analysis/callers.h"
#include "analysis/owner.h"

const char *const catcher_names[CATCHER_COUNT] = {[CATCHER_NOBODY] = "nobody",
                                                  [CATCHER_RUNNER] = "runner",
                                                  [CATCHER_UNKNOWN] = "unknown",
                                                  [CATCHER_IMPORTER] = "importer"};

#define IN_CELL "That ended the cell. The notebook showed the error and went on."
#define IN_CONSOLE "That ended the input. The console showed the error and went on."
#define IN_TEST "That failed the test. The test runner reported it and went on."
#define IN_COLLECTION "That failed the collection of tests, and the test runner reported it."

static const struct runner runners[] = {
    {"IPython.core.interactiveshell", "run_code", IN_CELL, true},
    {"code", "runcode", IN_CONSOLE, false},
    {"_pytest.python", "importtestmodule", IN_COLLECTION, false},
    {"_pytest.python", "_importtestmodule", IN_COLLECTION, false},
    {"_pytest.config", "_importconftest", IN_COLLECTION, false},
    {"_pytest.python", "pytest_pyfunc_call", IN_TEST, false},
    {"_pytest.fixtures", "call_fixture_func", IN_TEST, false},
    {"unittest.loader", "_get_module_from_name", IN_COLLECTION, false},
    {"unittest.case", "_callTestMethod", IN_TEST, false},
    {"unittest.case", "_callSetUp", IN_TEST, false},
    {"threading", "_bootstrap_inner", "That ended its thread, and the program went on.", false},
    {"multiprocessing.process", "_bootstrap", "That ended the worker process.", false},
    {"multiprocessing.pool", "worker", "That failed the task of a worker process.", false},
};

static bool is_cell_file(const char *file)
{
    return text_after(file, "<ipython-input-") || strstr(file, "/ipykernel_") ||
           strstr(file, "/__marimo__cell_");
}

const struct runner *runner_of(const struct span *outermost)
{
    static const struct runner of_cell = {.fate = IN_CELL, .is_notebook = true};
    static const struct runner of_code = {
        .fate = "That ended the code, which has no `try`. What ran it caught the error."};
    struct caller caller;
    /* A worker that was forked inside an import never returns to that module's body. */
    if (outermost->module && !outermost->module->inherited)
        return NULL;
    for (size_t i = 0; (caller = caller_at(outermost->args, i)).file; i++) {
        for (size_t k = 0; k < COUNT_OF(runners); k++)
            if (strcmp(caller.module, runners[k].module) == 0 &&
                strcmp(caller.function, runners[k].function) == 0)
                return &runners[k];
        /* assertRaises(ImportError, function) has a `with` of its own, and so has pytest's. */
        if (caller.may_catch ||
            TEXT_IS_ONE_OF(caller.function, "assertRaises", "assertRaisesRegex", "raises"))
            return NULL;
        if (strcmp(caller.function, "<module>") != 0 || !caller_at(outermost->args, i + 1).file)
            continue;
        if (is_cell_file(caller.file))
            return &of_cell;
        /* A whole script that another program runs. exec("import x") is that program's own. */
        if (strcmp(caller.module, "__main__") == 0 && *caller.file != '<')
            return &of_code;
    }
    return NULL;
}

/* These import the user's modules in order to run them. */
static bool is_by_collector(const struct span *span)
{
    return TEXT_IS_ONE_OF(arg_text_or(span->args, KEY_IMPORTER, ""), "_pytest.pathlib",
                          "unittest.loader", "doctest");
}

/* In a notebook's cell, or typed at a prompt. */
static bool is_interactive(const struct span *span)
{
    const char *file = arg_text_or(span->args, KEY_FILE, "");
    return is_cell_file(file) || text_after(file, "<python-input-") ||
           text_after(file, "<console>");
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
    if (is_by_collector(outermost) || runner_of(outermost))
        return CATCHER_RUNNER;
    if (outermost->module || code_went_on(outermost))
        return CATCHER_IMPORTER;
    if (is_interactive(outermost) && !caller_at(outermost->args, 0).file)
        return CATCHER_RUNNER;
    bool could_be_fatal = ending->unwatched[UNWATCHED_UNCAUGHT] && ending->status != 0;
    return outermost == ending->last_failed && could_be_fatal ? CATCHER_UNKNOWN : CATCHER_IMPORTER;
}
