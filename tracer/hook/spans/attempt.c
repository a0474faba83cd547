#include "hook/spans/attempt.h"

#include "hook/recorder.h"

static _Thread_local uint64_t latest_ns[SAW_EVENTS];
static _Thread_local struct {
    const struct span *span;
    struct writer *writer;
    bool expects_a_run;
} draft;
/* Of all threads. A thread's own variables cost a call to reach, which a hot import would feel. */
static atomic_uint drafts;

/* The table of hits also remembers which sites have failed, and whether code ran when they did.
 * The high bits choose the slot, so a marker shares the cache line of its site. */
static uint64_t marker_of(uint64_t fingerprint, bool ran)
{
    return (fingerprint ^ (ran ? 4 : 2)) | 1;
}

INLINED bool attempt_is_drafted(void)
{
    return drafts && draft.span && draft.span->opened_in == recorder_generation();
}

static void end_draft(void)
{
    span_redirect(draft.span, NULL);
    free(draft.writer);
    draft.writer = NULL;
    draft.span = NULL;
    drafts--;
}

void attempt_keep(const struct span *span)
{
    if (!drafts || draft.span != span)
        return;
    if (attempt_is_drafted() && recorder_acquire()) {
        writer_keep_draft(draft.writer);
        recorder_release();
    }
    end_draft();
}

void attempt_saw(enum attempt_event event)
{
    latest_ns[event] = writer_now_ns();
    /* This may be called with the trace locked, so the draft goes out with its next event. */
    if (draft.span && (event == SAW_LOAD || (event == SAW_RUN && !draft.expects_a_run)))
        draft.writer->is_kept = true;
}

bool attempt_has_seen(const struct span *span, enum attempt_event event)
{
    return span->start_ns && latest_ns[event] >= span->start_ns;
}

void attempt_begin(struct span *span, uint64_t fingerprint)
{
    bool ran = hits_seem_known(marker_of(fingerprint, true));
    if (draft.span || !(ran || hits_seem_known(marker_of(fingerprint, false))))
        return;
    /* The spans around it must not start in a draft that is thrown away. */
    struct writer *writer = span_acquire_before(span);
    if (!writer)
        return;
    draft.writer = malloc(sizeof *draft.writer);
    if (draft.writer) {
        writer_start_draft(draft.writer, writer);
        span_redirect(span, draft.writer);
        drafts++;
        draft.span = span;
        draft.expects_a_run = ran;
        span_start_at(span, writer_now_ns());
    }
    recorder_release();
}

void attempt_close_fruitless(struct span *span, uint64_t fingerprint, uint64_t outcome,
                             bool (*describe)(struct span *span, uint64_t key, struct repeat more))
{
    SET_EXCEPTION_ASIDE(failure);
    bool ran = attempt_has_seen(span, SAW_RUN), counted = false;
    uint64_t key = hits_mix(marker_of(fingerprint, ran), outcome) | 1;
    struct writer *writer = recorder_acquire();
    if (writer) {
        hits_count(writer, marker_of(fingerprint, ran));
        if (!hits_seem_known(key)) {
            hits_count(writer, key);
        } else if (draft.span == span && attempt_is_drafted() && !draft.writer->is_kept) {
            uint64_t end_ns = writer_now_ns(), queued_ns = span_queued_until(span, end_ns);
            struct repeat more = {.error = peek_type_name(failure.type),
                                  .total_ns = end_ns - span->start_ns - queued_ns + 1,
                                  .ran = ran};
            hits_add_time(key, more.total_ns);
            counted = hits_count(writer, key) == HIT_COUNTED || describe(span, key, more);
        }
        recorder_release();
    }
    if (counted) {
        end_draft();
        span_discard(span);
        return;
    }
    attempt_keep(span);
    failure_restore(&failure);
    span_close(span);
    failure = failure_fetch();
}
