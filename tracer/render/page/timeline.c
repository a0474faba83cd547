/* Spans are most of a page, so each is a row of numbers, and a key with its value, a fact, is
 * written once however many spans share it. */
#include <stdlib.h>
#include <string.h>

#include "analysis/describe.h"
#include "render/json/parts.h"
#include "render/page/parts.h"

struct fact {
    const char *key;
    struct arg arg;
    int64_t index;
};

struct timeline {
    struct page *page;
    int64_t shortest_ns; /* an unwanted span below this is left out */
    size_t left_out;
    struct fact **facts;
    size_t fact_count;
    struct lookup facts_by_value;
    struct strings texts;
    struct arena scratch;
};

void page_want(struct page *page, const struct span *span)
{
    for (; span && !page->wanted[span->index]; span = span->parent)
        page->wanted[span->index] = true;
}

static void want_effects_and_marks(struct page *page)
{
    const struct profile *profile = &page->analysis->profile;
    for (size_t i = 0; i < profile->process_count; i++) {
        for (size_t j = 0; j < profile->processes[i]->span_count; j++) {
            const struct span *span = profile->processes[i]->spans[j];
            if (span->category == CATEGORY_EFFECT || span->category == CATEGORY_MARK)
                page_want(page, span);
        }
    }
}

static bool is_kept(const struct timeline *timeline, const struct span *span)
{
    return timeline->page->wanted[span->index] || span_elapsed(span) >= timeline->shortest_ns;
}

static uintptr_t identity_of(const struct arg *arg)
{
    uint64_t bits;
    switch (arg->type) {
    case ARG_NUMBER:
        memcpy(&bits, &arg->number, sizeof bits);
        return (uintptr_t)(bits ^ bits >> 32);
    case ARG_FLAG:
        return arg->flag;
    case ARG_TEXT:
        return (uintptr_t)arg->text;
    default:
        return (uintptr_t)arg->list;
    }
}

static void refer_to_fact(struct timeline *timeline, const char *key, struct arg arg)
{
    struct lookup_key identity = {(uintptr_t)key, arg.type, identity_of(&arg)};
    struct fact *fact = lookup_get(&timeline->facts_by_value, identity);
    if (!fact) {
        fact = arena_bytes(&timeline->page->arena, sizeof *fact);
        *fact = (struct fact){key, arg, (int64_t)timeline->fact_count};
        lookup_put(&timeline->facts_by_value, identity, fact);
        APPEND(timeline->facts, timeline->fact_count, fact);
    }
    json_integer(&timeline->page->json, NULL, fact->index);
}

static void refer_to_text(struct timeline *timeline, const char *key, const char *text)
{
    if (text)
        refer_to_fact(timeline, key,
                      (struct arg){.type = ARG_TEXT,
                                   .text = strings_intern(&timeline->texts, text, strlen(text))});
}

static const char *label_of(struct arena *arena, const struct span *span)
{
    if (span->category == CATEGORY_IMPORT || span->category == CATEGORY_LAZY)
        return words_import(arena, span);
    return span->category == CATEGORY_EFFECT ? words_effect(arena, span) : NULL;
}

/* What the analysis says of the span, beside what was recorded. */
static void refer_to_answers(struct timeline *timeline, const struct span *span)
{
    struct arena *arena = &timeline->scratch;
    const char *site = words_site(arena, span);
    refer_to_text(timeline, site ? "@site" : "@place", site ? site : place_of_span(arena, span));
    struct span_row row = timeline->page->answer->spans[span->index];
    if (span->unfinished || row.failed)
        refer_to_text(timeline, "@outcome", span->unfinished ? "unfinished" : "failed");
    refer_to_text(timeline, "@problem", words_problem(arena, span));
    if (span->category == CATEGORY_RESOLVE)
        refer_to_text(timeline, "@attempts", words_attempts(arena, span->parent));
    if (row.late)
        refer_to_text(timeline, "@late", "late");
    if (row.imports || row.runs_code)
        refer_to_text(timeline, "@link",
                      !row.runs_code ? "import"
                      : row.imports  ? "both"
                                     : "module");
    if (span->category == CATEGORY_FINDER) {
        refer_to_text(timeline, "@answer", words_finder_outcome(span));
        refer_to_text(timeline, "@entry", words_finder_entry(span));
    }
}

static void write_span(struct timeline *timeline, const struct span *span, int64_t outer_start_ns)
{
    struct json *json = &timeline->page->json;
    arena_reset(&timeline->scratch);
    json_array(json, NULL);
    json_integer(json, NULL, span->index);
    json_integer(json, NULL, span->parent ? span->index - span->parent->index : 0);
    json_integer(json, NULL, span->category);
    json_integer(json, NULL, timeline->page->answer->spans[span->index].phase);
    json_integer(json, NULL, span->start_ns - outer_start_ns);
    json_integer(json, NULL, span_elapsed(span));
    json_integer(json, NULL, span_elapsed(span) - span_duration(span));
    refer_to_text(timeline, "@name", span->name);
    refer_to_text(timeline, "@label", label_of(&timeline->scratch, span));
    refer_to_answers(timeline, span);
    for (size_t i = 0; i < args_count(span->args); i++) {
        struct arg arg = args_at(span->args, i);
        refer_to_fact(timeline, key_names[arg.key], arg);
    }
    json_end(json);
}

