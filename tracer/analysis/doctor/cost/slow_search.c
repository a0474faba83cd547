/* Path entries and finders that take time and supply nothing. */
#include "analysis/doctor/diagnosis.h"

enum {
    MOST_LISTED = 5,
    /* Counts, since one pause on a busy machine can make any single search look slow. */
    MANY_IDLE_ENTRIES = 10,
    MANY_SLOW_MISSES = 5,
    SLOW_MISS_NS = 500 * 1000,
    SLOW_IN_ALL_NS = 10 * 1000 * 1000,
    HUGE_FOLDER = 10000
};

/* A path entry, or a meta-path finder. */
struct searcher {
    const struct span *first;
    const char *entry; /* NULL for a finder */
    size_t finds, misses, slow_misses;
    int64_t miss_ns;
};

struct searchers {
    struct searcher **items;
    size_t count;
};

static void count_call(struct searcher *searcher, const struct span *call)
{
    if (arg_is(call->args, KEY_ROLE, ROLE_HOOK)) {
        searcher->miss_ns += span_exclusive(call);
    } else if (arg_flag(call->args, KEY_FOUND) || arg_flag(call->args, KEY_PORTION)) {
        searcher->finds++;
    } else {
        searcher->misses++;
        searcher->slow_misses += span_exclusive(call) >= SLOW_MISS_NS;
        searcher->miss_ns += span_exclusive(call);
    }
}

static struct searchers searchers_of(struct doctor *doctor)
{
    struct searchers searchers = {0};
    struct lookup known = {0};
    for (size_t i = 0; i < doctor->finder_count; i++) {
        const struct span *call = doctor->finders[i];
        if (!profile_counts(doctor->profile, process_of(call)))
            continue;
        bool meta = arg_is(call->args, KEY_ROLE, ROLE_META);
        const char *entry = meta ? NULL : arg_text_or(call->args, KEY_ENTRY, "");
        /* Submodules are looked for in their package, and PathFinder's time is its entries'. */
        if (meta ? strcmp(call->name, "PathFinder") == 0
                 : strchr(arg_text_or(call->args, KEY_MODULE, ""), '.') != NULL)
            continue;
        struct lookup_key key = {.first = meta, .second = (uintptr_t)(meta ? call->name : entry)};
        struct searcher *searcher = lookup_get(&known, key);
        if (!searcher) {
            searcher = arena_array(doctor->arena, 1, sizeof *searcher);
            *searcher = (struct searcher){.first = call, .entry = entry};
            lookup_put(&known, key, searcher);
            ARENA_APPEND(doctor->arena, searchers.items, searchers.count, searcher);
        }
        count_call(searcher, call);
    }
    lookup_free(&known);
    return searchers;
}

static const char *folder_of(struct doctor *doctor, const struct searcher *searcher)
{
    const char *folder = absolute_at(doctor, searcher->first, searcher->entry);
    return folder ? folder : searcher->entry;
}

static struct finding *report(struct doctor *doctor, const struct searcher *searcher,
                              enum severity severity)
{
    return doctor_report(doctor, FINDING_SLOW_SEARCH, severity,
                         searcher->entry ? "" : searcher->first->name, searcher->first);
}

static const char *misses_of(struct doctor *doctor, const struct searcher *searcher)
{
    return FORMAT(doctor, "%s in %s", words_time(doctor->arena, searcher->miss_ns),
                  words_count(doctor->arena, searcher->misses, "failed search"));
}

