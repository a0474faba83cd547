#include "tests/unit/sample_trace.h"

static struct builder *builder_of(struct sample *sample)
{
    if (!sample->builder.trace)
        builder_start(&sample->builder);
    return &sample->builder;
}

void sample_text(struct sample *sample, enum key key, const char *text)
{
    builder_text(builder_of(sample), key, text);
}

void sample_number(struct sample *sample, enum key key, int64_t number)
{
    builder_set(builder_of(sample), (struct arg){key, ARG_NUMBER, .number = (double)number});
}

void sample_flag(struct sample *sample, enum key key)
{
    builder_set(builder_of(sample), (struct arg){key, ARG_FLAG, .flag = true});
}

void sample_list(struct sample *sample, enum key key, const char *only_item)
{
    struct builder *builder = builder_of(sample);
    struct string_list *list = arena_bytes(&builder->trace->arena, sizeof *list + sizeof only_item);
    list->count = 1;
    list->items[0] = builder_intern(builder, only_item);
    builder_set(builder, (struct arg){key, ARG_LIST, .list = list});
}

void sample_use(struct sample *sample)
{
    APPEND(sample->process->uses, sample->process->use_count,
           (struct metadata){sample->now_ns, builder_take_args(&sample->builder)});
}

void sample_process(struct sample *sample, int64_t pid)
{
    sample_text(sample, KEY_RECORDER, RECORDER_HOOK);
    sample_flag(sample, KEY_REDACTED);
    sample->process = builder_process(&sample->builder, "sample", pid, sample->now_ns);
    sample->process->end_reason = builder_intern(&sample->builder, END_EXIT);
    sample_thread(sample, pid);
}

void sample_thread(struct sample *sample, int64_t id)
{
    sample->track = builder_track(&sample->builder, sample->process, id);
}

void sample_spend(struct sample *sample, int64_t time_ns)
{
    sample->now_ns += time_ns;
}

void sample_begin(struct sample *sample, enum category category, const char *name)
{
    builder_begin(&sample->builder, sample->track, category, name, sample->now_ns);
}

void sample_end(struct sample *sample)
{
    builder_end(&sample->builder, sample->track, sample->now_ns);
}

void sample_span(struct sample *sample, enum category category, const char *name, int64_t time_ns)
{
    sample_begin(sample, category, name);
    sample_spend(sample, time_ns);
    sample_end(sample);
}

static const char *file_of(struct sample *sample, const char *module)
{
    return arena_printf(&sample->builder.trace->arena, "/app/%s.py", module);
}

void sample_statement(struct sample *sample, const char *target, int line)
{
    const struct span *running = sample->track->open;
    if (running && running->category != CATEGORY_MODULE)
        running = running->module;
    const char *importer = running ? running->name : "__main__";
    sample_text(sample, KEY_IMPORTER, importer);
    sample_text(sample, KEY_FILE, file_of(sample, importer));
    sample_number(sample, KEY_LINE, line);
    sample_begin(sample, CATEGORY_IMPORT, target);
}

void sample_import(struct sample *sample, const char *module, int line)
{
    sample_statement(sample, module, line);
    sample_text(sample, KEY_KIND, KIND_SOURCE);
    sample_text(sample, KEY_ORIGIN, file_of(sample, module));
    sample_begin(sample, CATEGORY_MODULE, module);
    sample_begin(sample, CATEGORY_LOADER, "body");
}

void sample_import_end(struct sample *sample)
{
    const struct args *of_module = builder_take_args(&sample->builder);
    sample_end(sample);
    builder_share_args(&sample->builder, of_module);
    if (!arg_find(of_module, KEY_RESULT))
        sample_text(sample, KEY_RESULT, RESULT_LOADED);
    sample_end(sample);
    bool raised = arg_is(of_module, KEY_RESULT, RESULT_RAISED);
    sample_text(sample, KEY_RESULT, raised ? RESULT_FAILED : RESULT_LOADED);
    sample_end(sample);
}

void sample_load(struct sample *sample, const char *module, int line, int64_t time_ns)
{
    sample_import(sample, module, line);
    sample_spend(sample, time_ns);
    sample_import_end(sample);
}

void sample_hit(struct sample *sample, const char *module, int line)
{
    sample_statement(sample, module, line);
    sample_text(sample, KEY_RESULT, RESULT_HIT);
    sample_end(sample);
}

struct trace *sample_finish(struct sample *sample)
{
    return builder_finish(&sample->builder);
}
