#include <string.h>
#include <unistd.h>

#include "base/words.h"
#include "cli/arguments.h"
#include "cli/output_file.h"
#include "cli/trace_files.h"
#include "render/export/exporter.h"
#include "trace/read/outline.h"

enum {
    STATUS_SOME_DAMAGED = 1
};

static const struct exporter *const exporters[] = {&exporter_ndjson, &exporter_csv, &exporter_pprof,
                                                   &exporter_otlp, &exporter_chrome};

struct exporting {
    const struct exporter *exporter;
    const char *path;
    struct output out; /* opened for the first process, so that a bad TRACE overwrites nothing */
    void *state;
    bool stopped;
    size_t processes, incomplete, damaged;
};

static const char *format_name(size_t index)
{
    return index < COUNT_OF(exporters) ? exporters[index]->name : NULL;
}

static const struct command_option option_format = {.name = "format",
                                                    .letter = 'f',
                                                    .value = "FORMAT",
                                                    .help = "ndjson by default",
                                                    .choice = format_name};

static bool open_output(struct exporting *exporting)
{
    const struct exporter *exporter = exporting->exporter;
    if (!output_open(&exporting->out, exporting->path))
        return false;
    if (exporter->binary && isatty(fileno(exporting->out.stream)))
        return fail_false("%s is a binary format: name a file with -o", exporter->name);
    exporting->state = exporter->start ? exporter->start(&exporting->out) : &exporting->out;
    return true;
}

static void take(void *context, const struct exported_process *exported)
{
    struct exporting *exporting = context;
    if (exporting->stopped || (!exporting->state && !open_output(exporting))) {
        exporting->stopped = true;
        return;
    }
    exporting->exporter->add(exporting->state, exported);
    exporting->processes++;
    exporting->incomplete += !exported->complete;
    exporting->stopped = ferror(exporting->out.stream);
}

static struct trace *read_outline(const struct trace_group *group)
{
    struct builder outline;
    builder_start(&outline);
    for (size_t i = 0; group->count > 1 && i < group->count; i++) {
        struct read_error reported_later;
        struct trace *trace =
            group->files[i].rereadable ? listed_file_read(&group->files[i], &reported_later) : NULL;
        if (trace)
            outline_add(&outline, trace);
        trace_free(trace);
    }
    return builder_finish(&outline);
}

/* Each file is read twice and freed at once, which is what keeps memory flat. */
static void export_group(struct exporting *exporting, const struct trace_group *group)
{
    struct read_error error;
    struct trace *outline = read_outline(group);
    struct family family = family_of(outline);
    size_t seen = exporting->processes + exporting->damaged;
    for (size_t i = 0; i < group->count && !exporting->stopped; i++) {
        struct trace *trace = listed_file_read(&group->files[i], &error);
        if (trace)
            exported_processes(trace, &family, exporting->exporter->list, take, exporting);
        else if (*error.message)
            exporting->damaged += fail("%s", error.message) != STATUS_OK;
        trace_free(trace);
    }
    if (group->directory && !exporting->stopped &&
        seen == exporting->processes + exporting->damaged)
        exporting->damaged +=
            fail("%s: there is no trace in this directory", group->directory) != STATUS_OK;
    family_free(&family);
    trace_free(outline);
}

static int conclude(struct exporting *exporting)
{
    if (!exporting->state)
        return STATUS_BAD_INPUT;
    if (exporting->exporter->finish)
        exporting->exporter->finish(exporting->state);
    const char *processes = words_count(command_arena, (int64_t)exporting->processes, "process");
    if (exporting->incomplete)
        fail("of %s, %zu died or went unwatched; the export marks them as not complete", processes,
             exporting->incomplete);
    if (exporting->damaged)
        fail("exported %s, and left out %s that could not be read", processes,
             words_count(command_arena, (int64_t)exporting->damaged, "input"));
    return output_close(&exporting->out, exporting->damaged ? STATUS_SOME_DAMAGED : STATUS_OK);
}

static int run_export(const struct arguments *arguments)
{
    const char *format = arguments_value(arguments, &option_format);
    struct exporting exporting = {.exporter = exporters[0],
                                  .path = arguments_value(arguments, &option_output)};
    for (size_t i = 0; format && i < COUNT_OF(exporters); i++)
        if (strcmp(format, exporters[i]->name) == 0)
            exporting.exporter = exporters[i];
    size_t count;
    const struct trace_group *groups = trace_groups(command_arena, arguments->operands, &count);
    for (size_t i = 0; i < count && !exporting.stopped; i++)
        export_group(&exporting, &groups[i]);
    return conclude(&exporting);
}

const struct command command_export = {
    .name = "export",
    .summary = "write traces for a database, pprof, OpenTelemetry or Perfetto",
    .operands = "TRACE...",
    .least_operands = 1,
    .description =
        "Writes any number of traces in one format, holding one file in memory at a time.\n"
        "ndjson and csv have a row for each process and module. A file that cannot be\n"
        "read is named and the rest go on, and the exit status is then 1.\n",
    .examples = "importtrace export v7/ v8/ -o imports.ndjson\n"
                "importtrace export trace/ --format pprof -o imports.pb.gz\n",
    .options = OPTIONS(&option_format, &option_output),
    .run = run_export,
};
