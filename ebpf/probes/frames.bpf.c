/* Part of probe.bpf.c: finds the thread's Python frames and walks up them with a cursor. */

enum {
    MOST_THREAD_STATES = 2048,
    MOST_FRAMES = 512,
    MOST_STACK_LINKS = 2048
};

INLINE bool is_current(struct work *work, __u64 state)
{
    return read_word(state + work->layout.thread_id) == work->thread_pointer &&
           (read_half(state + work->layout.thread_status) & THREAD_ACTIVE);
}

/* One step through the thread states of all interpreters. False once the search is over. */
ONCE int try_next_state(struct work *work)
{
    if (!work)
        return false;
    if (work->state) {
        work->state = read_word(work->state + work->layout.thread_next);
    } else if (work->interpreter) {
        work->state = read_word(work->interpreter + work->layout.interpreter_threads);
        work->interpreter = read_word(work->interpreter + work->layout.interpreter_next);
    } else {
        return false;
    }
    return !is_current(work, work->state);
}

ONCE int find_thread_state(struct work *work, __u64 runtime)
{
    if (!work)
        return 0;
    if (work->layout.runtime_current_thread) {
        work->state = read_word(runtime + work->layout.runtime_current_thread);
    } else if (!is_current(work, work->state)) {
        work->state = 0;
        work->interpreter = read_word(runtime + work->layout.runtime_interpreters);
        for (int i = 0; i < MOST_THREAD_STATES; i++)
            if (!try_next_state(work))
                return 0;
        work->state = 0;
    }
    return 0;
}

INLINE __u64 top_frame(struct work *work)
{
    __u64 frame = read_word(work->state + work->layout.thread_frame);
    return work->layout.thread_has_cframe ? read_word(frame + work->layout.cframe_frame) : frame;
}

ONCE int identify_greenlet(struct work *work)
{
    if (!work)
        return 0;
    __u64 link = read_word(work->state + work->layout.thread_stack);
    for (int i = 0; i < MOST_STACK_LINKS && link; i++) {
        work->record.greenlet = link;
        link = read_word(link + work->layout.stack_previous);
    }
    return 0;
}

/* Reading the target is most of a probe's cost, so this remembers what it can. */
ONCE int identify_function(struct work *work)
{
    if (!work)
        return 0;
    __u64 code = work->at.code, name = read_word(code + work->layout.code_name);
    __u64 index = code * 0x9e3779b97f4a7c15 >> 32;
    asm volatile("" : "+r"(index)); /* The verifier must see the bound that follows. */
    struct known_code *known = &work->known[index % KNOWN_CODES];
    if (known->code != code || known->name != (__u32)name) {
        if (word_of(work, read_word(code + work->layout.code_file)) != WORD_IMPORTLIB_FILE)
            return 0;
        *known = (struct known_code){code, name, word_of(work, name)};
    }
    work->at.in_importlib = true;
    work->at.function = known->function;
    return 0;
}

INLINE __u64 frame_word(struct work *work, __u64 offset)
{
    return work->frame_head[offset / 8 % FRAME_HEAD_WORDS];
}

/* Moves the cursor to `frame`, or past it if it only marks a call from C. False at the end. */
ONCE int move_to(struct work *work, __u64 frame)
{
    if (!work)
        return false;
    const struct layout *layout = &work->layout;
    for (int i = 0; i < 4 && frame; i++) {
        __u64 size = layout->frame_locals;
        bpf_probe_read_user(work->frame_head,
                            size < sizeof work->frame_head ? size : sizeof work->frame_head,
                            (void *)frame);
        __u8 owner = frame_word(work, layout->frame_owner) >> layout->frame_owner % 8 * 8;
        if (!layout->frame_owner || owner < FRAME_FIRST_SHIM_OWNER)
            break;
        frame = frame_word(work, layout->frame_previous);
    }
    work->at = (struct cursor){.frame = frame};
    if (!frame)
        return false;
    work->at.previous = frame_word(work, layout->frame_previous);
    work->at.code = frame_word(work, layout->frame_code) & ~REFERENCE_TAG_MASK;
    identify_function(work);
    return true;
}

INLINE bool move_up(struct work *work)
{
    return move_to(work, work->at.previous);
}

/* The function at the cursor, whether or not it is importlib's. */
INLINE int any_function(struct work *work)
{
    return word_of(work, read_word(work->at.code + work->layout.code_name));
}

INLINE __u64 local(struct work *work, int index)
{
    return read_word(work->at.frame + work->layout.frame_locals + 8 * index) & ~REFERENCE_TAG_MASK;
}

/* Whether importlib, at the cursor, is importing a parent package or a name in a fromlist. */
ONCE int is_importing_for_itself(struct work *work)
{
    if (!work || work->at.function != WORD_CALL_WITH_FRAMES_REMOVED)
        return false;
    struct cursor start = work->at;
    move_up(work);
    int caller = work->at.function;
    work->at = start;
    return caller == WORD_FIND_AND_LOAD_UNLOCKED || caller == WORD_HANDLE_FROMLIST;
}

ONCE int step_towards_load(struct work *work)
{
    if (!work)
        return false;
    int callee = work->at.function;
    if (!move_up(work)) {
        work->record.within = WITHIN_NOTHING;
        return false;
    }
    if (callee != WORD_FIND_SPEC &&
        (callee != WORD_LOAD_UNLOCKED || work->at.function != WORD_FIND_AND_LOAD_UNLOCKED))
        return true;
    work->record.within = work->at.frame;
    return false;
}

/* No C function marks the end of every load, so each record names the load that it is inside. The
 * tracer takes the deeper ones to be over. */
ONCE int find_load_around(struct work *work)
{
    if (!work)
        return 0;
    __u64 interpreter = read_word(work->state + work->layout.thread_interpreter);
    work->record.interpreter = read_half(interpreter + work->layout.interpreter_id);
    work->record.within = WITHIN_UNKNOWN;
    for (int i = 0; i < MOST_FRAMES; i++)
        if (!step_towards_load(work))
            break;
    return identify_greenlet(work);
}
