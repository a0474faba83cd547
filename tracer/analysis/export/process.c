#include "analysis/export/process.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/describe.h"
#include "analysis/evidence/alerts.h"

/* In seconds. Below it, a start plus any time on a trace's clock fits in 63 bits. */
#define LATEST_START 4.5e9
#define MOST_LABELS 2000 /* more than a recorder can write */

static const char *label_value(const struct exported_process *exported, const char *key)
{
    for (size_t i = 0; i < exported->label_count; i++)
        if (strcmp(exported->labels[i].key, key) == 0)
            return exported->labels[i].value;
    return NULL;
}

static void read_header(struct exported_process *exported)
{
    const struct args *header = exported->process->header;
    const struct string_list *list = arg_list(header, KEY_LABELS);
    struct label *labels = arena_array(exported->arena, list->count, sizeof *labels);
    exported->labels = labels;
    for (size_t i = 0; i < MIN(list->count, MOST_LABELS); i++) {
        const char *key = text_before(exported->arena, list->items[i], "=");
        const char *equals = strchr(list->items[i], '=');
        if (!equals || label_value(exported, key))
            continue;
        labels[exported->label_count++] = (struct label){key, equals + 1};
        exported->label_text =
            exported->label_text
                ? arena_printf(exported->arena, "%s,%s", exported->label_text, list->items[i])
                : list->items[i];
    }
    exported->service = label_value(exported, "service");
    exported->version = label_value(exported, "version");
    exported->host = label_value(exported, "host");
    const struct arg *start = arg_find(header, KEY_START_TIME);
    exported->has_clock =
        start && start->type == ARG_NUMBER && start->number > 0 && start->number < LATEST_START;
    exported->unix_ns = exported->has_clock ? llround(start->number * 1000) * 1000000 : 0;
}

static void describe_ending(struct exported_process *exported, const struct process_ending *ending)
{
    struct alerts alerts = {0};
    alerts_find(&alerts, ending, 1);
    for (size_t i = 0; i < alerts.count && !exported->problem; i++)
        if (alerts.items[i]->incomplete || alerts.items[i]->kind != ALERT_STATUS)
            exported->problem = arena_printf(exported->arena, "%s", alerts.items[i]->clause);
    alerts_free(&alerts);
    if (!exported->problem && ending->kind == ENDING_UNKNOWN && !ending->dismissed &&
        !process_is_log(ending->process))
        exported->problem = "the process was killed, or is still running";
    exported->ending = ending_names[ending->kind];
    exported->complete = !exported->problem;
}

static struct lookup_key start_key(const struct process *process)
{
    return (struct lookup_key){(uintptr_t)process->pid, (uintptr_t)process->start_ns, 0};
}

struct family family_of(const struct trace *outline)
{
    struct family family = {0};
    family.members = members_find(&family.arena, outline);
    family.endings = endings_find(&family.arena, outline);
    for (size_t i = 0; i < outline->process_count; i++)
        lookup_put(&family.by_start, start_key(outline->processes[i]), outline->processes[i]);
    return family;
}

void family_free(struct family *family)
{
    lookup_free(&family->by_start);
    arena_free(&family->arena);
}

void exported_processes(const struct trace *trace, const struct family *family,
                        enum export_list list,
                        void (*take)(void *context, const struct exported_process *exported),
                        void *context)
{
    struct family alone = family_of(trace);
    for (size_t i = 0; i < trace->process_count; i++) {
        const struct process *process = trace->processes[i];
        const struct process *outlined = lookup_get(&family->by_start, start_key(process));
        struct arena own = {0};
        struct exported_process exported = {
            .process = process,
            .id = id_of_process(process),
            .name = process->name ?: words_command_line(&own, process),
            .member = outlined ? family->members[outlined->index] : alone.members[i],
            .arena = &own};
        exported.role = role_name(exported.member.role, exported.member.has_workers);
        struct process_ending ending = alone.endings[i];
        if (outlined && family->endings[outlined->index].kind == ENDING_EXEC_TRACED)
            ending.kind = ENDING_EXEC_TRACED;
        if (outlined)
            ending.children = family->endings[outlined->index].children;
        describe_ending(&exported, &ending);
        read_header(&exported);
        profile_build(&exported.profile, trace, process);
        exported_add_list(&exported, list);
        take(context, &exported);
        profile_free(&exported.profile);
        arena_free(&own);
    }
    family_free(&alone);
}
