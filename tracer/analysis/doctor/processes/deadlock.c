/* A thread that waits for an import lock, while the thread that holds it waits for that thread. */
#include "analysis/doctor/processes/threads.h"

enum {
    LONG_WAIT_NS = 1000000000
};

static const char *lock_words(struct doctor *doctor, const struct span *wait)
{
    return *wait->name ? FORMAT(doctor, "the lock of %s", wait->name) : "the global import lock";
}

/* The `module`, or for the global lock the innermost span, of the thread that holds the lock. */
static const struct span *holding(const struct span *wait)
{
    const struct process *process = process_of(wait);
    if (*wait->name)
        return running_elsewhere(process, wait->track, wait->name, wait->start_ns);
    for (size_t i = 0; i < process->track_count; i++)
        if (process->tracks[i]->id == arg_number(wait->args, KEY_HOLDER))
            return open_at(process->tracks[i], wait->start_ns);
    return NULL;
}

/* The program's or a library's finder that is running around the span, or NULL. */
static const struct span *hook_around(const struct span *span)
{
    for (; span; span = span->parent)
        if (span->category == CATEGORY_FINDER &&
            !TEXT_IS_ONE_OF(span->name, "PathFinder", "FileFinder", "zipimporter"))
            return span;
    return NULL;
}

static bool is_pickling(const struct span *wait)
{
    const struct span *import = span_enclosing(wait, CATEGORY_IMPORT);
    const char *importer = import ? arg_text_or(import->args, KEY_IMPORTER, "") : "";
    return name_is_within(importer, "multiprocessing") || strstr(importer, "pickle");
}

/* The line of a `with` on some lock that encloses the import in its function, or 0. */
static size_t own_lock_line(struct doctor *doctor, const struct span *import)
{
    const struct syntax *syntax =
        syntax_of(doctor, import ? source_lines(doctor, import, file_of(import)) : NULL);
    size_t line = import ? (size_t)arg_number(import->args, KEY_LINE) : 0;
    for (const struct syntax_block *block = NULL;
         (block = syntax_block_around(syntax, line, block));)
        if (block->kind == BLOCK_LOCK)
            return block->line;
    return 0;
}

static bool blame_own_lock(struct doctor *doctor, struct finding *finding, const struct span *wait)
{
    const struct span *import = span_enclosing(wait, CATEGORY_IMPORT);
    size_t line = own_lock_line(doctor, import);
    if (!line)
        return false;
    add_evidence_at(doctor, finding, file_of(import), (int64_t)line,
                    "takes a lock of its own, and holds it during that wait");
    EXTEND(doctor, finding->message,
           "The thread that waits holds a lock of the program's. If the other needs that one, they "
           "have taken two locks in opposite orders.");
    finding->fix = "Do not hold a lock while importing: Python's own lock for each module already "
                   "makes an import safe between threads.";
    return true;
}

static void suggest(struct doctor *doctor, struct finding *finding, const struct span *wait,
                    const struct span *held)
{
    const struct span *hook = hook_around(wait), *holders_hook = hook_around(held);
    if (holders_hook && !*wait->name) {
        EXTEND(doctor, finding->message, "Python holds that lock while it calls the finder %s.",
               holders_hook->name);
        finding->fix = FORMAT(doctor,
                              "Do not wait for another thread, or for a lock that one may hold, "
                              "inside %s. Import what it needs before it is installed.",
                              holders_hook->name);
        return;
    }
    finding->fix = FORMAT(doctor,
                          "Do not wait for %s while %s is being imported: move that code into a "
                          "function, and call it after the import.",
                          is_pickling(wait) ? "a pool" : "a thread or a lock", held->name);
    if (hook) {
        EXTEND(doctor, finding->message, "It needs the lock only because the finder %s imports %s.",
               hook->name, wait->name);
        EXTEND(doctor, finding->fix,
               "Or have %s ask the other finders on sys.meta_path itself, with the `path` that it "
               "was given, and not import.",
               hook->name);
    } else if (is_pickling(wait)) {
        EXTEND(doctor, finding->message, "To pickle a function or a class, it imports its module.");
    } else if (wait->parent && wait->parent->category == CATEGORY_IMPORT &&
               text_after(wait->parent->name, FORMAT(doctor, "%s.", wait->name))) {
        EXTEND(doctor, finding->message,
               "Python itself waits for that package before it looks for %s, whatever import "
               "hooks there are.",
               wait->parent->name);
    }
}

