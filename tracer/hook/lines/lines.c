/* From 3.12, a call of a Python function is taken to last until the next call or line, so an
 * operator after it counts as part of it. Before 3.12, a call of a class goes under its __init__ or
 * __new__, and under no callee if those are in C. */
#include "hook/lines/lines.h"

#include "hook/compat/watch.h"
#include "hook/intercept/install.h"
#include "hook/lines/clock.h"
#include "hook/lines/tally.h"
#include "hook/metadata.h"
#include "hook/spans/failure.h"

enum {
    /* A process that is killed loses no more of its finished statements than this. */
    BATCH_NS = 5000000,
    BATCH_CALLEES = 1024,
    /* A statement with so many events in so little time is left to run at full speed. */
    LOOP_EVENTS = 2000,
    LOOP_NS = LOOP_EVENTS * 1000
};

/* The code of a module, or of a class in it. */
struct scope {
    struct watch watch; /* first, so that one is the other */
    struct body *body;
};

struct body {
    struct scope module, *innermost;
    struct span *span;
    struct tally tally;
    unsigned generation;
    struct body_clock clock;
    struct elapsed counted_until, call_start;
    struct elapsed in_calls; /* all that callees have been given */
    uint64_t loop_start_ns;
    unsigned loop_events;
    struct callee_name callee; /* empty between calls */
    bool is_lost;
};

static const struct span_kind body_kind;

static struct body *body_of(struct span *span)
{
    return span_is(span, &body_kind) ? *SPAN_DETAIL(struct body *, span) : NULL;
}

static struct body *body_watched_by(struct watch *watch)
{
    return ((struct scope *)watch)->body;
}

/* A forked child starts from the fork, as its spans do. */
static void follow_generation(struct body *body)
{
    if (body->generation == recorder_generation())
        return;
    body->generation = recorder_generation();
    body->counted_until = body->call_start =
        body_clock_restart(&body->clock, recorder_generation_start_ns());
    tally_forget_times(&body->tally);
}

static struct elapsed clock_of(struct body *body)
{
    follow_generation(body);
    return body_clock_read(&body->clock);
}

static void write_tally(struct writer *writer, struct body *body)
{
    writer_text(writer, KEY_FILE, peek_text(body->module.watch.code->co_filename));
    tally_write(&body->tally, writer);
}

static void write_batch(struct body *body)
{
    SET_EXCEPTION_ASIDE(pending);
    struct track_clock *track;
    follow_generation(body);
    struct writer *writer = span_acquire_inside(body->span, &track);
    if (!writer) {
        tally_forget_times(&body->tally);
        return;
    }
    writer_event(writer, 'i', CATEGORY_LINES, TEXT("lines"), track, writer_now_ns(), 0);
    write_tally(writer, body);
    writer_done(writer);
    writer_flush(writer);
    recorder_release();
}

static void on_lost(struct watch *watch, const char *why)
{
    struct body *body = body_watched_by(watch);
    if (body->is_lost)
        return;
    body->is_lost = true;
    if (body->tally.count)
        write_batch(body);
    SET_EXCEPTION_ASIDE(pending);
    hooks_note_blind_spot(why);
}

static void require_memory(struct body *body, bool had_it)
{
    if (!had_it)
        on_lost(&body->module.watch, "Some modules have only their first lines: memory ran out.");
}

/* Gives the time up to now to the running statement, and ends its call. */
static void count_time(struct body *body)
{
    struct elapsed now = clock_of(body);
    tally_add_time(&body->tally, elapsed_between(body->counted_until, now));
    body->counted_until = now;
    if (!body->callee.length)
        return;
    struct elapsed call = elapsed_between(body->call_start, now);
    body->in_calls = elapsed_sum(body->in_calls, call);
    require_memory(body, tally_add_call(&body->tally, &body->callee, call));
    body->callee.length = 0;
}

/* Counts an event within the running statement. */
static bool wants_events(struct body *body)
{
    struct timed_statement *running = tally_running(&body->tally);
    if (!running || body->is_lost)
        return !body->is_lost;
    if (!running->is_fast_loop && ++body->loop_events % LOOP_EVENTS == 0) {
        struct elapsed now = clock_of(body);
        uint64_t now_ns = now.time_ns - now.queued_ns;
        running->is_fast_loop = now_ns - body->loop_start_ns < LOOP_NS;
        body->loop_start_ns = now_ns;
    }
    return !running->is_fast_loop;
}

static bool on_call_ended(struct watch *watch)
{
    struct body *body = body_watched_by(watch);
    if (body->callee.length && !body->is_lost)
        count_time(body);
    return wants_events(body);
}

static bool on_call(struct watch *watch, PyObject *callable, PyObject *globals)
{
    struct body *body = body_watched_by(watch);
    if (!on_call_ended(watch))
        return false;
    if (body->tally.callee_count >= BATCH_CALLEES)
        write_batch(body);
    if (body->tally.count) {
        callee_name_of(&body->callee, callable, globals);
        body->call_start = clock_of(body);
    }
    return true;
}

