#include "ebpf/spans/open_span.h"

#include <stdlib.h>
#include <string.h>

#include "ebpf/spans/event.h"

const char *const loader_step_names[] = {
    [STEP_CREATE_MODULE] = "create_module", [STEP_EXEC_MODULE] = "exec_module",
    [STEP_LOAD_MODULE] = "load_module",     [STEP_READ] = "read",
    [STEP_UNMARSHAL] = "unmarshal",         [STEP_COMPILE] = "compile",
    [STEP_EXTENSION] = "extension",         [STEP_BODY] = "body",
};

const char *const via_names[] = {
    [VIA_STATEMENT] = "statement",
    [VIA_DUNDER_IMPORT] = "__import__",
    [VIA_IMPORT_MODULE] = "import_module",
    [VIA_RELOAD] = "reload",
    [VIA_C] = "c",
    [VIA_LAZY] = "lazy",
};

static const char *const result_names[] = {
    [RESULT_HIT] = "hit",       [RESULT_LOADED] = "loaded",
    [RESULT_FAILED] = "failed", [RESULT_NOT_FOUND] = "not_found",
    [RESULT_RAISED] = "raised",
};

static const char *const part_names[] = {
    [PART_HEAD] = "head", [PART_TAIL] = "tail", [PART_FROMLIST] = "fromlist"};

static const struct {
    const char *loader, *kind;
} kinds[] = {
    {"SourceFileLoader", "source"},       {"SourcelessFileLoader", "bytecode"},
    {"ExtensionFileLoader", "extension"}, {"BuiltinImporter", "builtin"},
    {"FrozenImporter", "frozen"},         {"NamespaceLoader", "namespace"},
    {"_NamespaceLoader", "namespace"},    {"zipimporter", "zip"},
};

static const char *kind_of(const struct module_details *module)
{
    if (!module->loader)
        return module->package && !module->origin ? "namespace" : NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(module->loader, kinds[i].loader) == 0)
            return kinds[i].kind;
    return "custom";
}

static void write_names(struct writer *writer, const char *key, const char **names, size_t count)
{
    if (count == 0)
        return;
    writer_list(writer, key);
    for (size_t i = 0; i < count; i++)
        writer_item(writer, text_from_string(names[i]));
    writer_list_done(writer);
}

void write_site(struct writer *writer, const struct site *site)
{
    writer_string(writer, "importer", site->importer);
    writer_string(writer, "file", site->file);
    if (site->line)
        writer_integer(writer, "line", site->line);
    writer_string(writer, "function", site->function);
    writer_string(writer, "via", via_names[site->via]);
}

static void write_start(const struct open_span *span, struct writer *writer)
{
    const struct import_details *import = &span->import;
    writer_flag(writer, "inherited", span->inherited);
    if (span->interpreter)
        writer_integer(writer, "interpreter", span->interpreter);
    if (span->category == CATEGORY_IMPORT) {
        writer_string(writer, "written", import->written);
        if (import->level)
            writer_integer(writer, "level", import->level);
        write_names(writer, "fromlist", import->fromlist, import->fromlist_count);
        write_site(writer, &import->site);
    } else if (span->category == CATEGORY_MODULE) {
        writer_string(writer, "step", part_names[span->module.part]);
    } else {
        writer_string(writer, "role", span->category == CATEGORY_FINDER ? "meta" : NULL);
        writer_string(writer, "module", span->module_name);
        writer_string(writer, "loader", span->module.loader);
        writer_string(writer, "path", span->path);
    }
}

static void write_module_outcome(const struct module_details *module, struct writer *writer)
{
    const char *kind = kind_of(module);
    writer_string(writer, "origin", module->origin);
    writer_string(writer, "loader", module->loader);
    writer_string(writer, "kind", kind);
    writer_flag(writer, "package", module->package);
    /* After a compile, the probes cannot tell whether the cache was stale or missing. */
    if (kind && strcmp(kind, "source") == 0 && module->steps & 1 << STEP_UNMARSHAL)
        writer_string(writer, "bytecode", "fresh");
}

static void write_outcome(const struct open_span *span, struct writer *writer)
{
    writer_string(writer, "result", result_names[span->result]);
    writer_string(writer, "error", span->failure.error);
    if (span->category == CATEGORY_IMPORT || span->category == CATEGORY_MODULE) {
        writer_string(writer, "message", span->failure.message);
        writer_string(writer, "error_name", span->failure.name);
    }
    writer_flag(writer, "found", span->category == CATEGORY_FINDER && span->found);
    writer_flag(writer, "partial", span->import.partial);
    write_names(writer, "submodules", span->import.submodules, span->import.submodule_count);
    if (span->category == CATEGORY_MODULE)
        write_module_outcome(&span->module, writer);
}

static void write_resolution(const struct open_span *span, struct writer *writer,
                             struct track_clock *clock)
{
    const struct resolution *resolution = &span->import.resolution;
    writer_event(writer, 'X', CATEGORY_RESOLVE, text_from_string(span->import.written), clock,
                 span->start_ns, span->start_ns);
    writer_integer(writer, "level", span->import.level);
    writer_string(writer, "package", resolution->package);
    writer_string(writer, "source", resolution->source);
    writer_string(writer, "base", resolution->base);
    writer_string(writer, "result", resolution->base ? span->name : NULL);
    writer_string(writer, "reason", resolution->reason);
    writer_done(writer);
}

static bool is_relative(const struct open_span *span)
{
    return span->import.level > 0 && span->import.written && !span->inherited;
}

void open_span_begin(struct open_span *span, struct writer *writer, struct track_clock *clock)
{
    if (span->begun)
        return;
    span->begun = true;
    writer_event(writer, 'B', span->category, text_from_string(span->name), clock, span->start_ns,
                 0);
    write_start(span, writer);
    writer_done(writer);
    if (is_relative(span))
        write_resolution(span, writer, clock);
}

void open_span_end(struct open_span *span, struct writer *writer, struct track_clock *clock,
                   uint64_t end_ns)
{
    struct text name = text_from_string(span->name);
    if (is_relative(span))
        open_span_begin(span, writer, clock);
    if (span->begun) {
        writer_event(writer, 'E', span->category, name, clock, end_ns, 0);
    } else {
        writer_event(writer, 'X', span->category, name, clock, span->start_ns, end_ns);
        write_start(span, writer);
    }
    write_outcome(span, writer);
    writer_done(writer);
}

struct open_span open_span_inherit(const struct open_span *span, struct strings *strings,
                                   uint64_t fork_ns)
{
    struct open_span copy = *span;
    struct import_details *import = &copy.import;
    copy.start_ns = fork_ns;
    copy.begun = false;
    copy.inherited = true;
    const char **texts[] = {&copy.name,
                            &copy.module_name,
                            &copy.path,
                            &copy.module.origin,
                            &copy.module.loader,
                            &copy.failure.error,
                            &copy.failure.message,
                            &copy.failure.name,
                            &import->written,
                            &import->site.importer,
                            &import->site.file,
                            &import->site.function};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = intern_string(strings, *texts[i]);
    import->fromlist = NULL;
    import->fromlist_count = 0;
    for (size_t i = 0; i < span->import.fromlist_count; i++)
        APPEND(import->fromlist, import->fromlist_count,
               intern_string(strings, span->import.fromlist[i]));
    return copy;
}

void open_span_free(struct open_span *span)
{
    free((void *)span->import.fromlist);
    free((void *)span->import.submodules);
}
