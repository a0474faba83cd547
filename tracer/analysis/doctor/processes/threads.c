#include "analysis/doctor/processes/threads.h"

const char *thread_words(struct doctor *doctor, const struct track *track)
{
    if (track->id == track->process->pid)
        return "the main thread";
    if (track_is_greenlet(track) || !track->name)
        return words_track(doctor->arena, track);
    return FORMAT(doctor, "thread '%s'", track->name);
}

const struct span *open_at(const struct track *track, int64_t time_ns)
{
    const struct span *found = NULL;
    for (const struct span *span = track->first_span; span && span->start_ns <= time_ns;) {
        bool is_open = span->unfinished || time_ns <= span->end_ns;
        found = is_open ? span : found;
        span = is_open ? span->first_child : span->next_sibling;
    }
    return found;
}

const struct span *running_elsewhere(const struct process *process, const struct track *own,
                                     const char *name, int64_t time_ns)
{
    for (size_t i = 0; i < process->track_count; i++) {
        const struct span *span =
            process->tracks[i] == own ? NULL : open_at(process->tracks[i], time_ns);
        if (span && (span = module_running(span, name)))
            return span;
    }
    return NULL;
}

bool waits_for_ever(const struct doctor *doctor, const struct span *span)
{
    if (span->category != CATEGORY_LOCK || !span->unfinished)
        return false;
    /* A daemon thread may be anywhere when its process leaves by itself. */
    enum ending_kind kind = evidence_of(doctor->evidence, process_of(span))->kind;
    return span->end_ns >= process_of(span)->end_ns &&
           (kind == ENDING_UNKNOWN || kind == ENDING_SIGNAL || kind == ENDING_INTERRUPTED);
}

const struct span *effect_before(const struct span *module, const char *kind, int64_t time_ns)
{
    const struct span *found = NULL;
    for (const struct span *span = module; span && span->start_ns <= time_ns;
         span = span_next_within(module, span, true))
        if (span->category == CATEGORY_EFFECT && arg_is(span->args, KEY_KIND, kind))
            found = span;
    return found;
}

void add_thread(struct doctor *doctor, struct finding *finding, const struct span *span,
                const char *doing)
{
    ADD_EVIDENCE(doctor, finding, "In %s, which %s:", thread_words(doctor, span->track), doing);
    add_chain(doctor, finding, span);
}
