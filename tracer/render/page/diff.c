#include <stdlib.h>
#include <string.h>

#include "analysis/describe.h"
#include "render/page/parts.h"
#include "render/text/parts.h"

static void write_side(struct page *page, const char *key, const struct run_set *run_set)
{
    struct json *json = &page->json;
    json_object(json, key);
    json_string(json, "path", run_set->path);
    json_integer(json, "runs", (int64_t)run_set->run_count);
    json_integer(json, "time", run_set->total.median_ns);
    json_integer(json, "least", run_set->total.least_ns);
    json_integer(json, "most", run_set->total.most_ns);
    json_integer(json, "modules", (int64_t)run_set->loaded_count);
    json_end(json);
}

/* The old trace's spans are not in the page, so a chain is written out. */
static void write_chain(struct page *page, const struct span *span)
{
    size_t count = 0;
    struct link *links = span ? chain_to(span, &count) : NULL;
    json_array(&page->json, "chain");
    for (size_t i = 0; i < count; i++) {
        const struct span *import = links[i].import, *module = links[i].module;
        const char *words[] = {place_of_span(&page->arena, import ? import : module),
                               import ? words_import(&page->arena, import) : module->name};
        json_strings(&page->json, NULL, words, COUNT_OF(words));
    }
    json_end(&page->json);
    free(links);
}

static void write_causes(struct page *page, const char *trend, const struct causes *causes)
{
    struct json *json = &page->json;
    for (const struct cause *cause = causes->items; cause < causes->items + causes->count;
         cause++) {
        json_object(json, NULL);
        json_string(json, "trend", trend);
        json_integer(json, "time", cause->self_ns);
        write_chain(page, cause->modules[0]->span);
        json_array(json, "modules");
        for (size_t i = 0; i < cause->count; i++)
            json_string(json, NULL, cause->modules[i]->name);
        json_end(json);
        json_end(json);
    }
}

static void write_change(struct json *json, const struct change *change, const char *trend)
{
    json_object(json, NULL);
    json_string(json, "name", change->name);
    json_integer(json, "before", change->old.median_ns);
    json_integer(json, "after", change->new.median_ns);
    json_integer(json, "change", change->change_ns);
    json_string(json, "verdict", verdict_names[change->verdict]);
    json_string(json, "trend", trend);
    json_end(json);
}

static const char *direction_of(const struct change *change)
{
    return change->change_ns > 0 ? "slower" : "faster";
}

static bool has_package(const struct run_set *run_set, const char *name)
{
    return measured_is_present(run_set_find(run_set, &run_set->packages, name)) ||
           measured_is_present(run_set_find(run_set, &run_set->modules, name));
}

static void write_packages(struct json *json, const struct diff *diff)
{
    json_array(json, "packages");
    for (size_t i = 0; i < diff->packages.count; i++) {
        const struct change *change = &diff->packages.items[i];
        write_change(json, change,
                     !has_package(diff->old, change->name)   ? "added"
                     : !has_package(diff->new, change->name) ? "removed"
                     : change_is_notable(diff, change)       ? direction_of(change)
                                                             : "same");
    }
    json_end(json);
}

/* A package can change much although none of its modules does. Those that took part show it. */
static bool follows_its_package(const struct diff *diff, const struct change *module)
{
    if (module->verdict == VERDICT_NOISE || llabs(module->change_ns) <= module->old.median_ns / 10)
        return false;
    size_t length = strcspn(module->name, ".");
    for (size_t i = 0; i < diff->packages.count; i++) {
        const struct change *package = &diff->packages.items[i];
        if (strncmp(package->name, module->name, length) == 0 && !package->name[length])
            return change_is_notable(diff, package) &&
                   (package->change_ns > 0) == (module->change_ns > 0);
    }
    return false;
}

static void write_modules(struct json *json, const struct diff *diff)
{
    json_array(json, "modules");
    for (size_t i = 0; i < diff->added.count; i++) {
        const struct measured *module = diff->added.modules[i];
        struct change change = {
            .name = module->name, .new = module->self, .change_ns = module->self.median_ns};
        write_change(json, &change, "added");
    }
    for (size_t i = 0; i < diff->removed.count; i++) {
        const struct measured *module = diff->removed.modules[i];
        struct change change = {
            .name = module->name, .old = module->self, .change_ns = -module->self.median_ns};
        write_change(json, &change, "removed");
    }
    for (size_t i = 0; i < diff->modules.count; i++) {
        const struct change *change = &diff->modules.items[i];
        bool moved = change_is_notable(diff, change) || follows_its_package(diff, change);
        write_change(json, change, moved ? direction_of(change) : "same");
    }
    json_end(json);
}

void page_diff(struct page *page, const struct diff *diff)
{
    struct json *json = &page->json;
    json_object(json, "diff");
    write_side(page, "before", diff->old);
    write_side(page, "after", diff->new);
    json_integer(json, "change", diff->total.change_ns);
    json_string(json, "verdict", verdict_names[diff->total.verdict]);
    json_integer(json, "added", (int64_t)diff->added.count);
    json_integer(json, "removed", (int64_t)diff->removed.count);
    json_strings(json, "notes", diff->notes.items, diff->notes.count);
    json_array(json, "causes");
    write_causes(page, "added", &diff->added.causes);
    write_causes(page, "removed", &diff->removed.causes);
    json_end(json);
    write_modules(json, diff);
    write_packages(json, diff);
    page_flame(page, "flameBefore", flame_of_nesting(diff->old->typical));
    json_end(json);
}