static bool on_line(struct watch *watch, int line)
{
    struct body *body = body_watched_by(watch);
    const struct timed_statement *running = tally_running(&body->tally);
    if (line <= 0 || body->is_lost)
        return false;
    /* A class is one statement, so a line of its body only ends a call. */
    if (watch != &body->module.watch)
        return !body->callee.length || on_call_ended(watch);
    if (running && line >= running->first && line <= running->last)
        return on_call_ended(watch);
    if (running)
        count_time(body);
    if (body->tally.unwritten_ns >= BATCH_NS)
        write_batch(body);
    require_memory(body, tally_enter_line(&body->tally, line));
    body->loop_events = 0;
    body->loop_start_ns = body->counted_until.time_ns - body->counted_until.queued_ns;
    return true;
}

static struct watch *current_watch(void)
{
    struct body *body = body_of(span_current());
    return body ? &body->innermost->watch : NULL;
}

static void on_child(struct span *span, int change)
{
    struct body *body = body_of(span);
    follow_generation(body);
    if (change > 0)
        body_clock_enter_child(&body->clock);
    else
        body_clock_leave_child(&body->clock);
    watch_pause(&body->innermost->watch, change);
}

static void on_child_written(struct span *span, uint64_t duration_ns)
{
    struct body *body = body_of(span);
    follow_generation(body);
    body->clock.left_out.time_ns += duration_ns;
}

static void write_outcome(struct writer *writer, struct span *span, struct failure failure)
{
    failure_write_type(writer, span, failure);
    if (!body_of(span)->is_lost)
        write_tally(writer, body_of(span));
}

static const struct span_kind body_kind = {CATEGORY_LOADER,
                                           .runs_module_code = true,
                                           .start_row = span_start_step,
                                           .write_outcome = write_outcome,
                                           .on_child = on_child,
                                           .on_child_written = on_child_written};

static void finish(struct body *body)
{
    watch_end(&body->module.watch);
    /* An empty module has no line. */
    if (!body->tally.count && !body->is_lost)
        require_memory(body, tally_enter_line(&body->tally, 1));
    if (!body->is_lost)
        count_time(body);
    span_close(body->span);
}

bool lines_run_body(struct body_run run, struct span *parent, PyObject **result)
{
    PyObject *code = recorder_settings()->lines ? run.code : NULL;
    struct body *body = code && PyCode_Check(code) ? calloc(1, sizeof *body) : NULL;
    if (!body)
        return false;
    body->module = (struct scope){{.code = (PyCodeObject *)code}, body};
    body->innermost = &body->module;
    const char *problem = watch_begin(&body->module.watch);
    if (problem) {
        hooks_note_blind_spot(problem);
    } else {
        body_clock_start(&body->clock);
        body->span = span_open(parent, &body_kind, text_from_string(LOADER_BODY));
        *SPAN_DETAIL(struct body *, body->span) = body;
        body->generation = recorder_generation();
        body->counted_until.time_ns = body->span->start_ns;
        *result = run.start(run.context);
        finish(body);
    }
    tally_free(&body->tally);
    free(body);
    return !problem;
}

/* A generic class is built one frame further in. */
static bool is_class_statement_of(const struct body *body, struct frame *frame)
{
    const PyCodeObject *code = body->innermost->watch.code;
    if (frame && frame_code(frame) != code && !body->callee.length)
        frame = frame_caller(frame);
    return frame && frame_code(frame) == code;
}

/* Builds a class while its body is watched in place of the code around it. The scope is on the
 * heap, because other greenlets read it. */
static PyObject *build_class_watched(struct body *body, const struct call *call)
{
    struct scope *outer = body->innermost;
    PyObject *function = PyVectorcall_NARGS(call->nargsf) ? call->args[0] : NULL;
    struct scope *inner = function && is_python_function(function) && !body->is_lost
                              ? calloc(1, sizeof *inner)
                              : NULL;
    watch_pause(&outer->watch, 1);
    if (inner) {
        *inner = (struct scope){{.code = (PyCodeObject *)PyFunction_GET_CODE(function)}, body};
        body->innermost = watch_begin(&inner->watch) ? outer : inner;
    }
    PyObject *class = call_through(call);
    if (body->innermost != outer)
        watch_end(&body->innermost->watch);
    body->innermost = outer;
    watch_pause(&outer->watch, -1);
    free(inner);
    return class;
}

/* The calls in a class's body are callees of their own, and the rest of its time goes to what built
 * it. Only the result tells which metaclass that was. */
static PyObject *on_build_class(const struct call *call)
{
    struct body *body = body_of(span_current());
    if (!body || !body->tally.count || !is_class_statement_of(body, frame_current()))
        return call_through(call);
    body->callee.length = 0;
    struct elapsed start = clock_of(body), earlier_calls = body->in_calls;
    unsigned generation = body->generation;
    PyObject *class = build_class_watched(body, call);
    if (body->callee.length && !body->is_lost)
        count_time(body);
    body->call_start = generation == body->generation
                           ? elapsed_sum(start, elapsed_between(earlier_calls, body->in_calls))
                           : body->counted_until;
    callee_name_of_builder(&body->callee, class);
    on_call_ended(&body->innermost->watch);
    return class;
}

HOOK(build_class, on_build_class, "builtins", "__build_class__", .optional = true,
     .for_lines = true);

void lines_start(void)
{
    static const struct watch_events events = {current_watch, on_line, on_call, on_call_ended,
                                               on_lost};
    watch_prepare(&events);
    hooks_install(recorder_settings());
}

void lines_stop(void)
{
    watch_release();
}
