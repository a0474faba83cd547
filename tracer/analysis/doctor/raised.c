/* Modules that were found and then failed, and whether anyone was told. */
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/places.h"

/* Whether the importer can be taken to expect this: an optional part of a library that says it
 * lacks a dependency or a platform. */
static bool is_expected(struct doctor *doctor, const struct fault *fault, bool for_want_of_module)
{
    enum owner owner = true_owner(doctor, fault->broken);
    if (owner == OWNER_USER || (owner != OWNER_STDLIB && !strchr(fault->broken->name, '.')))
        return false;
    bool refuses = fault->raised && !arg_is(fault->raised->args, KEY_KIND, "extension") &&
                   (fault_is(fault, "ImportError") || fault_is(fault, "ModuleNotFoundError"));
    return for_want_of_module || refuses || (owner == OWNER_STDLIB && fault->missing);
}

void recast_if_swallowed(struct doctor *doctor, struct finding *finding, const struct fault *fault,
                         bool for_want_of_module)
{
    if (fault->fate != FATE_CAUGHT || !fault->broken)
        return;
    /* A test runner or a server reports what it catches from the user's modules. */
    if (origin_owner(fault->broken) == OWNER_USER && !fault->top->module &&
        site_owner(fault->top) != OWNER_USER && fault->top->category == CATEGORY_IMPORT)
        return;
    finding->kind = FINDING_SWALLOWED_ERROR;
    finding->module = fault->broken->name;
    finding->severity =
        is_expected(doctor, fault, for_want_of_module) ? SEVERITY_BENIGN : SEVERITY_WARNING;
    finding->message =
        SAY(doctor, "%s is there, but importing it failed, and the program went on without it. %s",
            finding->module, finding->message);
}

static const char *fix_for_library(struct doctor *doctor, const struct fault *fault)
{
    const char *message = fault->message ? fault->message : "";
    if (strstr(message, "cannot open shared object file"))
        return SAY(doctor, "Install the system library %.*s, or put its folder on LD_LIBRARY_PATH.",
                   (int)strcspn(message, ":"), message);
    if (strstr(message, "undefined symbol"))
        return "It was built against another version of Python or of a library. Build or install "
               "it again in this environment.";
    return "Build or install it again for this machine and this Python.";
}

static const char *fix_for(struct doctor *doctor, const struct fault *fault, bool is_syntax)
{
    enum owner owner = origin_owner(fault->raised);
    if (fault_is(fault, "SystemExit"))
        return "Put the code that runs it as a program under `if __name__ == \"__main__\":`.";
    if (fault_is(fault, "KeyboardInterrupt"))
        return "If it hung, `importtrace report` shows what it was waiting in.";
    if (fault_is(fault, "RecursionError"))
        return "Shorten the chain of imports or calls, or raise sys.setrecursionlimit.";
    if (arg_is(fault->raised->args, KEY_KIND, "extension"))
        return fix_for_library(doctor, fault);
    if (arg_is(fault->raised->args, KEY_KIND, "bytecode") && fault_is(fault, "ImportError"))
        return "Delete this .pyc file, which has no source beside it, or compile it again with "
               "this Python.";
    if (owner == OWNER_USER)
        return is_syntax ? "Correct that line."
                         : SAY(doctor,
                               "Mend the code that runs at the top level of %s, or move it into a "
                               "function.",
                               fault->name);
    return SAY(doctor,
               "Check that this version of %s supports this Python and the libraries beside it. "
               "Importing %s on its own shows the traceback.",
               name_head(doctor->arena, fault->name), fault->name);
}

static bool was_found(const struct span *module)
{
    return arg_text(module->args, KEY_KIND) || arg_text(module->args, KEY_ORIGIN);
}

bool explain_raised(struct doctor *doctor, const struct fault *fault)
{
    struct finding *finding = fault_report(doctor, fault, FINDING_RAISED, fault->name);
    const char *exception = exception_words(doctor, fault->error, fault->message);
    const char *stop = strchr(".!?", exception[strlen(exception) - 1]) ? "" : ".";
    if (!fault->raised || !was_found(fault->raised)) {
        finding->message =
            SAY(doctor, "The import failed before any module ran, with %s%s", exception, stop);
        finding->fix =
            "Check the arguments of the call, and any import hooks that the program installs.";
        return true;
    }
    bool is_syntax = fault_is(fault, "SyntaxError") || fault_is(fault, "IndentationError") ||
                     fault_is(fault, "TabError");
    finding->message = SAY(doctor, is_syntax ? "%s does not compile: %s%s" : "%s raised %s%s",
                           fault->name, exception, stop);
    finding->fix = fix_for(doctor, fault, is_syntax);
    const struct span *earlier = last_failure_in(fault->raised);
    if (earlier && arg_text(earlier->args, KEY_ERROR) && fault_is(fault, "ImportError"))
        cite_site(doctor, finding, earlier,
                  SAY(doctor, "before that, it caught %s",
                      exception_words(doctor, arg_text(earlier->args, KEY_ERROR),
                                      arg_text(earlier->args, KEY_MESSAGE))));
    /* pytest.skip and unittest.SkipTest at the top of a test file. */
    if (fault->fate == FATE_CAUGHT && (fault_is(fault, "Skipped") || fault_is(fault, "SkipTest")))
        finding->severity = SEVERITY_BENIGN;
    else
        recast_if_swallowed(doctor, finding, fault, false);
    return true;
}
