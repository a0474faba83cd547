/* Path entries and finders that take time and supply nothing. */
#include <stdlib.h>
#include <string.h>

#include "analysis/doctor/checks.h"
#include "analysis/doctor/launch.h"
#include "analysis/doctor/places.h"

enum {
    MOST_CITED = 5,
    /* Counts, since one pause on a busy machine can make any single search look slow. */
    MANY_IDLE_ENTRIES = 10,
    MANY_SLOW_MISSES = 5,
    SLOW_MISS_NS = 500 * 1000,
    SLOW_IN_ALL_NS = 10 * 1000 * 1000,
    HUGE_FOLDER = 10000
};

/* A path entry, or a meta-path finder. */
struct place {
    const struct span *first;
    const char *entry; /* NULL for a finder */
    size_t finds, misses, slow_misses;
    int64_t miss_ns;
};

struct places {
    struct place **items;
    size_t count;
};

static void count_call(struct place *place, const struct span *call)
{
    if (arg_is(call->args, KEY_ROLE, "hook")) {
        place->miss_ns += span_exclusive(call);
    } else if (arg_flag(call->args, KEY_FOUND) || arg_flag(call->args, KEY_PORTION)) {
        place->finds++;
    } else {
        place->misses++;
        place->slow_misses += span_exclusive(call) >= SLOW_MISS_NS;
        place->miss_ns += span_exclusive(call);
    }
}

static struct places places_searched(struct doctor *doctor)
{
    struct places places = {0};
    struct lookup known = {0};
    for (size_t i = 0; i < doctor->finder_count; i++) {
        const struct span *call = doctor->finders[i];
        bool meta = arg_is(call->args, KEY_ROLE, "meta");
        const char *entry = meta ? NULL : arg_text_or(call->args, KEY_ENTRY, "");
        /* Submodules are looked for in their package, and PathFinder's time is its entries'. */
        if (meta ? strcmp(call->name, "PathFinder") == 0
                 : strchr(arg_text_or(call->args, KEY_MODULE, ""), '.') != NULL)
            continue;
        struct lookup_key key = {.first = meta, .second = (uintptr_t)(meta ? call->name : entry)};
        struct place *place = lookup_get(&known, key);
        if (!place) {
            place = arena_array(doctor->arena, 1, sizeof *place);
            *place = (struct place){.first = call, .entry = entry};
            lookup_put(&known, key, place);
            APPEND(places.items, places.count, place);
        }
        count_call(place, call);
    }
    lookup_free(&known);
    return places;
}

static const char *folder_of(struct doctor *doctor, const struct place *place)
{
    const char *folder = absolute_at(doctor, place->first, place->entry);
    return folder ? folder : place->entry;
}

static struct finding *report(struct doctor *doctor, const struct place *place,
                              enum severity severity)
{

    return doctor_report(doctor, FINDING_SLOW_SEARCH, severity,
                         place->entry ? "" : place->first->name, place->first);
}

static const char *misses_of(struct doctor *doctor, const struct place *place)
{
    return SAY(doctor, "%s in %s", words_time(doctor->arena, place->miss_ns),
               words_count(doctor->arena, (int64_t)place->misses, "failed search"));
}

static bool report_if_slow(struct doctor *doctor, const struct place *place)
{
    const struct string_list *names =
        place->entry ? names_in(doctor, folder_of(doctor, place)) : NULL;
    bool huge = names && names->count >= HUGE_FOLDER && place->misses;
    if (!huge && (place->slow_misses < MANY_SLOW_MISSES || place->slow_misses * 2 < place->misses ||
                  place->miss_ns < SLOW_IN_ALL_NS))
        return false;
    struct finding *finding = report(doctor, place, SEVERITY_NOTE);
    finding->cost_ns = place->miss_ns;
    finding->message =
        SAY(doctor, "The %s %s took %s, and supplied %s.", place->entry ? "path entry" : "finder",
            place->entry ? folder_of(doctor, place) : place->first->name, misses_of(doctor, place),
            words_count(doctor->arena, (int64_t)place->finds, "module"));
    cite_file(
        doctor, finding, NULL, 0,
        huge
            ? SAY(doctor,
                  "It holds %s. Python lists them at every start, and whenever the folder changes.",
                  words_count(doctor->arena, (int64_t)names->count, "file"))
            : SAY(doctor, "%zu of those searches took %s or more.", place->slow_misses,
                  words_time(doctor->arena, SLOW_MISS_NS)));
    finding->fix = huge ? "Move the data files into a subfolder, or take the folder off sys.path."
                   : place->entry
                       ? "Take it off sys.path, move it to the end, or copy it to a faster disk."
                       : "Have it return None at once for names that are not its own, or put it "
                         "at the end of sys.meta_path.";
    return true;
}

/* Python's own entries and the script's folder are there whatever the user does. */
static bool is_idle(struct doctor *doctor, const struct place *place)
{
    if (!place->entry || !*place->entry || place->finds || !place->misses ||
        text_after(place->entry, "__editable__"))
        return false;
    const struct process *process = process_of(place->first);
    const char *folder = folder_of(doctor, place), *script = main_file(doctor, place->first);
    return owner_of(process, NULL, SAY(doctor, "%s/", folder)) == OWNER_USER &&
           !(text_after(basename(folder), "python3") && strcmp(name_tail(folder), "zip") == 0) &&
           strcmp(folder, script ? path_folder(doctor->arena, script) : "") != 0 &&
           strcmp(folder, absolute_at(doctor, place->first, ".")) != 0;
}

static int by_cost(const void *left, const void *right)
{
    const struct place *a = *(struct place *const *)left, *b = *(struct place *const *)right;
    return a->miss_ns != b->miss_ns ? (a->miss_ns < b->miss_ns ? 1 : -1)
                                    : strcmp(a->entry, b->entry);
}

static void report_idle(struct doctor *doctor, struct places idle)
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
    finding->message = SAY(doctor, "%s on sys.path supplied no module, and cost %s in %s.",
                           words_count(doctor->arena, (int64_t)idle.count, "folder"),
                           words_time(doctor->arena, cost_ns),
                           words_count(doctor->arena, (int64_t)misses, "failed search"));
    qsort(idle.items, idle.count, sizeof *idle.items, by_cost);
    for (size_t i = 0; i < idle.count && i < MOST_CITED; i++) {
        const char *folder = folder_of(doctor, idle.items[i]);
        cite_file(doctor, finding, folder, 0, misses_of(doctor, idle.items[i]));
    }
    if (idle.count > MOST_CITED)
        cite_file(doctor, finding, NULL, 0,
                  SAY(doctor, "... and %zu more", idle.count - MOST_CITED));
    finding->fix =
        "Take them out of PYTHONPATH, or out of the .pth file or code that adds them. If other "
        "runs need them, add them at the end of sys.path.";
}

void check_searches(struct doctor *doctor)
{
    struct places places = places_searched(doctor), idle = {0};
    for (size_t i = 0; i < places.count; i++)
        if (!report_if_slow(doctor, places.items[i]) && is_idle(doctor, places.items[i]))
            APPEND(idle.items, idle.count, places.items[i]);
    if (idle.count)
        report_idle(doctor, idle);
    free(idle.items);
    free(places.items);
}