static void write_track(struct timeline *timeline, const struct track *track)
{
    struct page *page = timeline->page;
    int64_t origin_ns = page->analysis->profile.processes[0]->start_ns;
    json_object(&page->json, NULL);
    json_string(&page->json, "name", words_track(&page->arena, track));
    json_array(&page->json, "spans");
    for (const struct span *root = track->first_span; root; root = root->next_sibling) {
        for (const struct span *span = root; span; span = span_next_within(root, span, true)) {
            if (is_kept(timeline, span))
                write_span(timeline, span, span->parent ? span->parent->start_ns : origin_ns);
            else
                timeline->left_out++;
        }
    }
    json_end(&page->json);
    json_end(&page->json);
}

static void write_process(struct timeline *timeline, const struct process *process)
{
    struct json *json = &timeline->page->json;
    json_object(json, NULL);
    const struct analysis *analysis = timeline->page->analysis;
    int64_t late_from_ns = analysis->fleet.members[process->index].late_from_ns;
    json_microseconds(json, "start", process->start_ns - analysis->profile.processes[0]->start_ns);
    if (late_from_ns != NEVER_LATE)
        json_microseconds(json, "lateAfter",
                          late_from_ns > process->start_ns ? late_from_ns - process->start_ns : 0);
    json_array(json, "tracks");
    for (size_t i = 0; i < process->track_count; i++)
        if (process->tracks[i]->first_span)
            write_track(timeline, process->tracks[i]);
    json_end(json);
    json_end(json);
}

static void write_load_cost(struct json *json, const struct load_row *load)
{
    json_object(json, NULL);
    json_microseconds(json, "self_us", load->self_ns);
    json_microseconds(json, "total_us", span_duration(load->span));
    json_integer(json, "memory_kb", load->memory_kb);
    json_phases(json, load->phases.ns);
    json_end(json);
}

static void write_kept(const struct timeline *timeline, struct span_list spans)
{
    struct json *json = &timeline->page->json;
    json_array(json, NULL);
    for (size_t i = 0; i < spans.count; i++)
        if (is_kept(timeline, spans.items[i]))
            json_integer(json, NULL, spans.items[i]->index);
    json_end(json);
}

/* A row for each module span: its id, then its search, resolutions, side effects and cost. */
static void write_loads(const struct timeline *timeline)
{
    struct json *json = &timeline->page->json;
    const struct page_answer *answer = timeline->page->answer;
    json_array(json, "loads");
    for (size_t i = 0; i < answer->load_count; i++) {
        const struct load_row *load = &answer->loads[i];
        if (!is_kept(timeline, load->span))
            continue;
        json_array(json, NULL);
        json_integer(json, NULL, load->span->index);
        write_kept(timeline, load->search);
        write_kept(timeline, load->resolutions);
        write_kept(timeline, load->effects);
        if (!load->is_whole)
            write_load_cost(json, load);
        json_end(json);
    }
    json_end(json);
}

static void write_facts(const struct timeline *timeline)
{
    struct json *json = &timeline->page->json;
    json_array(json, "facts");
    for (size_t i = 0; i < timeline->fact_count; i++) {
        const struct arg *arg = &timeline->facts[i]->arg;
        json_array(json, NULL);
        json_string(json, NULL, timeline->facts[i]->key);
        if (arg->type == ARG_TEXT)
            json_string(json, NULL, arg->text);
        else if (arg->type == ARG_NUMBER)
            json_number(json, NULL, arg->number);
        else if (arg->type == ARG_FLAG)
            json_boolean(json, NULL, arg->flag);
        else
            json_strings(json, NULL, arg->list->items, arg->list->count);
        json_end(json);
    }
    json_end(json);
}

void page_timeline(struct page *page)
{
    const struct profile *profile = &page->analysis->profile;
    want_effects_and_marks(page);
    struct timeline timeline = {.page = page, .shortest_ns = page->answer->shortest_span_ns};
    json_strings(&page->json, "categories", category_names, CATEGORY_COUNT);
    json_array(&page->json, "timelines");
    for (size_t i = 0; i < profile->process_count; i++)
        write_process(&timeline, profile->processes[i]);
    json_end(&page->json);
    write_loads(&timeline);
    write_facts(&timeline);
    json_integer(&page->json, "spansLeftOut", timeline.left_out);
    json_microseconds(&page->json, "shortestSpan", timeline.shortest_ns);
    free(timeline.facts);
    lookup_free(&timeline.facts_by_value);
    strings_free(&timeline.texts);
    arena_free(&timeline.scratch);
}
