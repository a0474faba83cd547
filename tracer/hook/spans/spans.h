/* The spans that are open, and when they reach the trace.
 *
 * Open spans live on the heap, in several stacks for a thread, because greenlets swap C stacks in
 * the middle of an import. A span is anchored to a Python frame, and the current stack is the one
 * whose top span is anchored to a frame of the running code.
 *
 * A span's start is written only once something inside it is, so an empty one is a single row or
 * event. */
#ifndef IMPORTTRACE_HOOK_SPANS_SPANS_H
#define IMPORTTRACE_HOOK_SPANS_SPANS_H

#include "hook/peek.h"
#include "hook/usage.h"
#include "trace/write/rows.h"

struct span;

/* The callbacks are optional, and run with the trace locked. */
struct span_kind {
    enum category category;
    bool is_scope; /* never written: it only tells inner hooks where they are */
    /* Of a loader's steps, `extension` and `body` run the module's code. The rest are importlib's.
     */
    bool runs_module_code, is_importlib_step;
    /* Starts the row of an import, a finder or a loader. Other spans are ordinary events. */
    void (*start_row)(struct writer *writer, struct span *span, struct row_times times);
    void (*write_start)(struct writer *writer, struct span *span);
    void (*write_outcome)(struct writer *writer, struct span *span, struct failure failure);
    /* For a span that times its own parts. The first gets 1 as a child opens and -1 as it closes,
     * and runs without the lock. The second is for the children that reach the trace. */
    void (*on_child)(struct span *span, int change);
    void (*on_child_written)(struct span *span, uint64_t duration_ns);
};

enum {
    SPAN_HELD_OBJECTS = 4,
    SPAN_DETAIL_BYTES = 96
};

struct span {
    const struct span_kind *kind;
    struct span *parent, *spare_child;
    struct span *module; /* the nearest module span: this one or an ancestor */
    struct span_stack *stack;
    struct frame *anchor;
    uint64_t start_ns;              /* 0 until needed, for a span opened untimed */
    unsigned opened_in, written_in; /* generations of the recorder */
    bool flush_at_close, counts_waits;
    bool ran_module;  /* for an import: it was no hit */
    bool took_lock;   /* for an import: it took the lock of a module */
    bool is_scope;    /* by its kind, or as a step that the detail leaves out */
    bool in_compiler; /* it is a `compile` step, or inside one */
    bool holds_audit_hook;
    bool is_whole;           /* for write_outcome: its start is in the same row or event */
    uintptr_t furthest_site; /* for a body: the position of its last import statement so far */
    struct text name;
    PyObject *held[SPAN_HELD_OBJECTS]; /* released at the close */
    uint64_t queued_at_start_ns; /* the thread's waits for a core by then, if it counts them */
    _Alignas(8) char detail[SPAN_DETAIL_BYTES]; /* the kind's own struct, which it initialises */
};

#define SPAN_DETAIL(type, span)                                                                    \
    ((void)sizeof(char[sizeof(type) <= SPAN_DETAIL_BYTES ? 1 : -1]), (type *)(void *)(span)->detail)

/* The innermost open span of the running code, or NULL. */
struct span *span_current(void);
/* The open span directly inside it, or NULL. */
struct span *span_inside(const struct span *span);
bool span_is(const struct span *span, const struct span_kind *kind);
/* The import that `span` is a direct part of, or NULL. Accepts NULL. */
struct span *import_around(struct span *span);

/* Each opens a span inside `parent`, which is span_current(). None fails. */
struct span *span_open(struct span *parent, const struct span_kind *kind, struct text name);
struct span *span_open_untimed(struct span *parent, const struct span_kind *kind,
                               struct frame *anchor);
/* For a span that stays open after the hook that opens it has returned. */
struct span *span_leave_open(struct span *parent, const struct span_kind *kind, struct text name);

/* Puts off opening a span for `anchor` that will most likely stay empty. span_current calls `open`
 * first, so whatever does happen inside finds the span. Cancelling gives false if it is too late.
 */
void span_put_off(struct frame *anchor, void (*open)(void));
bool span_cancel(const struct frame *anchor);

/* Sets the start of a span that was opened untimed, or moves it. */
void span_start_at(struct span *span, uint64_t time_ns);

/* How long a span outside all modules has waited for a core. A module measures its own waits. */
uint64_t span_queued_until(const struct span *span, uint64_t time_ns);

/* Writes the span's start now and flushes it, for code that may hang or kill the process. */
void span_publish(struct span *span);

/* Closes the span and any left open inside it. A pending exception is recorded and kept. */
void span_close(struct span *span);

/* Closes the innermost span without writing it. Only for one with nothing written inside. */
void span_discard(struct span *span);

/* A start_row for a loader's step. Its first held object is its path, if it has one. */
void span_start_step(struct writer *writer, struct span *span, struct row_times times);

/* For a module's write_outcome: writes what it has used, and tells its import that it ran. */
void span_finish_module(struct writer *writer, struct span *span, struct usage at_start,
                        bool found);

/* Locks the trace and writes the starts of `around`, if any, and of its ancestors. Gives NULL if
 * nothing can be written. Otherwise add events on `*track` and call recorder_release. */
struct writer *span_acquire_inside(struct span *around, struct track_clock **track);
/* The same for what lies around `span`, whose own start is still held back. */
struct writer *span_acquire_before(struct span *span);
struct track_clock *span_track(struct span *span);

/* Sends the events of the span's stack to a draft or, with NULL, to the trace again. */
void span_redirect(const struct span *span, struct writer *draft);

#endif
