#include "hook/spans/spans.h"

#include <pthread.h>

#include "hook/compat/audit_list.h"
#include "hook/metadata.h"
#include "hook/recorder.h"
#include "hook/usage.h"

struct span_stack {
    struct span_stack *next;
    struct span *top;
    struct track_clock track;
    unsigned named_in, drafted_in;
    struct writer *draft;
    struct span *spare_root;
};

/* In one struct, since each variable of a thread costs a call to reach. */
static _Thread_local struct thread {
    struct span_stack *stacks; /* the first has the thread's own id */
    struct frame *put_off_anchor;
    void (*open_put_off)(void);
} thread;
static pthread_key_t stacks_key;
static atomic_uint synthetic_tracks;

/* Handed out when memory runs out, so that hooks need no check. Tracing is off by then. */
static _Thread_local struct span unrecorded;

static void free_stacks(void *first)
{
    for (struct span_stack *stack = first, *next; stack; stack = next) {
        for (struct span *span = stack->spare_root, *child; span; span = child) {
            child = span->spare_child;
            free(span);
        }
        next = stack->next;
        free(stack);
    }
    thread.stacks = NULL;
}

static void renumber_in_child(void)
{
    if (thread.stacks)
        thread.stacks->track.id = (uint32_t)gettid();
}

static void register_handlers(void)
{
    pthread_atfork(NULL, NULL, renumber_in_child);
    pthread_key_create(&stacks_key, free_stacks);
}

__attribute__((noinline)) static struct span_stack *add_stack(struct span_stack **link)
{
    *link = calloc(1, sizeof **link);
    if (!*link)
        return NULL;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_handlers);
    pthread_setspecific(stacks_key, thread.stacks);
    (*link)->track.id =
        link == &thread.stacks ? (uint32_t)gettid() : FIRST_SYNTHETIC_TRACK + synthetic_tracks++;
    return *link;
}

static struct span_stack *idle_stack(void)
{
    struct span_stack **link = &thread.stacks;
    while (*link && (*link)->top)
        link = &(*link)->next;
    return *link ? *link : add_stack(link);
}

INLINED void span_put_off(struct frame *anchor, void (*open)(void))
{
    thread.put_off_anchor = anchor;
    thread.open_put_off = open;
}

INLINED bool span_cancel(const struct frame *anchor)
{
    bool is_in_time = thread.put_off_anchor == anchor;
    if (is_in_time)
        thread.put_off_anchor = NULL;
    return is_in_time;
}

SELDOM static struct span *find_current(void)
{
    if (thread.put_off_anchor) {
        thread.put_off_anchor = NULL;
        thread.open_put_off();
    }
    struct span *nearest = NULL;
    unsigned least = FRAME_IS_ELSEWHERE;
    for (struct span_stack *stack = thread.stacks; stack; stack = stack->next) {
        unsigned distance = stack->top ? frame_distance(stack->top->anchor) : FRAME_IS_ELSEWHERE;
        if (distance < least) {
            least = distance;
            nearest = stack->top;
        }
    }
    return nearest;
}

__attribute__((noinline)) struct span *span_current(void)
{
    const struct thread own = thread;
    if (RARELY(own.put_off_anchor || !own.stacks || own.stacks->next))
        return find_current();
    struct span *top = own.stacks->top;
    return top && frame_distance(top->anchor) != FRAME_IS_ELSEWHERE ? top : NULL;
}

struct span *span_inside(const struct span *span)
{
    return span->stack && span->stack->top != span ? span->spare_child : NULL;
}

INLINED bool span_is(const struct span *span, const struct span_kind *kind)
{
    return span && span->kind == kind;
}

struct span *import_around(struct span *span)
{
    while (span && span->is_scope)
        span = span->parent;
    return span && span->kind->category == CATEGORY_IMPORT ? span : NULL;
}

/* A span's memory is kept for the next one in the same place. */
__attribute__((noinline)) static struct span *find_memory(struct span *parent)
{
    struct span_stack *stack = parent ? parent->stack : idle_stack();
    struct span **spare = parent ? &parent->spare_child : stack ? &stack->spare_root : NULL;
    if (stack && !*spare && (*spare = calloc(1, sizeof **spare)))
        **spare = (struct span){.parent = parent, .stack = stack};
    if (stack && *spare)
        return *spare;
    recorder_fail("out of memory");
    return &unrecorded;
}

