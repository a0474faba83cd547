#include "ebpf/spans/track.h"

struct open_span *track_top(const struct open_track *track)
{
    return track->depth ? &track->spans[track->depth - 1] : NULL;
}

struct open_span *track_innermost(const struct open_track *track, enum category category)
{
    for (size_t i = track->depth; i-- > 0;)
        if (track->spans[i].category == category)
            return &track->spans[i];
    return NULL;
}

struct open_span *track_find_search(const struct open_track *track, uint64_t search)
{
    for (size_t i = track->depth; search > WITHIN_UNKNOWN && i-- > 0;)
        if (track->spans[i].search == search)
            return &track->spans[i];
    return NULL;
}

static void begin_outermost(struct timeline *timeline, struct open_track *track, size_t count)
{
    size_t first = count;
    while (first > 0 && !track->spans[first - 1].begun)
        first--;
    for (; first < count; first++)
        open_span_begin(&track->spans[first], timeline->writer, &track->clock);
}

void track_begin_all(struct timeline *timeline, struct open_track *track)
{
    begin_outermost(timeline, track, track->depth);
}

struct open_span *track_push(struct open_track *track, struct open_span span)
{
    APPEND(track->spans, track->depth, span);
    track->latest_ns = span.start_ns;
    return track_top(track);
}

static void drop_top(struct open_track *track)
{
    open_span_free(&track->spans[--track->depth]);
}

static void write_top(struct timeline *timeline, struct open_track *track)
{
    begin_outermost(timeline, track, track->depth - 1);
    open_span_end(track_top(track), timeline->writer, &track->clock, track->latest_ns);
    drop_top(track);
}

static void conclude_module(struct timeline *timeline, struct open_track *track,
                            struct open_span *module)
{
    if (!module->result)
        module->result = module->failure.error ? RESULT_RAISED
                         : module->found       ? RESULT_LOADED
                                               : RESULT_NOT_FOUND;
    if (module->result == RESULT_LOADED)
        timeline_mark_loaded(timeline, module->name);
    if (timeline->on_module)
        timeline->on_module(timeline->context, timeline, track);

    struct open_span *import = track_innermost(track, CATEGORY_IMPORT);
    if (!import)
        return;
    import->import.ran_module |= module->result != RESULT_NOT_FOUND;
    import->import.awaits_module = false;
    bool is_harmless = module->result == RESULT_LOADED ||
                       (module->result == RESULT_NOT_FOUND && module->module.part == STEP_FROMLIST);
    if (import == module - 1 && import->import.inferred && !is_harmless) {
        import->result = RESULT_FAILED;
        import->failure = module->failure;
        if (module->result == RESULT_NOT_FOUND)
            import->failure = (struct error_details){"ModuleNotFoundError", NULL, module->name};
    }
}

/* Works out how an import ended. Returns false if it is to be left out of the trace. */
static bool conclude_import(struct timeline *timeline, struct open_track *track,
                            struct open_span *span)
{
    struct import_details *import = &span->import;
    if (!span->result && import->ran_module)
        span->result = RESULT_LOADED;
    else if (!span->result && import->inferred && !import->awaits_module)
        span->result = span->begun ? RESULT_HIT : NULL;
    timeline->unseen_returns += !import->has_returned && !import->inferred;
    if (span->result != RESULT_HIT || span->begun)
        return true;
    const struct open_span *during = track_innermost(track, CATEGORY_MODULE);
    if (!repeats_count(&timeline->repeats, span, during ? during->name : NULL))
        return true;
    timeline->repeat_cost_ns += import->cost_ns;
    return false;
}

void track_pop(struct timeline *timeline, struct open_track *track)
{
    struct open_span *span = track_top(track);
    if (span->category == CATEGORY_MODULE)
        conclude_module(timeline, track, span);
    if (span->category != CATEGORY_IMPORT || conclude_import(timeline, track, span))
        write_top(timeline, track);
    else
        drop_top(track);
}

void track_pop_to(struct timeline *timeline, struct open_track *track, size_t depth)
{
    while (track->depth > depth)
        track_pop(timeline, track);
}

void track_pop_above(struct timeline *timeline, struct open_track *track,
                     const struct open_span *span)
{
    track_pop_to(timeline, track, (size_t)(span - track->spans) + 1);
}

void track_pop_finished(struct timeline *timeline, struct open_track *track,
                        const struct record *record)
{
    size_t depth = track->depth;
    for (size_t i = track->depth; i-- > 0;) {
        const struct open_span *span = &track->spans[i];
        if (span->search && span->search == record->within)
            break;
        /* The C stack grows down, so a call made from no higher than here has returned. */
        if ((span->stack_pointer && span->stack_pointer <= record->stack_pointer) ||
            (span->search && record->within != WITHIN_UNKNOWN))
            depth = i;
    }
    /* A step that left through a tail call lasted until now. So did a module that was run directly.
     */
    if (depth < track->depth && track->spans[depth].category == CATEGORY_LOADER) {
        size_t module = depth;
        while (track->spans[module].category == CATEGORY_LOADER)
            module--;
        track->latest_ns = record->time_ns;
        depth = track->spans[module].search ? depth : module;
    }
    track_pop_to(timeline, track, depth);
}

void track_abandon(struct timeline *timeline, struct open_track *track)
{
    while (track->depth > 0)
        write_top(timeline, track);
}