static bool report_if_slow(struct doctor *doctor, const struct searcher *searcher)
{
    const struct string_list *names =
        searcher->entry ? names_in(doctor, folder_of(doctor, searcher)) : NULL;
    bool huge = names && names->count >= HUGE_FOLDER && searcher->misses;
    if (!huge &&
        (searcher->slow_misses < MANY_SLOW_MISSES || searcher->slow_misses * 2 < searcher->misses ||
         searcher->miss_ns < SLOW_IN_ALL_NS))
        return false;
    struct finding *finding = report(doctor, searcher, SEVERITY_NOTE);
    finding->cost_ns = searcher->miss_ns;
    finding->message = FORMAT(
        doctor, "The %s %s took %s, and supplied %s.", searcher->entry ? "path entry" : "finder",
        searcher->entry ? folder_of(doctor, searcher) : searcher->first->name,
        misses_of(doctor, searcher), words_count(doctor->arena, searcher->finds, "module"));
    ADD_EVIDENCE(
        doctor, finding, "%s",
        huge
            ? FORMAT(
                  doctor,
                  "It holds %s. Python lists them at every start, and whenever the folder changes.",
                  words_count(doctor->arena, names->count, "file"))
            : FORMAT(doctor, "%zu of those searches took %s or more.", searcher->slow_misses,
                     words_time(doctor->arena, SLOW_MISS_NS)));
    finding->fix = huge ? "Move the data files into a subfolder, or take the folder off sys.path."
                   : searcher->entry
                       ? "Take it off sys.path, move it to the end, or copy it to a faster disk."
                       : "Have it return None at once for names that are not its own, or put it "
                         "at the end of sys.meta_path.";
    return true;
}

/* Python's own entries and the script's folder are there whatever the user does. */
static bool is_idle(struct doctor *doctor, const struct searcher *searcher)
{
    if (!searcher->entry || !*searcher->entry || searcher->finds || !searcher->misses ||
        text_after(searcher->entry, "__editable__"))
        return false;
    const struct process *process = process_of(searcher->first);
    const char *folder = folder_of(doctor, searcher), *script = main_file(doctor, searcher->first);
    return owner_of(process, NULL, FORMAT(doctor, "%s/", folder)) == OWNER_USER &&
           !(text_after(basename(folder), "python3") && strcmp(name_tail(folder), "zip") == 0) &&
           strcmp(folder, script ? path_folder(doctor->arena, script) : "") != 0 &&
           strcmp(folder, absolute_at(doctor, searcher->first, ".")) != 0;
}

static int by_cost(const void *left, const void *right)
{
    const struct searcher *a = *(struct searcher *const *)left,
                          *b = *(struct searcher *const *)right;
    return a->miss_ns != b->miss_ns ? ORDER(b->miss_ns, a->miss_ns) : strcmp(a->entry, b->entry);
}

static void report_idle(struct doctor *doctor, struct searchers idle)
{
    int64_t cost_ns = 0;
    size_t misses = 0;
    for (size_t i = 0; i < idle.count; i++) {
        cost_ns += idle.items[i]->miss_ns;
        misses += idle.items[i]->misses;
    }
    struct finding *finding = report(
        doctor, idle.items[0], idle.count >= MANY_IDLE_ENTRIES ? SEVERITY_NOTE : SEVERITY_BENIGN);
    finding->cost_ns = cost_ns;
    finding->message =
        FORMAT(doctor, "%s on sys.path supplied no module, and cost %s in %s.",
               words_count(doctor->arena, idle.count, "folder"), words_time(doctor->arena, cost_ns),
               words_count(doctor->arena, misses, "failed search"));
    SORT(idle.items, idle.count, by_cost);
    for (size_t i = 0; i < idle.count && i < MOST_LISTED; i++)
        add_evidence_at(doctor, finding, folder_of(doctor, idle.items[i]), 0,
                        misses_of(doctor, idle.items[i]));
    if (idle.count > MOST_LISTED)
        ADD_EVIDENCE(doctor, finding, "... and %zu more", idle.count - MOST_LISTED);
    finding->fix =
        "Take them out of PYTHONPATH, or out of the .pth file or code that adds them. If other "
        "runs need them, add them at the end of sys.path.";
}

static void check(struct doctor *doctor)
{
    struct searchers searchers = searchers_of(doctor), idle = {0};
    for (size_t i = 0; i < searchers.count; i++)
        if (!report_if_slow(doctor, searchers.items[i]) && is_idle(doctor, searchers.items[i]))
            ARENA_APPEND(doctor->arena, idle.items, idle.count, searchers.items[i]);
    if (idle.count)
        report_idle(doctor, idle);
}

const struct diagnosis slow_search_diagnosis = {.check = check};
