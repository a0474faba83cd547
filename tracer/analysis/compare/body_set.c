#include "analysis/compare/body_set.h"

#include <string.h>

static const char *kept(struct body_set *set, const char *text)
{
    return text ? strings_intern(&set->strings, text, strlen(text)) : NULL;
}

static void *find(const struct body_set *set, const struct lookup *lookup, const char *text)
{
    return lookup_get(lookup, lookup_key_of(strings_find(&set->strings, text, strlen(text))));
}

const struct measured_body *body_set_body(const struct body_set *set, const char *key)
{
    return find(set, &set->bodies_by_key, key);
}

const struct measured_callee *body_set_callee(const struct body_set *set, const char *name)
{
    return find(set, &set->callees_by_name, name);
}

static void add_part(struct body_set *set, struct measured_body *body,
                     const struct recorded_part *recorded, const struct part_identity *identity)
{
    struct lookup_key key = {(uintptr_t)body, (uintptr_t)recorded->first, 0};
    struct measured_part *part = lookup_get(&set->parts_by_line, key);
    if (!part) {
        part = arena_bytes(&set->arena, sizeof *part);
        *part = (struct measured_part){
            recorded->first, identity->line->line, identity->calls_hash,
            .times_ns = arena_array(&set->arena, set->run_count, sizeof *part->times_ns)};
        lookup_put(&set->parts_by_line, key, part);
        ARENA_APPEND(&set->arena, body->parts, body->part_count, part);
    }
    if (!part->source) {
        part->source = kept(set, identity->line->source);
        part->source_hash = identity->line->source_hash;
    }
    part->callee = part->callee ? part->callee : kept(set, body_line_main_callee(identity->line));
    part->times_ns[set->added] += recorded->time_ns;
}

static void add_body(struct body_set *set, const struct body *body)
{
    const char *key =
        kept(set, arena_printf(&set->arena, "%s/%s", body->module->name, basename(body->file)));
    struct measured_body *measured = find(set, &set->bodies_by_key, key);
    if (!measured) {
        measured = arena_bytes(&set->arena, sizeof *measured);
        *measured =
            (struct measured_body){key, kept(set, body->module->name), kept(set, body->file),
                                   kept(set, body->short_file), .complete = true};
        lookup_put(&set->bodies_by_key, lookup_key_of(key), measured);
        ARENA_APPEND(&set->arena, set->bodies, set->body_count, measured);
    }
    measured->complete &= body->complete;
    for (size_t i = 0; i < body->part_count; i++)
        add_part(set, measured, &body->parts[i], &body->identities[i]);
}

static void add_callee(struct body_set *set, const struct callee *callee)
{
    struct measured_callee *measured = find(set, &set->callees_by_name, callee->name);
    if (!measured) {
        measured = arena_bytes(&set->arena, sizeof *measured);
        *measured = (struct measured_callee){
            kept(set, callee->name), arena_array(&set->arena, set->run_count, sizeof(int64_t))};
        lookup_put(&set->callees_by_name, lookup_key_of(measured->name), measured);
        ARENA_APPEND(&set->arena, set->callees, set->callee_count, measured);
    }
    measured->times_ns[set->added] = callee->self_ns;
}

static int by_line(const void *left, const void *right)
{
    return ORDER((*(struct measured_part *const *)left)->first,
                 (*(struct measured_part *const *)right)->first);
}

void body_set_add(struct body_set *set, const struct bodies *bodies)
{
    set->recorded_runs += bodies->recorded;
    set->has_gaps |= bodies->short_count > 0;
    for (size_t i = 0; i < bodies->count; i++)
        add_body(set, bodies->items[i]);
    for (size_t i = 0; i < bodies->callee_count; i++)
        add_callee(set, bodies->callees[i]);
    if (++set->added == set->run_count)
        for (size_t i = 0; i < set->body_count; i++)
            SORT(set->bodies[i]->parts, set->bodies[i]->part_count, by_line);
}

void body_set_free(struct body_set *set)
{
    lookup_free(&set->bodies_by_key);
    lookup_free(&set->parts_by_line);
    lookup_free(&set->callees_by_name);
    strings_free(&set->strings);
    arena_free(&set->arena);
}
