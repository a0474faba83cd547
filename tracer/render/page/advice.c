#include "analysis/describe.h"
#include "render/json/parts.h"
#include "render/page/parts.h"

enum {
    MOST_SAVINGS = 40 /* of the user's own, and as many again in libraries */
};

static void write_saving(struct page *page, const struct saving *saving)
{
    struct json *json = &page->json;
    json_object(json, NULL);
    json_integer(json, "time", saving->saved.time_ns);
    json_integer(json, "memory", saving->saved.memory_kb);
    json_integer(json, "cumulative", saving->cumulative_ns);
    json_boolean(json, "own", saving->own);
    json_judgement(json, &saving->judgement);
    json_array(json, "statements");
    for (size_t i = 0; i < saving->statement_count; i++)
        page_span(page, NULL, saving->statements[i]->span);
    json_end(json);
    json_array(json, "modules");
    for (size_t i = 0; i < saving->module_count; i++)
        json_integer(json, NULL, saving->modules[i]->index);
    json_end(json);
    json_array(json, "effects");
    for (size_t i = 0; i < saving->effect_count; i++)
        json_string(json, NULL, words_effect(&page->arena, saving->effects[i]));
    json_end(json);
    json_end(json);
}

static void write_never_used(struct json *json, const struct analysis *analysis)
{
    if (!uses_recorded(analysis)) {
        json_null(json, "neverUsed");
        return;
    }
    struct cost cost = uses_never_used(analysis)->cost;
    json_object(json, "neverUsed");
    json_integer(json, "time", cost.time_ns);
    json_integer(json, "memory", cost.memory_kb);
    json_integer(json, "modules", cost.modules);
    json_end(json);
}

void page_savings(struct page *page)
{
    write_never_used(&page->json, page->analysis);
    struct savings savings = savings_suggest(page->analysis);
    json_array(&page->json, "suggestions");
    for (size_t i = 0; i < savings.count; i++)
        write_saving(page, &savings.items[i]);
    json_end(&page->json);
    savings_free(&savings);

    savings = savings_rank(page->analysis);
    size_t own = 0, others = 0;
    json_array(&page->json, "savings");
    for (size_t i = 0; i < savings.count; i++) {
        struct saving *saving = &savings.items[i];
        if ((saving->own ? own++ : others++) < MOST_SAVINGS) {
            saving_describe(page->analysis, &savings, saving);
            write_saving(page, saving);
        }
    }
    json_end(&page->json);
    json_integer(&page->json, "savingCount", savings.count);
    savings_free(&savings);
}

static void write_finding_lines(struct json *json, const char *key,
                                const struct finding_lines *lines)
{
    json_array(json, key);
    for (size_t i = 0; i < lines->count; i++)
        json_strings(json, NULL, (const char *[]){lines->items[i].location, lines->items[i].text},
                     2);
    json_end(json);
}

void page_findings(struct page *page, const struct findings *findings)
{
    struct json *json = &page->json;
    json_array(json, "findings");
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        json_object(json, NULL);
        json_string(json, "kind", finding_kind_names[finding->kind]);
        json_string(json, "severity", severity_names[finding->severity]);
        json_string(json, "module", finding->module);
        json_string(json, "message", finding->message);
        json_boolean(json, "fatal", finding->fatal);
        page_span(page, "span", finding->span);
        write_finding_lines(json, "evidence", &finding->evidence);
        json_string(json, "fix", finding->fix);
        write_finding_lines(json, "edits",
                            finding->shows_patch ? &(struct finding_lines){0} : &finding->edits);
        json_string(json, "command", finding->command);
        json_string(json, "patch", finding->patch);
        json_end(json);
    }
    json_end(json);
    json_strings(json, "findingNotes", findings->notes.items, findings->notes.count);
}
