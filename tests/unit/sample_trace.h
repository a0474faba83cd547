/* Builds a trace in memory, one step at a time, on a clock that only sample_spend moves. Here the
 * program imports `a`, which runs for 5 ms and then imports `b`:
 *
 *     struct sample sample = {0};
 *     sample_process(&sample, 100);
 *     sample_import(&sample, "a", 1);
 *     sample_spend(&sample, 5 * MS);
 *     sample_load(&sample, "b", 1, 2 * MS);
 *     sample_import_end(&sample);
 *     struct trace *trace = sample_finish(&sample);
 *
 * The program's file is /app/__main__.py, and that of a module `a` is /app/a.py. */
#ifndef IMPORTTRACE_TESTS_UNIT_SAMPLE_TRACE_H
#define IMPORTTRACE_TESTS_UNIT_SAMPLE_TRACE_H

#include "trace/read/builder.h"

#define MS INT64_C(1000000)

struct sample {
    struct builder builder;
    struct process *process; /* the current one */
    struct track *track;     /* the current thread */
    int64_t now_ns;
};

/* These set an argument of the next process, or of the next span to begin or end. */
void sample_text(struct sample *sample, enum key key, const char *text);
void sample_number(struct sample *sample, enum key key, int64_t number);
void sample_flag(struct sample *sample, enum key key);
void sample_list(struct sample *sample, enum key key, const char *only_item);

/* Adds an importtrace_use to the current process, with the arguments that were set. */
void sample_use(struct sample *sample);

/* Starts a process that will exit normally, and moves to its main thread. */
void sample_process(struct sample *sample, int64_t pid);

/* Moves to a thread of the current process. The main thread's id is the pid. */
void sample_thread(struct sample *sample, int64_t id);

/* Moves the clock on. The time goes to the innermost open span of every thread. */
void sample_spend(struct sample *sample, int64_t time_ns);

void sample_begin(struct sample *sample, enum category category, const char *name);
void sample_end(struct sample *sample);

/* A whole span with nothing inside it. */
void sample_span(struct sample *sample, enum category category, const char *name, int64_t time_ns);

/* Begins the `import` span of a statement at `line` of the module that is running. */
void sample_statement(struct sample *sample, const char *target, int line);

/* Begins a statement, the `module` that it loads, and that module's body. */
void sample_import(struct sample *sample, const char *module, int line);

/* Ends those three spans. Arguments that were set just before go to the `module`. */
void sample_import_end(struct sample *sample);

/* A whole import of a module that runs for `time_ns` and imports nothing. */
void sample_load(struct sample *sample, const char *module, int line, int64_t time_ns);

/* A statement that finds its module in sys.modules, and takes no time. */
void sample_hit(struct sample *sample, const char *module, int line);

/* Spans that are still open become unfinished. The caller frees the trace. */
struct trace *sample_finish(struct sample *sample);

#endif
