#include "ebpf/spans/open_span.h"

#include <stdlib.h>

#include "ebpf/spans/event.h"
#include "trace/write/private_text.h"
#include "trace/write/rows.h"

static const char *kind_of(const struct module_details *module)
{
    if (module->loader)
        return kind_of_loader(module->loader);
    return module->package && !module->origin ? KIND_NAMESPACE : NULL;
}

static void write_names(struct writer *writer, enum key key, const char **names, size_t count)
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
    writer_string(writer, KEY_IMPORTER, site->importer);
    writer_string(writer, KEY_FILE, site->file);
    if (site->line)
        writer_integer(writer, KEY_LINE, site->line);
    writer_string(writer, KEY_FUNCTION, site->function);
    writer_string(writer, KEY_VIA, via_names[site->via]);
}

static void start_import(const struct open_span *span, struct writer *writer,
                         struct row_times times)
{
    const struct import_details *import = &span->import;
    struct text written = text_from_string(import->written),
                importer = text_from_string(import->site.importer),
                file = text_from_string(import->site.file),
                package = text_from_string(import->resolution.package);
    struct import_row row = {
        .name = keyed_text_of(&written),
        .importer = keyed_text_of(&importer),
        .file = keyed_text_of(&file),
        .line = import->site.line,
        .level = import->level,
        .via = import->site.via,
        .package = keyed_text_of(&package),
        .package_is_bad = import->resolution.is_bad,
        .source = import->resolution.source,
        /* Its call was not seen, so the name comes from the search that it caused. */
        .absolute = import->inferred ? text_from_string(span->name) : NO_TEXT,
    };
    rows_import(writer, times, &row);
    if (import->fromlist_count) {
        rows_fromlist(writer);
        for (size_t i = 0; i < import->fromlist_count; i++)
            writer_item(writer, text_from_string(import->fromlist[i]));
        rows_fromlist_done(writer);
    }
    writer_string(writer, KEY_FUNCTION, import->site.function);
}

static void write_start(const struct open_span *span, struct writer *writer, struct row_times times)
{
    struct text name = text_from_string(span->name), module = text_from_string(span->module_name),
                loader = text_from_string(span->module.loader);
    if (span->category == CATEGORY_IMPORT)
        start_import(span, writer, times);
    else if (span->category == CATEGORY_MODULE)
        writer_event(writer, times.end_ns ? 'X' : 'B', CATEGORY_MODULE, name, times.track,
                     times.start_ns, times.end_ns);
    else if (span->category == CATEGORY_FINDER)
        rows_finder(writer, times, keyed_text_of(&name), ROLE_META, keyed_text_of(&module),
                    NO_KEYED_TEXT);
    else if (span->module_name || span->module.loader)
        rows_loader_call(writer, times, span->name, keyed_text_of(&module), keyed_text_of(&loader));
    else
        rows_loader_step(writer, times, span->name, text_from_string(span->path));
    writer_flag(writer, KEY_INHERITED, span->inherited);
    if (span->interpreter)
        writer_integer(writer, KEY_INTERPRETER, span->interpreter);
}

static void write_module_outcome(const struct module_details *module, struct writer *writer)
{
    const char *kind = kind_of(module);
    writer_string(writer, KEY_ORIGIN, module->origin);
    writer_string(writer, KEY_LOADER, module->loader);
    writer_string(writer, KEY_KIND, kind);
    writer_flag(writer, KEY_PACKAGE, module->package);
    /* After a compile, the probes cannot tell whether the cache was stale or missing. */
    if (kind == KIND_SOURCE && module->began_unmarshal)
        writer_string(writer, KEY_BYTECODE, BYTECODE_FRESH);
}

static void write_outcome(const struct open_span *span, struct writer *writer)
{
    if (span->begun || span->result != RESULT_HIT)
        writer_string(writer, KEY_RESULT, span->result);
    writer_string(writer, KEY_ERROR, span->failure.error);
    if (span->category == CATEGORY_IMPORT || span->category == CATEGORY_MODULE) {
        private_text_write(writer, KEY_MESSAGE, redact_message,
                           text_from_string(span->failure.message));
        writer_string(writer, KEY_ERROR_NAME, span->failure.name);
    }
    writer_flag(writer, KEY_FOUND, span->category == CATEGORY_FINDER && span->found);
    writer_flag(writer, KEY_PARTIAL, span->import.partial);
    write_names(writer, KEY_SUBMODULES, span->import.submodules, span->import.submodule_count);
    if (span->category == CATEGORY_MODULE)
        write_module_outcome(&span->module, writer);
}

void open_span_begin(struct open_span *span, struct writer *writer, struct track_clock *clock)
{
    if (span->begun)
        return;
    span->begun = true;
    write_start(span, writer, (struct row_times){clock, span->start_ns, 0});
    writer_done(writer);
}

void open_span_end(struct open_span *span, struct writer *writer, struct track_clock *clock,
                   uint64_t end_ns)
{
    /* In a single row, an import without a result would pass for a hit. */
    if (span->category == CATEGORY_IMPORT && !span->result)
        open_span_begin(span, writer, clock);
    if (!span->begun)
        write_start(span, writer, (struct row_times){clock, span->start_ns, end_ns});
    else if (span->category == CATEGORY_MODULE)
        writer_event(writer, 'E', CATEGORY_MODULE, text_from_string(span->name), clock, end_ns, 0);
    else
        rows_end(writer, clock, end_ns);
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
    const char **texts[] = {&copy.module_name,      &copy.path,
                            &copy.module.origin,    &copy.module.loader,
                            &copy.failure.error,    &copy.failure.message,
                            &copy.failure.name,     &import->written,
                            &import->site.importer, &import->site.file,
                            &import->site.function, &import->resolution.package};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = intern_string(strings, *texts[i]);
    if (span->category != CATEGORY_LOADER) /* a step's name stays the schema's */
        copy.name = intern_string(strings, span->name);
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
