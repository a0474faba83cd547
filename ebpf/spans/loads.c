
#include <string.h>

#include "ebpf/spans/handlers.h"

static const char *part_by_name(const char *module)
{
    return strchr(module, '.') ? STEP_TAIL : STEP_HEAD;
}

static struct module_details spec_of(const struct event *event, const char *part)
{
    return (struct module_details){.part = part,
                                   .origin = event->fields[FIELD_PATH],
                                   .loader = event->fields[FIELD_TYPE],
                                   .package = event_has(event, FLAG_PACKAGE)};
}

/* Finders */

static void start_load(struct timeline *timeline, struct open_track *track,
                       const struct event *event)
{
    import_for_search(timeline, track, event);
    struct open_span module = {.category = CATEGORY_MODULE,
                               .name = event->fields[FIELD_NAME] ?: "",
                               .start_ns = event->record->time_ns,
                               .search = event->record->search,
                               .interpreter = event->record->interpreter};
    module.module.part =
        event_has(event, FLAG_FROMLIST) ? STEP_FROMLIST : part_by_name(module.name);
    track_push(track, module);
}

void finder_start(struct timeline *timeline, struct open_track *track, const struct event *event)
{
    const struct record *record = event->record;
    struct open_span finder = {.category = CATEGORY_FINDER,
                               .name = event->fields[FIELD_TYPE] ?: "",
                               .start_ns = record->time_ns,
                               .module_name = event->fields[FIELD_NAME]};
    bool is_first = event_has(event, FLAG_FIRST), is_loading = event_has(event, FLAG_LOADING);
    const struct open_span *load = is_loading ? track_find_search(track, record->search) : NULL;
    if (load && load->module.is_unanswered && load->name == finder.module_name)
        is_first = false;
    if (is_first) {
        track_pop_finished(timeline, track, record);
        if (is_loading)
            start_load(timeline, track, event);
        else if (record->via == VIA_RELOAD)
            import_for_search(timeline, track, event);
        else
            import_end_inferred(timeline, track, NULL);
    } else if (load) {
        track_pop_above(timeline, track, load);
    }
    if (!is_loading || (!is_first && !load))
        finder.search = record->search;
    track_push(track, finder);
}

void finder_end(struct timeline *timeline, struct open_track *track, const struct event *event)
{
    struct open_span *search = track_find_search(track, event->record->search);
    struct open_span *finder = search && search->category == CATEGORY_MODULE ? search + 1 : search;
    if (!finder || finder > track_top(track) || finder->category != CATEGORY_FINDER)
        return;
    track_pop_above(timeline, track, finder);
    bool found = finder->found = event_has(event, FLAG_SUCCEEDED);
    finder->failure = failure_of(event);
    track->latest_ns = event->record->time_ns;
    track_pop(timeline, track);

    struct open_span *owner = track_top(track);
    if (search != finder) {
        search->module = spec_of(event, search->module.part);
        search->module.is_unanswered = event_has(event, FLAG_FIRST);
        search->found = found;
        search->failure = failure_of(event);
    } else if (owner && owner->import.site.via == VIA_RELOAD) {
        owner->import.awaits_module = found;
    }
}

/* Loader steps */

static struct open_span *push_step(struct open_track *track, const char *step,
                                   const struct record *record)
{
    struct open_span *module = track_innermost(track, CATEGORY_MODULE);
    struct open_span span = {
        .category = CATEGORY_LOADER, .name = step, .start_ns = record->time_ns};
    if (step == LOADER_CREATE_MODULE || step == LOADER_EXEC_MODULE || step == LOADER_LOAD_MODULE) {
        span.module_name = module->name;
        span.module.loader = module->module.loader;
    }
    if (step == LOADER_EXTENSION || step == LOADER_COMPILE || step == LOADER_BODY) {
        /* A probe watches for the return of these. */
        span.stack_pointer = record->stack_pointer;
        span.frame = record->frame;
        span.runs_native_code = record->value == POINT_CREATE || record->value == POINT_INITIALISE;
    }
    module->module.began_unmarshal |= step == LOADER_UNMARSHAL;
    module->module.began_body |= step == LOADER_BODY;
    return track_push(track, span);
}

/* The loader's own methods are Python code, so their spans run from their first step to their last.
 * A read and an unmarshal each last until the next step: a probe on a return costs too much. */
