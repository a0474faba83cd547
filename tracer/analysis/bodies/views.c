/* The lines of one module, or of one load of it. */
#include "analysis/bodies/parts.h"

#include <string.h>

static int by_line_time(const void *left, const void *right)
{
    return body_lines_by_time(left, right);
}

static int by_callee_time(const void *left, const void *right)
{
    return callees_by_time(left, right);
}

static void add_callee(struct arena *arena, struct body_view *view, const struct line_call *call)
{
    size_t at = 0;
    while (at < view->callee_count && view->callees[at].name != call->callee->name)
        at++;
    if (at == view->callee_count)
        ARENA_APPEND(arena, view->callees, view->callee_count,
                     (struct callee){.name = call->callee->name, .module_count = 1});
    view->callees[at].self_ns += call->self_ns;
    view->callees[at].count += call->count;
}

struct body_view bodies_of_module(struct arena *arena, const struct bodies *bodies,
                                  const struct module *module)
{
    struct body_view view = {0};
    for (size_t i = 0; i < bodies->line_count; i++) {
        const struct body_line *line = bodies->lines[i];
        if (line->body->module != module)
            continue;
        ARENA_APPEND(arena, view.lines, view.line_count, *line);
        for (size_t j = 0; j < line->call_count; j++)
            add_callee(arena, &view, &line->calls[j]);
    }
    SORT(view.callees, view.callee_count, by_callee_time);
    return view;
}

static void add_run(struct arena *arena, struct body_view *view, const struct bodies *bodies,
                    const struct body *body, const struct recorded_body *run)
{
    const struct body_line *latest = NULL;
    size_t next_call = 0;
    for (size_t index = 0; index < run->part_count; index++) {
        const struct recorded_part *part = &run->parts[index];
        const struct body_line *whole = body_part_at(body, part->first)->line;
        if (!latest || whole != latest)
            ARENA_APPEND(arena, view->lines, view->line_count,
                         (struct body_line){body, whole->line, whole->last_line, whole->source,
                                            .fast_loop = whole->fast_loop});
        latest = whole;
        struct body_line *line = &view->lines[view->line_count - 1];
        int64_t left_ns = part->time_ns;
        line->self_ns += part->time_ns;
        for (; next_call < run->call_count && run->calls[next_call].line <= part->last;
             next_call++) {
            struct recorded_call call = call_as_counted(run->calls, run->call_count, next_call);
            const char *name = strings_find(&bodies->names, call.name, strlen(call.name));
            struct callee *callee = lookup_get(&bodies->callees_by_name, lookup_key_of(name));
            int64_t time_ns = call.time_ns < left_ns ? call.time_ns : left_ns;
            left_ns -= time_ns;
            if (callee)
                body_line_add_call(arena, line, (struct line_call){callee, time_ns, call.count});
        }
    }
}

struct body_view bodies_of_load(struct arena *arena, const struct bodies *bodies,
                                const struct profile *profile, const struct span *load)
{
    struct body_view view = {0};
    for (const struct span *span = bodies->recorded ? load->first_child : NULL; span;
         span = span_next_within(load, span, span->category != CATEGORY_MODULE)) {
        if (!span_is_body(span) || span->module != load)
            continue;
        struct recorded_body run = recorded_body_read(arena, span);
        struct lookup_key key = {(uintptr_t)profile_module_of(profile, load), (uintptr_t)run.file,
                                 0};
        const struct body *body = lookup_get(&bodies->by_module_and_file, key);
        if (body)
            add_run(arena, &view, bodies, body, &run);
    }
    SORT(view.lines, view.line_count, by_line_time);
    return view;
}
