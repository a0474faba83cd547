/* A module that can load only in the main thread, or only before Python begins to shut down. */
#include "analysis/doctor/processes/threads.h"

static bool is_at_shutdown(const struct import_error *error, const char *message)
{
    /* These two raise nothing else, and an atexit handler's exception leaves no message. */
    return error_is(error, "RuntimeError") &&
           (strstr(message, "after shutdown") || strstr(message, "at interpreter shutdown") ||
            TEXT_IS_ONE_OF(error->name, "concurrent.futures.thread", "concurrent.futures.process"));
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const char *message = error_message(error) ? error_message(error) : "";
    bool in_thread = error->root->track->id != process_of(error->root)->pid;
    bool needs_main = in_thread && (strstr(message, "only works in main thread") ||
                                    strstr(message, "no current event loop in thread"));
    if (!error->raised || !(needs_main || is_at_shutdown(error, message)))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_WRONG_MOMENT, error->name);
    finding->message =
        needs_main
            ? FORMAT(doctor, "%s can load only in the main thread, and was first imported by %s.",
                     error->name, thread_words(doctor, error->root->track))
            : FORMAT(doctor,
                     "%s was first imported after the main thread had ended. Python was "
                     "shutting down, and then refuses what this module sets up.",
                     error->name);
    finding->fix =
        FORMAT(doctor, "Import %s at the top of the script%s.", error->name,
               in_thread && !needs_main ? ", and join the thread before the script ends" : "");
    return true;
}

const struct diagnosis wrong_moment_diagnosis = {.explain = explain};