__attribute__((noinline)) struct span *
span_open_untimed(struct span *parent, const struct span_kind *kind, struct frame *anchor)
{
    struct span *span = parent ? parent->spare_child : NULL;
    if (RARELY(!span))
        span = find_memory(parent);
    span->kind = kind;
    span->module = kind->category == CATEGORY_MODULE ? span : parent ? parent->module : NULL;
    span->anchor = anchor;
    span->start_ns = span->furthest_site = 0;
    span->opened_in = recorder_generation();
    span->written_in = 0;
    span->flush_at_close = span->ran_module = span->took_lock = span->counts_waits = false;
    span->is_scope =
        kind->is_scope || (kind->category == CATEGORY_LOADER && recorder_settings()->modules_only);
    span->in_compiler = parent && parent->in_compiler;
    if (RARELY(!span->stack))
        return span;
    span->stack->top = span;
    if (RARELY(kind->category == CATEGORY_MODULE && recorder_settings()->audit)) {
        span->holds_audit_hook = true;
        audit_list_hold();
    }
    if (RARELY(parent && parent->kind->on_child))
        parent->kind->on_child(parent, 1);
    return span;
}

SELDOM static void start_counting_waits(struct span *span)
{
    enum category category = span->kind->category;
    span->counts_waits = category == CATEGORY_IMPORT || category == CATEGORY_STARTUP;
    if (span->counts_waits)
        span->queued_at_start_ns = usage_queued_at(span->start_ns);
}

void span_start_at(struct span *span, uint64_t time_ns)
{
    span->start_ns = time_ns;
    if (RARELY(!span->module))
        start_counting_waits(span);
}

__attribute__((noinline)) static struct span *open_anchored(struct span *parent,
                                                            const struct span_kind *kind,
                                                            struct text name, struct frame *anchor)
{
    struct span *span = span_open_untimed(parent, kind, anchor);
    span->name = name;
    if (span->is_scope)
        return span;
    span_start_at(span, writer_now_ns());
    for (; RARELY(parent && !parent->start_ns); parent = parent->parent)
        span_start_at(parent, span->start_ns);
    return span;
}

INLINED struct span *span_open(struct span *parent, const struct span_kind *kind, struct text name)
{
    return open_anchored(parent, kind, name, frame_current());
}

INLINED struct span *span_leave_open(struct span *parent, const struct span_kind *kind,
                                     struct text name)
{
    return open_anchored(parent, kind, name, parent->anchor);
}

static bool span_is_written(const struct span *span)
{
    return span->written_in == recorder_generation();
}

static bool span_is_inherited(const struct span *span)
{
    return span->opened_in != recorder_generation();
}

SELDOM uint64_t span_queued_until(const struct span *span, uint64_t time_ns)
{
    if (!span->counts_waits || span_is_inherited(span))
        return 0;
    uint64_t queued_ns = usage_queued_at(time_ns);
    return Py_MIN(queued_ns - Py_MIN(span->queued_at_start_ns, queued_ns),
                  time_ns - span->start_ns);
}

struct track_clock *span_track(struct span *span)
{
    return &span->stack->track;
}

void span_start_step(struct writer *writer, struct span *span, struct row_times times)
{
    rows_loader_step(writer, times, span->name.data, peek_text(span->held[0]));
}

void span_finish_module(struct writer *writer, struct span *span, struct usage at_start, bool found)
{
    /* No later reading would make up for an estimate at the end of an outermost module. */
    bool is_outermost = !span->parent || !span->parent->module;
    usage_write_since(writer, at_start, span_track(span)->latest_ns, is_outermost);
    struct span *import = import_around(span->parent);
    if (import && found)
        import->ran_module = true;
}

SELDOM static void write_stack_name(struct writer *writer, struct span_stack *stack,
                                    uint64_t time_ns)
{
    /* A name would keep the draft, and a server may start a thread for each request. */
    if (writer->draft_of && !writer->is_kept && (pid_t)stack->track.id != writer->pid)
        return;
    stack->named_in = recorder_generation();
    /* The header and any note after it have used this track's clock without its stack. */
    if ((pid_t)stack->track.id == writer->pid)
        stack->track.latest_ns = writer->latest_ns;
    metadata_name_track(writer, &stack->track, time_ns);
}

INLINED static void name_stack(struct writer *writer, struct span_stack *stack, uint64_t time_ns)
{
    if (stack->named_in != recorder_generation())
        write_stack_name(writer, stack, time_ns);
}

/* With an `end_ns` it writes the whole span, and leaves that open for the outcome. */
__attribute__((noinline)) static void write_start(struct writer *writer, struct span *span,
                                                  uint64_t end_ns)
{
    if (RARELY(span_is_inherited(span)))
        span->start_ns = recorder_generation_start_ns();
    if (RARELY(!span->start_ns))
        span->start_ns = end_ns ? end_ns : writer_now_ns();
    name_stack(writer, span->stack, span->start_ns);
    span->written_in = recorder_generation();
    const struct span_kind *kind = span->kind;
    if (span->is_scope)
        return;

    struct track_clock *track = &span->stack->track;
    if (kind->start_row)
        kind->start_row(writer, span, (struct row_times){track, span->start_ns, end_ns});
    else
        writer_event(writer, end_ns ? 'X' : 'B', kind->category, span->name, track, span->start_ns,
                     end_ns);
    writer_flag(writer, KEY_INHERITED, span_is_inherited(span));
    if (kind->write_start)
        kind->write_start(writer, span);
    if (!end_ns)
        writer_done(writer);
}

