#include "ebpf/spans/handlers.h"

#include <stdio.h>
#include <string.h>

enum {
    /* Room for a package's name and a module's, even if every character has to be escaped. */
    NAME_BYTES = 16 * PIECE_MOST_BYTES
};

struct error_details failure_of(const struct event *event)
{
    return (struct error_details){event->fields[FIELD_ERROR], event->fields[FIELD_MESSAGE],
                                  event->fields[FIELD_ERROR_NAME]};
}

/* NULL if it has no dot. */
static const char *parent_of(struct strings *strings, const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? strings_intern(strings, name, (size_t)(dot - name)) : NULL;
}

static struct resolution find_package(struct strings *strings, const struct event *event)
{
    struct resolution resolution = {event->fields[FIELD_PACKAGE], SOURCE_PACKAGE,
                                    event_has(event, FLAG_BAD_PACKAGE)};
    if (!resolution.package)
        return (struct resolution){.is_bad = resolution.is_bad};
    if (event_has(event, FLAG_DUNDER_NAME | FLAG_DUNDER_SPEC)) {
        resolution.source = event_has(event, FLAG_DUNDER_NAME) ? SOURCE_NAME : SOURCE_SPEC;
        if (!event_has(event, FLAG_PACKAGE))
            resolution.package = parent_of(strings, resolution.package) ?: "";
    }
    return resolution;
}

/* Later records are matched to the import by its absolute name. */
static void name_relative(struct strings *strings, struct open_span *span,
                          const struct event *event)
{
    span->import.resolution = find_package(strings, event);
    const char *base = span->import.resolution.package;
    for (int level = span->import.level; level > 1 && base; level--)
        base = parent_of(strings, base);
    char text[NAME_BYTES];
    *text = '\0';
    if (base && *base)
        snprintf(text, sizeof text, "%s%s%s", base, *span->name ? "." : "", span->name);
    span->name = intern_string(strings, text);
}

static struct open_span span_at_site(const char *name, const struct event *event)
{
    const struct record *record = event->record;
    struct site site = {event->fields[FIELD_IMPORTER], event->fields[FIELD_FILE],
                        event->fields[FIELD_FUNCTION], event->line, record->via};
    return (struct open_span){.category = CATEGORY_IMPORT,
                              .name = name ? name : "",
                              .start_ns = record->time_ns,
                              .interpreter = record->interpreter,
                              .import = {.site = site,
                                         .site_frame = record->site_frame,
                                         .site_instruction = record->number}};
}

/* `import a.b` binds a, which the import function gets by calling itself. */
static bool fetches_head(const struct open_span *outer, const struct event *event)
{
    const char *name = event->fields[FIELD_NAME];
    return outer && outer->category == CATEGORY_IMPORT && outer->frame == event->record->frame &&
           !outer->import.inferred && name && strncmp(outer->name, name, strlen(name)) == 0 &&
           outer->name[strlen(name)] == '.';
}

/* An extension that imports while it initialises has no frame, and is itself the importer. */
static void attribute_to_extension(const struct open_track *track, struct open_span *span)
{
    const struct open_span *step = track_top(track);
    if (span->import.site.via != VIA_C || !step || step->category != CATEGORY_LOADER ||
        step->frame != span->frame || !step->runs_native_code)
        return;
    const struct open_span *module = track_innermost(track, CATEGORY_MODULE);
    span->import.site =
        (struct site){.importer = module->name, .file = module->module.origin, .via = VIA_C};
}

void import_start(struct timeline *timeline, struct open_track *track, const struct event *event)
{
    const struct record *record = event->record;
    if (fetches_head(track_top(track), event)) {
        track_top(track)->import.cost_ns += record->cost_ns;
        return;
    }
    struct open_span span = span_at_site(event->fields[FIELD_NAME], event);
    span.stack_pointer = record->stack_pointer;
    span.frame = record->frame;
    span.import.cost_ns = record->cost_ns;
    span.import.level = (int)record->value;
    span.import.written = event->fields[FIELD_NAME];
    if (span.import.written && span.import.level > 0)
        name_relative(&timeline->strings, &span, event);
    for (size_t i = 0; i < event->fromlist_count; i++)
        APPEND(span.import.fromlist, span.import.fromlist_count, event->fromlist[i]);
    timeline->incomplete_fromlists += event_has(event, FLAG_INCOMPLETE);
    attribute_to_extension(track, &span);
    track_push(track, span);
}