static struct finding *report(struct doctor *doctor, const struct span *wait,
                              const struct span *held)
{
    const char *holder = thread_words(doctor, held->track);
    const struct span *import = span_enclosing(wait, CATEGORY_IMPORT);
    struct finding *finding =
        doctor_report(doctor, FINDING_DEADLOCK, SEVERITY_ERROR, wait->name, import ? import : wait);
    finding->fatal = true;
    const struct span *start = effect_before(held, EFFECT_THREAD, wait->start_ns);
    const struct span *last = open_at(held->track, wait->end_ns);
    bool is_mutual = last && waits_for_ever(doctor, last);
    finding->message =
        FORMAT(doctor, "%s: %s waits for %s, which %s holds %s.",
               start || is_mutual ? "A deadlock" : "A deadlock, or an import that is very slow",
               thread_words(doctor, wait->track), lock_words(doctor, wait), holder,
               is_mutual ? FORMAT(doctor, "while it waits for %s", lock_words(doctor, last))
               : start   ? "until an import ends that started a thread and never went on"
                         : "in an import that never ended");
    add_thread(doctor, finding, is_mutual ? last : held, "holds the lock");
    if (start) {
        add_site(doctor, finding, start, "starts a thread");
        finding->site = start;
    }
    add_thread(doctor, finding, wait, "waits for it");
    if (hook_around(wait))
        ADD_EVIDENCE(doctor, finding, "That import is inside the finder %s.",
                     hook_around(wait)->name);
    if (start || !blame_own_lock(doctor, finding, wait))
        suggest(doctor, finding, wait, held);
    return finding;
}

static void scan(struct doctor *doctor)
{
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        const struct span *first = NULL;
        /* Other threads queue up behind the first wait. */
        for (size_t i = 0; process->track_count > 1 && i < process->span_count; i++) {
            const struct span *wait = process->spans[i];
            if (waits_for_ever(doctor, wait) && (!first || wait->start_ns < first->start_ns) &&
                holding(wait))
                first = wait;
        }
        if (first && doctor_is_new(doctor, FINDING_DEADLOCK, first->name))
            report(doctor, first, holding(first));
    }
}

/* A timeout may be of any type. Then the module had imported nothing for a long while. */
static bool gave_up(const struct import_error *error, const struct span *wait)
{
    if (TEXT_IS_ONE_OF(error->type, "KeyboardInterrupt", "TimeoutError", "Empty"))
        return true;
    const struct span *last = last_in(error->raised, is_attempt);
    int64_t since = error->raised->end_ns - LONG_WAIT_NS;
    return wait->start_ns < since && (!last || last->end_ns < since) &&
           TEXT_IS_ONE_OF(error->type, "RuntimeError", "Exception", "AssertionError", "SystemExit");
}

/* Ctrl-C or a timeout ends the holder's import, and with it the other thread's wait. */
static bool explain(struct doctor *doctor, const struct import_error *error)
{
    const struct process *process = process_of(error->root);
    if (!error->raised || !error->type)
        return false;
    for (size_t i = 0; i < process->track_count; i++) {
        const struct span *wait = open_at(process->tracks[i], error->raised->end_ns);
        const struct span *held = wait && wait->category == CATEGORY_LOCK ? holding(wait) : NULL;
        if (!held || held->track != error->root->track || !gave_up(error, wait) ||
            !effect_before(held, EFFECT_THREAD, wait->start_ns))
            continue;
        if (doctor_is_new(doctor, FINDING_DEADLOCK, wait->name)) {
            struct finding *finding = report(doctor, wait, held);
            finding->fatal = error->outcome == OUTCOME_FATAL;
            ADD_EVIDENCE(doctor, finding, "The wait ended only when %s raised %s.", error->name,
                         error->type);
        }
        return true;
    }
    return false;
}

const struct diagnosis deadlock_diagnosis = {.scan = scan, .explain = explain};
