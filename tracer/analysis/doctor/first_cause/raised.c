/* Modules that were found and then failed. This explains any error that nothing else does. */
#include "analysis/doctor/diagnosis.h"
#include "analysis/doctor/ownership.h"
#include "analysis/evidence/benign.h"

/* A library loads the user's module, and that imports a part of the same library, which raises:
 *     django.setup() -> shop/__init__.py -> django.contrib.auth.models
 * The user's statement is the one link that can wait until the library's call has returned. */
static bool suggest_waiting(struct doctor *doctor, struct finding *finding,
                            const struct import_error *error)
{
    const char *file = arg_text(error->raised->args, KEY_ERROR_PATH);
    const char *inside = file ? library_relative(process_of(error->root), file) : NULL;
    if (!inside || arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION))
        return false;
    const char *library = text_before(doctor->arena, inside, "/.");
    const struct span *own = NULL, *span = error->root;
    for (; span; span = span->parent) {
        if (span->category != CATEGORY_IMPORT)
            continue;
        if (is_own_file(doctor, span, file_of(span)))
            own = span;
        else if (own && name_is_within(arg_text_or(span->args, KEY_IMPORTER, ""), library))
            break;
    }
    if (!span || arg_text(own->args, KEY_FUNCTION))
        return false;
    struct caller call = asker_of(span).callee;
    const char *busy = call.file ? FORMAT(doctor, "%s.%s()", call.module, call.function) : library;
    EXTEND(doctor, finding->message, "It was imported while %s was still loading %s.", busy,
           span->name);
    finding->site = own;
    finding->fix = FORMAT(doctor,
                          "If the error says that it came too early, have the import at %s wait "
                          "until %s has finished: move it into the functions that use it.",
                          words_site(doctor->arena, own), busy);
    finding->unpatched = "only a run can show that it helps: see `doctor -- COMMAND`";
    suggest_at(doctor, finding, own, (struct source_change){.action = "defer"});
    return true;
}

static const char *fix_for(struct doctor *doctor, const struct finding *finding, bool is_syntax)
{
    const struct import_error *error = finding->error;
    if (error_is(error, "KeyboardInterrupt"))
        return "If it hung, `importtrace report` shows what it was waiting in.";
    if (error_is(error, "RecursionError"))
        return "Shorten the chain of imports or calls, or raise sys.setrecursionlimit.";
    if (arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION) ||
        !is_own_file(doctor, error->raised, origin_of(error->raised)))
        return fix_without_cause(doctor, finding);
    if (error_is(error, "SystemExit"))
        return "Put the code that runs it as a program under `if __name__ == \"__main__\":`.";
    if (is_syntax)
        return "Correct that line.";
    const struct span *import = error->import;
    if (!is_own_file(doctor, error->root, file_of(import)))
        return fix_without_cause(doctor, finding);
    return FORMAT(doctor,
                  "%s It runs as soon as %s imports %s: if something has to run first, move that "
                  "import below it.",
                  fix_without_cause(doctor, finding), words_site(doctor->arena, import),
                  error->name);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct finding *finding = error_report(doctor, error, FINDING_RAISED, error->name);
    const char *exception = exception_words(doctor, error->type, error_message(error));
    const char *stop = strchr(".!?", exception[strlen(exception) - 1]) ? "" : ".";
    if (!error->raised || !(arg_text(error->raised->args, KEY_KIND) || origin_of(error->raised))) {
        finding->message =
            FORMAT(doctor, "The import failed before any module ran, with %s%s", exception, stop);
        finding->fix = fix_without_cause(doctor, finding);
        return true;
    }
    bool is_syntax = error_is(error, "SyntaxError") || error_is(error, "IndentationError") ||
                     error_is(error, "TabError");
    finding->message = FORMAT(doctor, is_syntax ? "%s does not compile: %s%s" : "%s raised %s%s",
                              error->name, exception, stop);
    if (is_syntax || error->outcome == OUTCOME_CAUGHT || !suggest_waiting(doctor, finding, error))
        finding->fix = fix_for(doctor, finding, is_syntax);
    const struct span *earlier = last_in(error->raised, has_failed);
    if (earlier && arg_text(earlier->args, KEY_ERROR) && error_is(error, "ImportError"))
        add_site(doctor, finding, earlier,
                 FORMAT(doctor, "before that, it caught %s",
                        exception_words(doctor, arg_text(earlier->args, KEY_ERROR),
                                        arg_text(earlier->args, KEY_MESSAGE))));
    if (error->outcome == OUTCOME_CAUGHT && error_skips_tests(error->type))
        finding->severity = SEVERITY_BENIGN;
    else
        mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis raised_diagnosis = {.explain = explain};