static bool is_loading(const struct open_track *track, const char *module)
{
    for (size_t i = 0; i < track->depth; i++)
        if (track->spans[i].category == CATEGORY_MODULE && track->spans[i].name == module)
            return track->spans[i].search && track->spans[i].found;
    return false;
}

static void find_submodules(struct timeline *timeline, const struct open_track *track,
                            struct open_span *span)
{
    struct import_details *import = &span->import;
    for (size_t i = 0; i < import->fromlist_count; i++) {
        char text[NAME_BYTES];
        snprintf(text, sizeof text, "%s.%s", span->name, import->fromlist[i]);
        const char *name = strings_find(&timeline->strings, text, strlen(text));
        if (name && (lookup_get(&timeline->loaded, lookup_key_of(name)) || is_loading(track, name)))
            APPEND(import->submodules, import->submodule_count, import->fromlist[i]);
    }
}

void import_return(struct timeline *timeline, struct open_track *track, const struct event *event)
{
    struct open_span *span = track_top(track);
    span->import.has_returned = true;
    span->import.cost_ns += event->record->cost_ns;
    span->failure = failure_of(event);
    if (event_has(event, FLAG_FAILED)) {
        span->result = RESULT_FAILED;
    } else {
        span->result = span->import.ran_module ? RESULT_LOADED : RESULT_HIT;
        span->import.partial = is_loading(track, span->name);
        find_submodules(timeline, track, span);
    }
    track_pop(timeline, track);
}

void import_end_inferred(struct timeline *timeline, struct open_track *track,
                         const struct event *event)
{
    bool may_be_reloading =
        event && (event->record->kind == RECORD_STEP || event->record->via == VIA_C);
    const struct open_span *top;
    while ((top = track_top(track)) && top->category == CATEGORY_IMPORT && top->import.inferred &&
           !(may_be_reloading && top->import.awaits_module))
        track_pop(timeline, track);
}

static bool is_cause(const struct open_span *span, const char *asked, const struct record *record)
{
    if (!span || span->category != CATEGORY_IMPORT || span->import.site_frame != record->site_frame)
        return false;
    return !span->import.inferred ||
           (span->name == asked && !span->result && record->via != VIA_RELOAD &&
            !span->import.has_tail && span->import.site_instruction == record->number);
}

static void take_import_module_arguments(struct strings *strings, struct import_details *import,
                                         const struct event *event)
{
    const char *written = event->fields[FIELD_WRITTEN];
    import->level = (int)strspn(written, ".");
    import->written = intern_string(strings, written + import->level);
    import->resolution = find_package(strings, event);
    import->resolution.source = SOURCE_ARGUMENT;
}

void import_for_search(struct timeline *timeline, struct open_track *track,
                       const struct event *event)
{
    const char *asked = event->fields[FIELD_ASKED] ?: event->fields[FIELD_NAME];
    struct open_span *top = track_top(track);
    if (asked && event_has(event, FLAG_FROMLIST)) {
        asked = parent_of(&timeline->strings, asked);
        if (top)
            top->import.has_tail = false;
    }
    if (!is_cause(top, asked, event->record)) {
        import_end_inferred(timeline, track, NULL);
        top = track_push(track, span_at_site(asked, event));
        top->import.inferred = true;
        top->import.written = event->record->via == VIA_RELOAD ? asked : NULL;
        if (event->fields[FIELD_WRITTEN])
            take_import_module_arguments(&timeline->strings, &top->import, event);
    }
    top->import.has_tail |= event->fields[FIELD_NAME] == top->name;
}
