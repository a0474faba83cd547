/* How one process ended, and what its recorder did not watch. */
#ifndef IMPORTTRACE_ANALYSIS_EVIDENCE_ENDING_H
#define IMPORTTRACE_ANALYSIS_EVIDENCE_ENDING_H

#include "analysis/evidence/children.h"
#include "trace/model.h"

enum ending_kind {
    ENDING_FINISHED,      /* it left by itself, with any status */
    ENDING_EXCEPTION,     /* it died of one */
    ENDING_SIGNAL,        /* it died of one that is no request to stop */
    ENDING_INTERRUPTED,   /* by KeyboardInterrupt, SIGINT, SIGTERM or SIGHUP */
    ENDING_UNKNOWN,       /* killed unseen, hung or still running; or a log */
    ENDING_EXEC_TRACED,   /* a later process of the trace has its pid */
    ENDING_EXEC_UNTRACED, /* it became a Python that left no trace here */
    ENDING_EXEC_OTHER,    /* it became some other program */
    ENDING_STOPPED,       /* the user stopped the recording, or detached */
    ENDING_CUT_SHORT,     /* the size limit, the governor or a failed write stopped the recording */
    ENDING_COUNT
};

enum unwatched {
    UNWATCHED_EFFECTS,  /* no audit hook */
    UNWATCHED_UNCAUGHT, /* a fatal exception would not show */
    UNWATCHED_HITS,
    UNWATCHED_PROBES,     /* the governor removed some */
    UNWATCHED_EVENTS,     /* some were lost */
    UNWATCHED_HOOKS,      /* the recorder noted a blind spot */
    UNWATCHED_LOG,        /* -X importtime has no sites, phases or outcomes */
    UNWATCHED_CHILDREN,   /* some had imports to record, and left no file */
    UNWATCHED_REGISTERED, /* modules that others put in sys.modules */
    UNWATCHED_STEPS,      /* finder and loader calls, at the detail `modules` */
    UNWATCHED_COUNT
};

extern const char *const ending_names[ENDING_COUNT];
extern const char *const unwatched_names[UNWATCHED_COUNT];

struct process_ending {
    const struct process *process;
    enum ending_kind kind;
    int status;               /* as a shell gives it; -1 unless `run` saw this process end */
    int command_status;       /* of the command that `run` started, if this trace holds it; or 0 */
    int own_status;           /* a failing one that its recorder saw; or 0 */
    int signal;               /* or 0 */
    bool never_ran;           /* `python -m` found no module to run */
    bool wrapped;             /* the command ran it, and it was gone when the command ended */
    bool dismissed;           /* a parent that went well ended it, as a pool ends its workers */
    const char *error;        /* the exception that ended it, or NULL */
    const struct span *fatal; /* the outermost import that raised it, or NULL */
    const struct span *importing;   /* the innermost module that never finished, or NULL */
    const struct span *last_failed; /* the program's last import, if that failed; or NULL */
    int64_t load_ns;                /* until an embedding program's last load; 0 for plain Python */
    int64_t untimed_ns;             /* the part of that which is in no span */
    const char *exec_target;        /* or NULL */
    const char *write_problem;      /* why its recorder could write no more, or NULL */
    bool lacks_siblings;            /* its run wrote more files than were read */
    bool has_empty_sibling; /* a file that no ended worker accounts for; set on the first process */
    struct children children;
    bool unwatched[UNWATCHED_COUNT];
};

/* One for each process of the trace, in its order. */
struct process_ending *endings_find(struct arena *arena, const struct trace *trace);

/* Whether it, or the command that `run` started, is known to have died or given a failing status.
 */
bool ending_is_failure(const struct process_ending *ending);

#endif
