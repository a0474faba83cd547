/* Modules that were found and then failed. This explains any error that nothing else does. */
#include "analysis/doctor/diagnosis.h"
#include "analysis/evidence/benign.h"

static const char *fix_for_library(struct doctor *doctor, const struct import_error *error)
{
    const char *message = error->message ? error->message : "";
    if (strstr(message, "cannot open shared object file"))
        return FORMAT(doctor,
                      "Install the system library %.*s, or put its folder on LD_LIBRARY_PATH.",
                      (int)strcspn(message, ":"), message);
    if (strstr(message, "undefined symbol"))
        return "It was built against another version of Python or of a library. Build or install "
               "it again in this environment.";
    return "Build or install it again for this machine and this Python.";
}

static const char *fix_for(struct doctor *doctor, const struct import_error *error, bool is_syntax)
{
    enum owner owner = origin_owner(error->raised);
    if (error_is(error, "SystemExit"))
        return "Put the code that runs it as a program under `if __name__ == \"__main__\":`.";
    if (error_is(error, "KeyboardInterrupt"))
        return "If it hung, `importtrace report` shows what it was waiting in.";
    if (error_is(error, "RecursionError"))
        return "Shorten the chain of imports or calls, or raise sys.setrecursionlimit.";
    if (arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION))
        return fix_for_library(doctor, error);
    if (arg_is(error->raised->args, KEY_KIND, KIND_BYTECODE) && error_is(error, "ImportError"))
        return "Delete this .pyc file, which has no source beside it, or compile it again with "
               "this Python.";
    if (owner == OWNER_USER)
        return is_syntax
                   ? "Correct that line."
                   : FORMAT(doctor,
                            "Mend the code that runs at the top level of %s, or move it into a "
                            "function.",
                            error->name);
    return FORMAT(doctor,
                  "Check that this version of %s supports this Python and the libraries beside it. "
                  "Importing %s on its own shows the traceback.",
                  name_head(doctor->arena, error->name), error->name);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct finding *finding = error_report(doctor, error, FINDING_RAISED, error->name);
    const char *exception = exception_words(doctor, error->type, error->message);
    const char *stop = strchr(".!?", exception[strlen(exception) - 1]) ? "" : ".";
    if (!error->raised || !(arg_text(error->raised->args, KEY_KIND) || origin_of(error->raised))) {
        finding->message =
            FORMAT(doctor, "The import failed before any module ran, with %s%s", exception, stop);
        finding->fix =
            "Check the arguments of the call, and any import hooks that the program installs.";
        return true;
    }
    bool is_syntax = error_is(error, "SyntaxError") || error_is(error, "IndentationError") ||
                     error_is(error, "TabError");
    finding->message = FORMAT(doctor, is_syntax ? "%s does not compile: %s%s" : "%s raised %s%s",
                              error->name, exception, stop);
    finding->fix = fix_for(doctor, error, is_syntax);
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
