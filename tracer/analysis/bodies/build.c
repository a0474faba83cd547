/* Adds the runs of each body up into its statements, and those into callees. */
#include "analysis/bodies/parts.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/describe.h"

enum {
    MOST_NAMED = 3,
    NEARBY_CALLS = 32
};

/* The modules that a note names. */
struct named {
    const char *names[MOST_NAMED + 1];
    size_t count;
};

static void name_module(struct named *named, const struct module *module)
{
    if (named->count < MOST_NAMED)
        named->names[named->count] = module->name;
    named->count++;
}

static const char *words_named(struct arena *arena, struct named *named)
{
    if (named->count <= MOST_NAMED)
        return words_list(arena, named->names, named->count, "and");
    named->names[MOST_NAMED] = arena_printf(arena, "%zu more", named->count - MOST_NAMED);
    return words_list(arena, named->names, MOST_NAMED + 1, "and");
}

struct recorded_call call_as_counted(const struct recorded_call *calls, size_t count, size_t index)
{
    struct recorded_call call = calls[index];
    const char *inner = strstr(call.name, ".<locals>.");
    size_t length = inner ? (size_t)(inner - call.name) : 0;
    /* Look at several nearby calls: with stacked decorators, Python calls every factory before it
     * applies the first result. */
    size_t start = index > NEARBY_CALLS ? index - NEARBY_CALLS : 0;
    for (size_t i = start; inner && i < count && i < index + NEARBY_CALLS; i++)
        if (strncmp(calls[i].name, call.name, length) == 0 && !calls[i].name[length] &&
            calls[i].line <= call.line && call.line - calls[i].line <= NEARBY_CALLS)
            return (struct recorded_call){call.line, 0, call.time_ns, calls[i].name};
    return call;
}

static struct body *body_for(struct bodies *bodies, const struct module *module, const char *file,
                             const struct span *span)
{
    struct lookup_key key = {(uintptr_t)module, (uintptr_t)file, 0};
    struct body *body = lookup_get(&bodies->by_module_and_file, key);
    if (!body) {
        body = arena_bytes(&bodies->arena, sizeof *body);
        *body = (struct body){module, file, words_path(span->track->process, file), span,
                              .complete = true};
        lookup_put(&bodies->by_module_and_file, key, body);
        ARENA_APPEND(&bodies->arena, bodies->items, bodies->count, body);
    }
    return body;
}

/* Gives whether the run was split to its end. */
static bool add_run(struct bodies *bodies, const struct profile *profile, const struct span *span,
                    struct arena *scratch)
{
    const struct module *module = profile_module_of(profile, span->module);
    struct recorded_body run = recorded_body_read(scratch, span);
    if (!run.file)
        return false;
    struct body *body = body_for(bodies, module, run.file, span);
    body->complete &= run.complete;
    for (size_t i = 0; i < run.part_count; i++) {
        APPEND(body->parts, body->part_count, run.parts[i]);
        bodies->unsplit_ns[module->index] -= run.parts[i].time_ns;
    }
    body->part_count = recorded_parts_join(body->parts, body->part_count);
    for (size_t i = 0; i < run.call_count; i++)
        APPEND(body->calls, body->call_count, call_as_counted(run.calls, run.call_count, i));
    return run.complete;
}

static void add_runs(struct bodies *bodies, const struct profile *profile, struct notes *notes)
{
    size_t count;
    struct arena scratch = {0};
    bool *is_short = memory_array(profile->module_count, sizeof *is_short);
    const struct span **steps = profile_counted_spans(profile, CATEGORY_LOADER, &count);
    for (size_t i = 0; i < count; i++) {
        if (!span_is_body(steps[i]))
            continue;
        const struct module *module = profile_module_of(profile, steps[i]->module);
        /* A child that was forked during an import may exit without finishing that module's body,
         * as multiprocessing's workers do. Nothing is missing then. */
        is_short[module->index] |= !add_run(bodies, profile, steps[i], &scratch) &&
                                   !(steps[i]->inherited && steps[i]->unfinished);
        arena_reset(&scratch);
    }
    struct named named = {0};
    int64_t missing_ns = 0;
    for (size_t i = 0; i < profile->module_count; i++) {
        if (is_short[i]) {
            name_module(&named, profile->modules[i]);
            missing_ns += bodies->unsplit_ns[i];
        }
    }
    bodies->short_count = named.count;
    if (named.count)
        notes_add(notes, "Lines and callees are missing for %s in the %s of %s.",
                  words_time(&scratch, missing_ns), named.count > 1 ? "bodies" : "body",
                  words_named(&scratch, &named));
    arena_free(&scratch);
    free(is_short);
    free(steps);
}

void body_line_add_call(struct arena *arena, struct body_line *line, struct line_call call)
{
    size_t at = 0;
    while (at < line->call_count && line->calls[at].callee != call.callee)
        at++;
    if (at == line->call_count)
        ARENA_APPEND(arena, line->calls, line->call_count, (struct line_call){call.callee, 0, 0});
    call.self_ns += line->calls[at].self_ns;
    call.count += line->calls[at].count;
    for (; at && line->calls[at - 1].self_ns < call.self_ns; at--)
        line->calls[at] = line->calls[at - 1];
    line->calls[at] = call;
}