static void start_loader_step(struct timeline *timeline, struct open_track *track,
                              struct open_span *module, const struct event *event)
{
    const struct record *record = event->record;
    enum point point = (enum point)record->value;
    bool in_call = module < track_top(track) && module[1].category == CATEGORY_LOADER;
    if (in_call)
        track->latest_ns = record->time_ns;
    in_call = in_call && module[1].name != LOADER_CREATE_MODULE && point != POINT_CREATE;
    track_pop_above(timeline, track, in_call ? module + 1 : module);
    if (point == POINT_CREATE) {
        push_step(track, LOADER_CREATE_MODULE, record);
        push_step(track, LOADER_EXTENSION, record);
        return;
    }
    bool is_legacy = point == POINT_BODY && !event_has(event, FLAG_EXEC_MODULE);
    if (!in_call)
        push_step(track, is_legacy ? LOADER_LOAD_MODULE : LOADER_EXEC_MODULE, record);
    if (point == POINT_READ)
        push_step(track, LOADER_READ, record)->path = event->fields[FIELD_PATH];
    else if (point == POINT_UNMARSHAL)
        push_step(track, LOADER_UNMARSHAL, record);
    else
        push_step(track, point == POINT_COMPILE ? LOADER_COMPILE : LOADER_BODY, record);
}

/* A run that no search led to: a reload, a direct call of a loader, or a LazyLoader that wakes. */
static struct open_span *start_direct_run(struct open_track *track, const struct event *event)
{
    struct open_span module = {.category = CATEGORY_MODULE,
                               .name = event->fields[FIELD_NAME] ?: "",
                               .start_ns = event->record->time_ns,
                               .found = true,
                               .module = spec_of(event, NULL),
                               .interpreter = event->record->interpreter};
    const struct open_span *top = track_top(track);
    if (top && top->import.awaits_module && top->name == module.name)
        module.module.part = part_by_name(module.name);
    return track_push(track, module);
}

static bool takes_steps(const struct open_track *track, const struct open_span *module)
{
    if (!module || module->category != CATEGORY_MODULE || !module->found ||
        module->module.began_body)
        return false;
    for (const struct open_span *span = module + 1; span <= track_top(track); span++)
        if (span->stack_pointer)
            return false;
    return true;
}

bool step_is_duplicate(const struct open_track *track, const struct event *event)
{
    const struct open_span *top = track_top(track);
    return event->record->value == POINT_INITIALISE && top && top->runs_native_code &&
           top->name == LOADER_BODY && top->frame == event->record->frame &&
           track_innermost(track, CATEGORY_MODULE)->name == event->fields[FIELD_NAME];
}

void step_start(struct timeline *timeline, struct open_track *track, const struct event *event)
{
    struct open_span *module = track_find_search(track, event->record->within);
    if (takes_steps(track, module))
        start_loader_step(timeline, track, module, event);
    else if (event->record->value == POINT_BODY || event->fields[FIELD_NAME])
        start_loader_step(timeline, track, start_direct_run(track, event), event);
}

void step_return(struct timeline *timeline, struct open_track *track, const struct event *event)
{
    struct open_span *module = track_innermost(track, CATEGORY_MODULE), *step = track_top(track);
    for (struct open_span *span = module; span <= step; span++)
        span->failure = failure_of(event);
    bool call_goes_on = step->name == LOADER_COMPILE && !event_has(event, FLAG_FAILED);
    track_pop_above(timeline, track, call_goes_on ? step - 1 : module);
    if (!module->search)
        track_pop(timeline, track);
}

void step_end_unwatched(struct timeline *timeline, struct open_track *track)
{
    if (track->depth == 3 && track_top(track)->runs_native_code && !track->spans->search)
        track_pop_to(timeline, track, 0);
}

bool module_has_run(const struct open_track *track, const struct open_span *span)
{
    return span && span == track_top(track) && span->category == CATEGORY_MODULE &&
           span->module.began_body;
}

void load_end(struct timeline *timeline, struct open_track *track, const struct event *event)
{
    for (size_t i = 0; i < track->depth; i++) {
        struct open_span *module = &track->spans[i];
        if (module->category != CATEGORY_MODULE || !module->search ||
            module->name != event->fields[FIELD_NAME])
            continue;
        /* A load ends when its lock is freed. After a failure, a traceback can keep the lock alive
         * for long, so that time is not used. */
        if (module->found && !module->failure.error)
            track->latest_ns = event->record->time_ns;
        if (module->found && event_has(event, FLAG_FAILED))
            module->result = RESULT_RAISED;
        track_pop_to(timeline, track, i);
        return;
    }
}
