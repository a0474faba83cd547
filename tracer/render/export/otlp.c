/* OTLP's JSON encoding: an ExportTraceServiceRequest on each line. A process is a span, and each
 * module that ran is a span below the one that imported it. */
#include <inttypes.h>

#include "analysis/describe.h"
#include "base/json.h"
#include "render/export/exporter.h"
#include "trace/write/labels.h"

enum {
    SPANS_IN_A_REQUEST = 256, /* about 200 KB, well below what receivers take */
    SPAN_KIND_INTERNAL = 1,
    STATUS_CODE_ERROR = 2,
    TRACEPARENT_TRACE_AT = sizeof "00-" - 1,
    TRACEPARENT_SPAN_AT = TRACEPARENT_TRACE_AT + ID_DIGITS + 1
};

struct request {
    struct json json;
    const struct exported_process *exported;
    const char *trace_id;
    size_t span_count;
};

/* 64-bit numbers are strings in this encoding. */
static void put_integer(struct json *json, const char *key, int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    json_string(json, key, text);
}

static void put_id(struct json *json, const char *key, const char *digits, int count)
{
    char text[ID_DIGITS + 1];
    snprintf(text, sizeof text, "%.*s", count, digits);
    json_string(json, key, text);
}

static void open_attribute(struct json *json, const char *key)
{
    json_object(json, NULL);
    json_string(json, "key", key);
    json_object(json, "value");
}

static void close_several(struct json *json, int count)
{
    while (count--)
        json_end(json);
}

static void text_attribute(struct json *json, const char *key, const char *value)
{
    if (!value)
        return;
    open_attribute(json, key);
    json_string(json, "stringValue", value);
    close_several(json, 2);
}

static void integer_attribute(struct json *json, const char *key, int64_t value)
{
    open_attribute(json, key);
    put_integer(json, "intValue", value);
    close_several(json, 2);
}

static void flag_attribute(struct json *json, const char *key, bool value)
{
    open_attribute(json, key);
    json_boolean(json, "boolValue", value);
    close_several(json, 2);
}

static void put_resource(struct json *json, const struct exported_process *exported)
{
    json_object(json, "resource");
    json_array(json, "attributes");
    /* The names that OpenTelemetry's conventions have for the usual labels. */
    text_attribute(json, "service.name", exported->service ?: "unknown_service:python");
    text_attribute(json, "service.version", exported->version);
    text_attribute(json, "host.name", exported->host);
    for (const struct label *label = exported->labels;
         label < exported->labels + exported->label_count; label++)
        text_attribute(json, arena_printf(exported->arena, "importtrace.label.%s", label->key),
                       label->value);
    integer_attribute(json, "process.pid", exported->process->pid);
    text_attribute(json, "process.runtime.version",
                   arg_text(exported->process->header, KEY_PYTHON));
    text_attribute(json, "importtrace.process_id", exported->id.text);
    text_attribute(json, "importtrace.process", exported->name);
    text_attribute(json, "importtrace.role", exported->role);
    text_attribute(json, "importtrace.ending", exported->ending);
    flag_attribute(json, "importtrace.complete", exported->complete);
    close_several(json, 2);
}

static void open_request(struct request *request, FILE *stream)
{
    struct json *json = &request->json;
    *json = json_start(stream);
    json->embedded = true;
    json_array(json, "resourceSpans");
    json_object(json, NULL);
    put_resource(json, request->exported);
    json_array(json, "scopeSpans");
    json_object(json, NULL);
    json_object(json, "scope");
    json_string(json, "name", "importtrace");
    json_string(json, "version", IMPORTTRACE_VERSION);
    json_end(json);
    json_array(json, "spans");
}

static void close_request(struct request *request)
{
    close_several(&request->json, (int)request->json.depth);
    fputc('\n', request->json.stream);
}

/* `parent` and `error` may be NULL. The caller closes it. */
static void open_span(struct request *request, const char *name, const char *id, const char *parent,
                      int64_t start_ns, int64_t end_ns, const char *error)
{
    struct json *json = &request->json;
    if (++request->span_count % SPANS_IN_A_REQUEST == 0) {
        close_request(request);
        open_request(request, json->stream);
    }
    json_object(json, NULL);
    put_id(json, "traceId", request->trace_id, ID_DIGITS);
    put_id(json, "spanId", id, SHORT_ID_DIGITS);
    if (parent)
        put_id(json, "parentSpanId", parent, SHORT_ID_DIGITS);
    json_string(json, "name", name);
    json_integer(json, "kind", SPAN_KIND_INTERNAL);
    put_integer(json, "startTimeUnixNano", start_ns);
    put_integer(json, "endTimeUnixNano", end_ns);
    if (error) {
        json_object(json, "status");
        json_integer(json, "code", STATUS_CODE_ERROR);
        json_string(json, "message", error);
        json_end(json);
    }
}

static void put_module(struct request *request, const struct exported_load *load)
{
    const struct exported_process *exported = request->exported;
    struct json *json = &request->json;
    const struct span *span = load->span;
    open_span(request, span->name, load->id.text, load->parent.text, load->start_unix_ns,
              load->end_unix_ns, words_problem(exported->arena, span));
    json_array(json, "attributes");
    text_attribute(json, "importtrace.state", module_state_names[load->state]);
    integer_attribute(json, "importtrace.self_us", load->self_ns / 1000);
    flag_attribute(json, "importtrace.late", load->late);
    text_attribute(json, "importtrace.importer", load->site.importer);
    text_attribute(json, "code.file.path", load->site.file);
    if (load->site.line)
        integer_attribute(json, "code.line.number", load->site.line);
    integer_attribute(json, "thread.id", span->track->id);
    close_several(json, 2);
}

static void add(void *state, const struct exported_process *exported)
{
    const struct output *out = state;
    const struct process *process = exported->process;
    const char *traceparent = arg_text(process->header, KEY_TRACEPARENT);
    bool joins = traceparent_is_valid(traceparent);
    struct request request = {.exported = exported,
                              .trace_id =
                                  joins ? traceparent + TRACEPARENT_TRACE_AT : exported->id.text};
    open_request(&request, out->stream);
    /* A server lives long after its last import, and would dwarf them all. */
    open_span(&request, "python imports", exported->id.text,
              joins ? traceparent + TRACEPARENT_SPAN_AT : NULL, exported->unix_ns,
              exported->loads_end_unix_ns, exported->problem);
    json_end(&request.json);
    for (size_t i = 0; i < exported->load_count; i++)
        put_module(&request, &exported->loads[i]);
    close_request(&request);
}

const struct exporter exporter_otlp = {.name = "otlp", .list = EXPORT_LOADS, .add = add};
