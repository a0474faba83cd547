#include "ebpf/spans/open_span.h"

#include <stdlib.h>

#include "ebpf/spans/event.h"
#include "trace/write/private_text.h"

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

static void write_start(const struct open_span *span, struct writer *writer)
{
    const struct import_details *import = &span->import;
    writer_flag(writer, KEY_INHERITED, span->inherited);
    if (span->interpreter)
        writer_integer(writer, KEY_INTERPRETER, span->interpreter);
    if (span->category == CATEGORY_IMPORT) {
        writer_string(writer, KEY_WRITTEN, import->written);
        if (import->level)
            writer_integer(writer, KEY_LEVEL, import->level);
        write_names(writer, KEY_FROMLIST, import->fromlist, import->fromlist_count);
        write_site(writer, &import->site);
    } else if (span->category == CATEGORY_MODULE) {
        writer_string(writer, KEY_STEP, span->module.part);
    } else {
        writer_string(writer, KEY_ROLE, span->category == CATEGORY_FINDER ? ROLE_META : NULL);
        writer_string(writer, KEY_MODULE, span->module_name);
        writer_string(writer, KEY_LOADER, span->module.loader);
        writer_string(writer, KEY_PATH, span->path);
    }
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

static void write_resolution(const struct open_span *span, struct writer *writer,
                             struct track_clock *clock)
{
    const struct resolution *resolution = &span->import.resolution;
    writer_event(writer, 'X', CATEGORY_RESOLVE, text_from_string(span->import.written), clock,
                 span->start_ns, span->start_ns);
    writer_integer(writer, KEY_LEVEL, span->import.level);
    writer_string(writer, KEY_PACKAGE, resolution->package);
    writer_string(writer, KEY_SOURCE, resolution->source);
    writer_string(writer, KEY_BASE, resolution->base);
    writer_string(writer, KEY_RESULT, resolution->base ? span->name : NULL);
    writer_string(writer, KEY_REASON, resolution->reason);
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
    const char **texts[] = {&copy.module_name,      &copy.path,
                            &copy.module.origin,    &copy.module.loader,
                            &copy.failure.error,    &copy.failure.message,
                            &copy.failure.name,     &import->written,
                            &import->site.importer, &import->site.file,
                            &import->site.function};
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