static struct callee *callee_for(struct bodies *bodies, const char *name)
{
    name = strings_intern(&bodies->names, name, strlen(name));
    struct callee *callee = lookup_get(&bodies->callees_by_name, lookup_key_of(name));
    if (!callee) {
        callee = arena_array(&bodies->arena, 1, sizeof *callee);
        callee->name = name;
        lookup_put(&bodies->callees_by_name, lookup_key_of(name), callee);
        ARENA_APPEND(&bodies->arena, bodies->callees, bodies->callee_count, callee);
    }
    return callee;
}

static void add_calls(struct bodies *bodies, struct body *body)
{
    for (size_t i = 0; i < body->call_count; i++) {
        const struct recorded_call *call = &body->calls[i];
        struct part_identity *part = body_part_at(body, call->line);
        if (!part)
            continue;
        struct callee *callee = callee_for(bodies, call->name);
        callee->self_ns += call->time_ns;
        callee->count += call->count;
        callee->module_count += callee->latest_module != body->module;
        callee->latest_module = body->module;
        /* Keep the largest hash, which does not depend on the order or the number of the calls. */
        uint32_t hash = hash_of_text(call->name, strlen(call->name));
        part->calls_hash = hash > part->calls_hash ? hash : part->calls_hash;
        body_line_add_call(&bodies->arena, part->line,
                           (struct line_call){callee, call->time_ns, call->count});
    }
    free(body->calls);
    body->calls = NULL;
}

int body_lines_by_time(const struct body_line *a, const struct body_line *b)
{
    return a->self_ns != b->self_ns ? ORDER(b->self_ns, a->self_ns)
           : a->body != b->body     ? strcmp(a->body->file, b->body->file)
                                    : ORDER(a->line, b->line);
}

int callees_by_time(const struct callee *a, const struct callee *b)
{
    return a->self_ns != b->self_ns ? ORDER(b->self_ns, a->self_ns) : strcmp(a->name, b->name);
}

static int by_line_time(const void *left, const void *right)
{
    return body_lines_by_time(*(struct body_line *const *)left, *(struct body_line *const *)right);
}

static int by_callee_time(const void *left, const void *right)
{
    return callees_by_time(*(struct callee *const *)left, *(struct callee *const *)right);
}

static void note_fast_loop(struct bodies *bodies, const struct profile *profile,
                           struct notes *notes)
{
    for (size_t i = 0; i < bodies->line_count; i++) {
        const struct body_line *line = bodies->lines[i];
        if (line->fast_loop && time_is_notable(profile, line->self_ns)) {
            notes_add(notes,
                      "Callees have only the first calls of a fast loop, such as that at %s. The "
                      "statement has all of its time.",
                      body_line_place(&bodies->arena, line));
            return;
        }
    }
}

void bodies_build(struct bodies *bodies, const struct profile *profile, text_reader *read,
                  struct notes *notes)
{
    for (size_t i = 0; i < profile->process_count; i++)
        bodies->recorded |= arg_flag(profile->processes[i]->header, KEY_LINES);
    if (!bodies->recorded)
        return;
    struct arena *arena = &bodies->arena;
    bodies->unsplit_ns = arena_array(arena, profile->module_count, sizeof *bodies->unsplit_ns);
    for (size_t i = 0; i < profile->module_count; i++)
        bodies->unsplit_ns[i] = profile->modules[i]->phase_ns[PHASE_BODY];
    add_runs(bodies, profile, notes);

    struct named by_state[SOURCE_STATE_COUNT] = {0};
    for (size_t i = 0; i < bodies->count; i++) {
        struct body *body = bodies->items[i];
        name_module(&by_state[body_group_parts(arena, body, read)], body->module);
        add_calls(bodies, body);
        for (size_t j = 0; j < body->line_count; j++)
            ARENA_APPEND(arena, bodies->lines, bodies->line_count, body->lines[j]);
    }
    SORT(bodies->lines, bodies->line_count, by_line_time);
    SORT(bodies->callees, bodies->callee_count, by_callee_time);

    for (enum source_state state = SOURCE_ABSENT; state < SOURCE_STATE_COUNT; state++)
        if (by_state[state].count)
            notes_add(notes,
                      "The source of %s %s, so lines there have no text, and a block may be "
                      "several.",
                      words_named(arena, &by_state[state]),
                      state == SOURCE_ABSENT ? "cannot be read" : "has changed since the trace");
    note_fast_loop(bodies, profile, notes);
}

void bodies_free(struct bodies *bodies)
{
    for (size_t i = 0; i < bodies->count; i++)
        free(bodies->items[i]->parts);
    lookup_free(&bodies->by_module_and_file);
    lookup_free(&bodies->callees_by_name);
    strings_free(&bodies->names);
    arena_free(&bodies->arena);
}

const char *body_line_main_callee(const struct body_line *line)
{
    return line->call_count && line->calls->self_ns > line->self_ns / 2 ? line->calls->callee->name
                                                                        : NULL;
}

const char *body_line_place(struct arena *arena, const struct body_line *line)
{
    return arena_printf(arena, "%s:%" PRId64, line->body->short_file, line->line);
}
