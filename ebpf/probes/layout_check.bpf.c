/* Part of probe.bpf.c: checks the offsets that no file describes, on a thread that has stopped
 * where it is known what they must lead to. */

enum {
    MOST_FAILED_CHECKS = 3
};

/* The file has shown where a code object keeps these. */
INLINE bool is_at_code(struct work *work)
{
    __u64 code = work->at.code;
    return is_a(work, read_word(code + work->layout.code_name), TYPE_IS_STR) &&
           is_a(work, read_word(code + work->layout.code_lines), TYPE_IS_BYTES);
}

/* An ASCII string ends in its only NUL. */
INLINE bool text_fits(struct work *work, __u64 str)
{
    const struct layout *layout = &work->layout;
    __u32 end =
        read_half(str + layout->str_ascii_data + member(work, str, SEQUENCE_LENGTH) - 3) >> 16;
    return !(member(work, str, STR_STATE) >> (layout->str_kind_shift & 31) & STR_ASCII) ||
           (end > 0 && end < 0x80);
}

INLINE bool frame_fits(struct work *work)
{
    const struct layout *layout = &work->layout;
    __u64 code = work->at.code;
    __u64 units =
        layout->old_code
            ? member(work, read_word(code + layout->code_instructions), SEQUENCE_LENGTH) / 2
            : member(work, code, SEQUENCE_LENGTH);
    locate_instruction(work);
    __u32 instruction = work->record.number;
    work->record.number = 0;
    return work->at.frame == work->record.frame && is_at_code(work) && instruction > 0 &&
           instruction < units && text_fits(work, read_word(code + layout->code_name)) &&
           is_a(work, read_word(work->at.frame + layout->frame_globals), TYPE_IS_DICT);
}

/* No exception is being raised, and after its place comes the list of those being handled. */
INLINE bool thread_fits(struct work *work)
{
    const struct layout *layout = &work->layout;
    __u64 raised = work->state + layout->thread_exception;
    __u64 handled = raised + (layout->old_code ? 56 : layout->exception_is_pair ? 24 : 8);
    return work->state && !read_word(raised) && read_word(handled);
}

INLINE bool interpreter_fits(struct work *work, __u64 runtime)
{
    const struct layout *layout = &work->layout;
    __u64 interpreter = read_word(work->state + layout->thread_interpreter);
    __u64 thread = read_word(interpreter + layout->interpreter_threads);
    __u64 next = read_word(interpreter + layout->interpreter_next);
    __u64 modules = read_word(interpreter + layout->interpreter_modules);
    /* sys.modules is gone at exit. Beside it are the dicts of sys and builtins, with a __name__. */
    bool modules_fit = modules ? open_dict(work, modules) && !look_up(work, WORD_DUNDER_NAME)
                               : !work->at.in_importlib;
    return read_word(runtime + layout->runtime_interpreters) &&
           (!next || read_word(next + layout->interpreter_modules)) &&
           read_word(thread + layout->thread_interpreter) == interpreter &&
           read_word(interpreter + layout->interpreter_id) >> 32 == 0 && modules_fit;
}

/* Each of importlib's functions has an argument, a caller, and a place in the thread's stack. */
INLINE bool importlib_frame_fits(struct work *work)
{
    struct cursor top = work->at;
    __u64 chunk = read_word(work->state + work->layout.thread_stack);
    __u64 older = read_word(chunk + work->layout.stack_previous);
    bool fits = is_a(work, member(work, local(work, 0), OBJECT_TYPE), TYPE_IS_TYPE) &&
                (work->layout.old_code ? older == top.previous
                                       : top.frame - chunk < read_word(chunk + 8) &&
                                             (!older || read_word(older + 8))) &&
                move_up(work) && is_at_code(work);
    work->at = top;
    return fits;
}

INLINE bool importlib_globals_fit(struct work *work)
{
    open_dict(work, read_word(work->at.frame + work->layout.frame_globals));
    if (contains(work, read_word(work->dict.first_key)) != FLAG_SUCCEEDED ||
        !look_up(work, WORD_CALL_WITH_FRAMES_REMOVED))
        return false;
    open_attributes(work, look_up(work, WORD_DUNDER_SPEC));
    return is_a(work, look_up(work, WORD_NAME), TYPE_IS_STR);
}

ONCE int find_mismatch(struct work *work, __u64 runtime)
{
    if (!work || !thread_fits(work))
        return MISMATCH_THREAD;
    if (!frame_fits(work) || (work->at.in_importlib && !importlib_frame_fits(work)))
        return MISMATCH_FRAME;
    if (work->at.in_importlib && !importlib_globals_fit(work))
        return MISMATCH_DICT;
    return interpreter_fits(work, runtime) ? MISMATCH_NONE : MISMATCH_INTERPRETER;
}

/* Checks until a search has passed. A single failure proves nothing, since a page
 * may be swapped out. False once the build is refused. */
INLINE bool check_layout(struct work *work, struct probed *target, int point)
{
    /* C code may import while the thread has no frame. */
    bool is_import = point == POINT_IMPORT && (work->at.frame || !work->state);
    if (!target->search_fits && (point == POINT_LOCK || (is_import && !target->import_fits))) {
        int mismatch = find_mismatch(work, target->runtime);
        target->failed_checks = mismatch ? target->failed_checks + 1 : 0;
        if (target->failed_checks >= MOST_FAILED_CHECKS)
            target->mismatch = mismatch;
        if (!mismatch) {
            target->import_fits = true;
            target->search_fits = work->at.in_importlib;
        }
    }
    return !target->mismatch;
}
