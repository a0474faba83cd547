/* Part of probe.bpf.c: checks the offsets that no file describes, on a thread that has stopped
 * where it is known what they must lead to. */

enum {
    MOST_FAILED_CHECKS = 3
};

/* Whether the cursor is at a code object. The offsets used here were already checked against the
 * interpreter's file. */
INLINE bool is_at_code(struct thread *self)
{
    __u64 code = self->at.code;
    return is_a(self, read_word(code + self->layout.code_name), TYPE_IS_STR) &&
           is_a(self, read_word(code + self->layout.code_lines), TYPE_IS_BYTES);
}

/* An ASCII string ends in its only NUL. */
INLINE bool text_fits(struct thread *self, __u64 str)
{
    const struct layout *layout = &self->layout;
    __u32 end =
        read_half(str + layout->str_ascii_data + member(self, str, SEQUENCE_LENGTH) - 3) >> 16;
    return !(member(self, str, STR_STATE) >> (layout->str_kind_shift & 31) & STR_ASCII) ||
           (end > 0 && end < 0x80);
}

INLINE bool frame_fits(struct thread *self)
{
    const struct layout *layout = &self->layout;
    __u64 code = self->at.code;
    __u64 units =
        layout->old_code
            ? member(self, read_word(code + layout->code_instructions), SEQUENCE_LENGTH) / 2
            : member(self, code, SEQUENCE_LENGTH);
    locate_instruction(self);
    __u32 instruction = self->record.number;
    self->record.number = 0;
    return self->at.frame == self->record.frame && is_at_code(self) && instruction > 0 &&
           instruction < units && text_fits(self, read_word(code + layout->code_name)) &&
           is_a(self, read_word(self->at.frame + layout->frame_globals), TYPE_IS_DICT);
}

/* If the layout is right, the field for the exception being raised is empty, and the next one, the
 * list of exceptions being handled, is not. */
INLINE bool thread_fits(struct thread *self)
{
    const struct layout *layout = &self->layout;
    __u64 raised = self->state + layout->thread_exception;
    __u64 handled = raised + (layout->old_code ? 56 : layout->exception_is_pair ? 24 : 8);
    return self->state && !read_word(raised) && read_word(handled);
}

INLINE bool interpreter_fits(struct thread *self, __u64 runtime)
{
    const struct layout *layout = &self->layout;
    __u64 interpreter = read_word(self->state + layout->thread_interpreter);
    __u64 first = read_word(interpreter + layout->interpreter_threads);
    __u64 next = read_word(interpreter + layout->interpreter_next);
    __u64 modules = read_word(interpreter + layout->interpreter_modules);
    /* Its neighbours, the dicts of sys and builtins, have a __name__, so finding one means a wrong
     * offset. It may be NULL outside importlib, as it is at exit. */
    bool modules_fit = modules ? open_dict(self, modules) && !look_up(self, WORD_DUNDER_NAME)
                               : !self->at.in_importlib;
    return read_word(runtime + layout->runtime_interpreters) &&
           (!next || read_word(next + layout->interpreter_modules)) &&
           read_word(first + layout->thread_interpreter) == interpreter &&
           read_word(interpreter + layout->interpreter_id) >> 32 == 0 && modules_fit;
}

/* Each of importlib's functions has an argument, a caller, and a place in the thread's stack. */
INLINE bool importlib_frame_fits(struct thread *self)
{
    struct cursor top = self->at;
    __u64 chunk = read_word(self->state + self->layout.thread_stack);
    __u64 older = read_word(chunk + self->layout.stack_previous);
    bool fits = is_a(self, member(self, local(self, 0), OBJECT_TYPE), TYPE_IS_TYPE) &&
                (self->layout.old_code ? older == top.previous
                                       : top.frame - chunk < read_word(chunk + 8) &&
                                             (!older || read_word(older + 8))) &&
                move_up(self) && is_at_code(self);
    self->at = top;
    return fits;
}

INLINE bool importlib_globals_fit(struct thread *self)
{
    open_dict(self, read_word(self->at.frame + self->layout.frame_globals));
    if (contains(self, read_word(self->dict.first_key)) != FLAG_SUCCEEDED ||
        !look_up(self, WORD_CALL_WITH_FRAMES_REMOVED))
        return false;
    open_attributes(self, look_up(self, WORD_DUNDER_SPEC));
    return is_a(self, look_up(self, WORD_NAME), TYPE_IS_STR);
}

/* Only in a search is the frame sure to be that of a function of importlib._bootstrap. */
GLOBAL int find_mismatch(struct thread *self, __u64 runtime, int is_search)
{
    if (!self || !thread_fits(self))
        return MISMATCH_THREAD;
    if (!frame_fits(self) || (is_search && !importlib_frame_fits(self)))
        return MISMATCH_FRAME;
    if (is_search && !importlib_globals_fit(self))
        return MISMATCH_DICT;
    return interpreter_fits(self, runtime) ? MISMATCH_NONE : MISMATCH_INTERPRETER;
}

/* Checks until a search has passed. A single failure proves nothing, since a page
 * may be swapped out. False once the build is refused. */
INLINE bool check_layout(struct thread *self, struct shared_target *target, int point)
{
    /* C code may import while the thread has no frame. */
    bool is_import = point == POINT_IMPORT && (self->at.frame || !self->state);
    if (!target->search_fits && (point == POINT_LOCK || (is_import && !target->import_fits))) {
        bool is_search = point == POINT_LOCK && self->at.in_importlib;
        int mismatch = find_mismatch(self, target->runtime, is_search);
        target->failed_checks = mismatch ? target->failed_checks + 1 : 0;
        if (target->failed_checks >= MOST_FAILED_CHECKS)
            target->mismatch = mismatch;
        if (!mismatch) {
            target->import_fits = true;
            target->search_fits = is_search;
        }
    }
    return !target->mismatch;
}