__attribute__((noinline)) static void write_open_starts(struct writer *writer,
                                                        struct span *innermost)
{
    struct span *span = innermost;
    while (span->parent && !span_is_written(span->parent))
        span = span->parent;
    for (; span != innermost; span = span->spare_child)
        write_start(writer, span, 0);
    write_start(writer, innermost, 0);
}

INLINED static void write_starts(struct writer *writer, struct span *innermost)
{
    if (innermost && !span_is_written(innermost))
        write_open_starts(writer, innermost);
}

void span_redirect(const struct span *span, struct writer *draft)
{
    span->stack->draft = draft;
    span->stack->drafted_in = recorder_generation();
}

static struct writer *acquire_writer(const struct span_stack *stack)
{
    struct writer *writer = recorder_acquire();
    return RARELY(stack->draft) && writer && stack->drafted_in == recorder_generation()
               ? stack->draft
               : writer;
}

static struct writer *acquire(struct span_stack *stack, struct span *around)
{
    struct writer *writer = stack ? acquire_writer(stack) : NULL;
    if (writer) {
        write_starts(writer, around);
        name_stack(writer, stack, 0);
    }
    return writer;
}

struct writer *span_acquire_inside(struct span *around, struct track_clock **track)
{
    struct span_stack *stack = around ? around->stack : idle_stack();
    struct writer *writer = acquire(stack, around);
    if (writer)
        *track = &stack->track;
    return writer;
}

struct writer *span_acquire_before(struct span *span)
{
    /* A thread is named only once it has an event of its own. */
    bool is_first = span->stack && !span->parent && (pid_t)span->stack->track.id != getpid();
    return is_first ? acquire_writer(span->stack) : acquire(span->stack, span->parent);
}

void span_publish(struct span *span)
{
    struct track_clock *track;
    struct writer *writer = span_acquire_inside(span, &track);
    if (writer) {
        writer_flush(writer);
        recorder_release();
    }
}

/* A finalizer may import, and reuse this span, so it is emptied first. */
__attribute__((noinline)) static void release_held(struct span *span)
{
    PyObject *held[SPAN_HELD_OBJECTS];
    memcpy(held, span->held, sizeof held);
    memset(span->held, 0, sizeof held);
    for (int i = 0; i < SPAN_HELD_OBJECTS; i++)
        Py_XDECREF(held[i]);
}

INLINED void span_discard(struct span *span)
{
    struct span *parent = span->parent;
    if (span->stack)
        span->stack->top = parent;
    if (RARELY(span->holds_audit_hook)) {
        span->holds_audit_hook = false;
        audit_list_release();
    }
    if (RARELY(parent && parent->kind->on_child))
        parent->kind->on_child(parent, -1);
    uintptr_t any = 0;
    for (int i = 0; i < SPAN_HELD_OBJECTS; i++)
        any |= (uintptr_t)span->held[i];
    if (any)
        release_held(span);
}

SELDOM static void tell_parent(const struct span *span, uint64_t end_ns)
{
    struct span *parent = span->parent;
    while (parent && parent->is_scope)
        parent = parent->parent;
    if (parent && parent->kind->on_child_written)
        parent->kind->on_child_written(parent, end_ns - span->start_ns);
}

static void write_end(struct span *span, const struct failure *failure)
{
    uint64_t end_ns = writer_now_ns();
    uint64_t queued_ns = RARELY(!span->parent) ? span_queued_until(span, end_ns) : 0;
    struct writer *writer = acquire_writer(span->stack);
    if (!writer)
        return;
    write_starts(writer, span->parent);
    span->is_whole = !span_is_written(span);
    if (span->is_whole)
        write_start(writer, span, end_ns);
    else if (span->kind->start_row)
        rows_end(writer, &span->stack->track, end_ns);
    else
        writer_event(writer, 'E', span->kind->category, span->name, &span->stack->track, end_ns, 0);
    if (span->kind->write_outcome)
        span->kind->write_outcome(writer, span, *failure);
    if (RARELY(queued_ns))
        writer_microseconds(writer, KEY_QUEUED_US, queued_ns);
    writer_done(writer);
    name_stack(writer, span->stack, end_ns);
    if (RARELY(recorder_settings()->lines))
        tell_parent(span, end_ns);
    if (RARELY(span->flush_at_close))
        writer_flush(writer);
    recorder_release();
}

__attribute__((noinline)) static void close_innermost(struct span *span,
                                                      const struct failure *failure)
{
    if (!span->is_scope && span->stack)
        write_end(span, failure);
    span_discard(span);
}

__attribute__((noinline)) void span_close(struct span *span)
{
    SET_EXCEPTION_ASIDE(failure);
    while (span->stack && span->stack->top != span)
        close_innermost(span->stack->top, &failure);
    close_innermost(span, &failure);
}
