/* ndjson and csv: a row for each process and module, with the same columns. */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/json.h"
#include "render/export/exporter.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_INTEGER,
    COLUMN_MICROSECONDS, /* held as nanoseconds */
    COLUMN_FLAG
};

struct cell {
    const char *text;
    int64_t number;
    bool known;
};

#define NUMBER_CELL(value, is_known) ((struct cell){.number = (value), .known = (is_known)})

/* The labels come last, since each format spells them in its own way. */
#define COLUMNS(X)                                                                                 \
    X(id, TEXT, text_cell(row->id.text))                                                           \
    X(time, TEXT, text_cell(time_of(exported, row->unix_ns)))                                      \
    X(service, TEXT, text_cell(exported->service))                                                 \
    X(version, TEXT, text_cell(exported->version))                                                 \
    X(host, TEXT, text_cell(exported->host))                                                       \
    X(process_id, TEXT, text_cell(exported->id.text))                                              \
    X(pid, INTEGER, NUMBER_CELL(process->pid, !process_is_log(process)))                           \
    X(process, TEXT, text_cell(exported->name))                                                    \
    X(role, TEXT, text_cell(exported->role))                                                       \
    X(python, TEXT, text_cell(arg_text(process->header, KEY_PYTHON)))                              \
    X(ending, TEXT, text_cell(exported->ending))                                                   \
    X(complete, FLAG, NUMBER_CELL(exported->complete, true))                                       \
    X(module, TEXT, text_cell(module->name))                                                       \
    X(package, TEXT, text_cell(module->package->name))                                             \
    X(owner, TEXT, text_cell(owner_names[module->owner]))                                          \
    X(state, TEXT, text_cell(module_state_names[module->state]))                                   \
    X(late, FLAG, NUMBER_CELL(row->late, true))                                                    \
    X(self_us, MICROSECONDS, NUMBER_CELL(module->self_ns, true))                                   \
    X(total_us, MICROSECONDS, NUMBER_CELL(module->total_ns, true))                                 \
    X(cpu_us, INTEGER, NUMBER_CELL(module->cpu_us, arg_find(span->args, KEY_CPU_US)))              \
    X(memory_kb, INTEGER, NUMBER_CELL(module->memory_kb, arg_find(span->args, KEY_CPU_US)))        \
    X(importer, TEXT, text_cell(row->site.importer))                                               \
    X(file, TEXT, text_cell(row->site.file))                                                       \
    X(line, INTEGER, NUMBER_CELL(row->site.line, row->site.line))

#define AS_COLUMN(name, type, cell) {#name, COLUMN_##type},
#define AS_CELL(name, type, cell) cell,

static const struct {
    const char *name;
    enum column_type type;
} columns[] = {COLUMNS(AS_COLUMN)};

typedef void row_writer(struct output *out, const struct exported_process *exported,
                        const struct cell *cells);

static struct cell text_cell(const char *text)
{
    return (struct cell){.text = text, .known = text};
}

static const char *time_of(const struct exported_process *exported, int64_t unix_ns)
{
    if (!exported->has_clock)
        return NULL;
    int64_t milliseconds = unix_ns / 1000000;
    char text[32];
    strftime(text, sizeof text, "%FT%T", gmtime(&(time_t){milliseconds / 1000}));
    return arena_printf(exported->arena, "%s.%03dZ", text, (int)(milliseconds % 1000));
}

static void write_rows(struct output *out, const struct exported_process *exported,
                       row_writer *write_row)
{
    const struct process *process = exported->process;
    for (size_t i = 0; i < exported->module_count; i++) {
        const struct exported_module *row = &exported->modules[i];
        const struct module *module = row->module;
        const struct span *span = module->span;
        write_row(out, exported, (const struct cell[]){COLUMNS(AS_CELL)});
    }
}

static void write_json_row(struct output *out, const struct exported_process *exported,
                           const struct cell *cells)
{
    struct json json = json_start(out->stream);
    json.embedded = true;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!cells[i].known || columns[i].type == COLUMN_TEXT)
            json_string(&json, columns[i].name, cells[i].text);
        else if (columns[i].type == COLUMN_FLAG)
            json_boolean(&json, columns[i].name, cells[i].number);
        else if (columns[i].type == COLUMN_INTEGER)
            json_integer(&json, columns[i].name, cells[i].number);
        else
            json_microseconds(&json, columns[i].name, cells[i].number);
    }
    json_object(&json, "labels");
    for (size_t i = 0; i < exported->label_count; i++)
        json_string(&json, exported->labels[i].key, exported->labels[i].value);
    json_end(&json);
    json_end(&json);
    print_newline(out);
}

static void add_ndjson(void *out, const struct exported_process *exported)
{
    write_rows(out, exported, write_json_row);
}

/* RFC 4180 allows no control character but a line break, so the others become visible escapes. */
static void write_csv_text(struct output *out, const char *text)
{
    char first = text[strspn(text, " \r\n")];
    bool starts_formula = *text == '\r' || (first && strchr("=+-@", first));
    fputs(starts_formula ? "\"'" : "\"", out->stream);
    while (*text) {
        int length = (int)strcspn(text, "\"\r\n");
        print(out, STYLE_PLAIN, "%.*s", length, text);
        text += length;
        if (*text == '"')
            fputc('"', out->stream);
        if (*text)
            fputc(*text++, out->stream);
    }
    fputc('"', out->stream);
}

static void write_csv_row(struct output *out, const struct exported_process *exported,
                          const struct cell *cells)
{
    for (size_t i = 0; i < COUNT_OF(columns); fputc(',', out->stream), i++) {
        int64_t number = cells[i].number;
        if (!cells[i].known)
            continue;
        if (columns[i].type == COLUMN_TEXT)
            write_csv_text(out, cells[i].text);
        else if (columns[i].type == COLUMN_FLAG)
            fputs(number ? "true" : "false", out->stream);
        else if (columns[i].type == COLUMN_INTEGER)
            fprintf(out->stream, "%" PRId64, number);
        else
            fprintf(out->stream, "%.3f", (double)number / 1000);
    }
    if (exported->label_count)
        write_csv_text(out, exported->label_text);
    fputs("\r\n", out->stream);
}

static void *start_csv(struct output *out)
{
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        fprintf(out->stream, "%s,", columns[i].name);
    fputs("labels\r\n", out->stream);
    return out;
}

static void add_csv(void *out, const struct exported_process *exported)
{
    write_rows(out, exported, write_csv_row);
}

const struct exporter exporter_ndjson = {
    .name = "ndjson", .list = EXPORT_MODULES, .add = add_ndjson};
const struct exporter exporter_csv = {
    .name = "csv", .list = EXPORT_MODULES, .start = start_csv, .add = add_csv};
