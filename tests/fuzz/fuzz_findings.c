/* Reads the input as a trace, and runs doctor's checks. What follows a form feed stands for every
 * source file and, sorted, for the listing of every folder: no real file is read. */
#include <stdlib.h>
#include <string.h>

#include "cli/output_file.h"
#include "render/json/commands.h"
#include "render/text/commands.h"
#include "trace/read/reader.h"

static struct string_list *lines, *names;

static const struct string_list *any_path(struct file_system *self, enum path_query query,
                                          const char *path)
{
    (void)self;
    uint32_t hash = hash_of_text(path, strlen(path));
    if (query == QUERY_LINES)
        return hash % 8 ? lines : NULL;
    return query != QUERY_REAL_PATH && hash % 4 ? names : NULL;
}

static bool any_head(const char *path, struct file_head *head)
{
    uint32_t hash = hash_of_text(path, strlen(path));
    const char *line = lines->items[hash % lines->count];
    *head = (struct file_head){.size = (int64_t)strlen(line), .modified = hash % 2};
    memcpy(head->bytes, line, strnlen(line, sizeof head->bytes));
    return hash % 4;
}

static const struct trace *no_other_run(struct file_system *self)
{
    (void)self;
    return NULL;
}

static cJSON *no_helper(struct file_system *self, const cJSON *request, const char **why)
{
    (void)self;
    (void)request;
    *why = "there is no Python here";
    return NULL;
}

/* Each line is an allocation of its own, so that ASan sees a read past its end. */
static void split(char *text)
{
    size_t size = sizeof *lines + (strlen(text) + 1) * sizeof *lines->items;
    lines = memory_array(1, size);
    for (const char *line; (line = strsep(&text, "\n"));)
        lines->items[lines->count++] = memory_checked(strdup(line));
    names = memcpy(memory_array(1, size), lines, size);
    qsort(names->items, names->count, sizeof *names->items, by_text);
}

static void examine(const struct trace *trace)
{
    struct file_system file_system = {any_path, any_head, no_other_run, no_helper, "/bin"};
    struct analysis *analysis = analysis_build(trace, NULL);
    struct findings findings = findings_find(analysis, &file_system);
    struct output out;
    if (!output_open(&out, "/dev/null"))
        abort();
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = findings.items[i];
        if (!finding->module || !finding->message || !finding->span ||
            (!finding->fix && finding->severity != SEVERITY_BENIGN))
            abort();
    }
    struct doctor_answer answer = doctor_answer(analysis, &findings, true);
    print_doctor(&out, &answer, findings.count);
    json_doctor(&(struct json){.stream = out.stream}, NULL, &answer);
    output_close(&out, 0);
    findings_free(&findings);
    analysis_free(analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memory_checked(strndup((const char *)data, size)), *source = text;
    strsep(&source, "\f");
    struct read_error error;
    FILE *stream = memory_checked(fmemopen(text, strlen(text), "r"));
    struct trace *trace = trace_read_stream(stream, "input", &error);
    fclose(stream);
    if (trace) {
        split(source ? source : text + strlen(text));
        examine(trace);
        for (size_t i = 0; i < lines->count; i++)
            free((void *)lines->items[i]);
        free(lines);
        free(names);
        trace_free(trace);
    }
    free(text);
    return 0;
}
