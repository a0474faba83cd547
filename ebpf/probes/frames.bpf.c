/* Part of probe.bpf.c: finds the thread's Python frames and walks up them with a cursor. */

enum {
    MOST_THREAD_STATES = 2048,
    MOST_FRAMES = 512,
    MOST_STACK_LINKS = 2048
};

INLINE bool is_current(struct thread *self, __u64 state)
{
    return read_word(state + self->layout.thread_id + IDENTITY_PAST_THREAD_ID) == self->identity &&
           (read_half(state + self->layout.thread_status) & THREAD_ACTIVE);
}

/* One step through the thread states of all interpreters. False once the search is over. */
GLOBAL int try_next_state(struct thread *self)
{
    if (!self)
        return false;
    if (self->state) {
        self->state = read_word(self->state + self->layout.thread_next);
    } else if (self->interpreter) {
        self->state = read_word(self->interpreter + self->layout.interpreter_threads);
        self->interpreter = read_word(self->interpreter + self->layout.interpreter_next);
    } else {
        return false;
    }
    return !is_current(self, self->state);
}

GLOBAL int find_thread_state(struct thread *self, __u64 runtime)
{
    if (!self)
        return 0;
    if (self->layout.runtime_current_thread) {
        self->state = read_word(runtime + self->layout.runtime_current_thread);
    } else if (!is_current(self, self->state)) {
        self->state = 0;
        self->interpreter = read_word(runtime + self->layout.runtime_interpreters);
        for (int i = 0; i < MOST_THREAD_STATES; i++)
            if (!try_next_state(self))
                return 0;
        self->state = 0;
    }
    return 0;
}

INLINE __u64 top_frame(struct thread *self)
{
    __u64 frame = read_word(self->state + self->layout.thread_frame);
    return self->layout.thread_has_cframe ? read_word(frame + self->layout.cframe_frame) : frame;
}

GLOBAL int identify_greenlet(struct thread *self)
{
    if (!self)
        return 0;
    __u64 link = read_word(self->state + self->layout.thread_stack);
    for (int i = 0; i < MOST_STACK_LINKS && link; i++) {
        self->record.greenlet = link;
        link = read_word(link + self->layout.stack_previous);
    }
    return 0;
}

/* Reading the target is most of a probe's cost, so this remembers what it can. */
GLOBAL int identify_function(struct thread *self)
{
    if (!self)
        return 0;
    __u64 code = self->at.code, name = read_word(code + self->layout.code_name);
    __u64 index = code * 0x9e3779b97f4a7c15 >> 32;
    asm volatile("" : "+r"(index)); /* The verifier must see the bound that follows. */
    struct known_code *known = &self->known[index % KNOWN_CODES];
    if (known->code != code || known->name != (__u32)name) {
        if (word_of(self, read_word(code + self->layout.code_file)) != WORD_IMPORTLIB_FILE)
            return 0;
        *known = (struct known_code){code, name, word_of(self, name)};
    }
    self->at.in_importlib = true;
    self->at.function = known->function;
    return 0;
}

INLINE __u64 frame_word(struct thread *self, __u64 offset)
{
    return self->frame_head[offset / 8 % FRAME_HEAD_WORDS];
}

/* Moves the cursor to `frame`, or past it if it only marks a call from C. False at the end. */
GLOBAL int move_to(struct thread *self, __u64 frame)
{
    if (!self)
        return false;
    const struct layout *layout = &self->layout;
    for (int i = 0; i < 4 && frame; i++) {
        __u64 size = layout->frame_locals;
        bpf_probe_read_user(self->frame_head,
                            size < sizeof self->frame_head ? size : sizeof self->frame_head,
                            (void *)frame);
        __u8 owner = frame_word(self, layout->frame_owner) >> layout->frame_owner % 8 * 8;
        if (!layout->frame_owner || owner < FRAME_FIRST_SHIM_OWNER)
            break;
        frame = frame_word(self, layout->frame_previous);
    }
    self->at = (struct cursor){.frame = frame};
    if (!frame)
        return false;
    self->at.previous = frame_word(self, layout->frame_previous);
    self->at.code = frame_word(self, layout->frame_code) & ~REFERENCE_TAG_MASK;
    identify_function(self);
    return true;
}

INLINE bool move_up(struct thread *self)
{
    return move_to(self, self->at.previous);
}

/* The function at the cursor, whether or not it is importlib's. */
INLINE int any_function(struct thread *self)
{
    return word_of(self, read_word(self->at.code + self->layout.code_name));
}

INLINE __u64 local(struct thread *self, int index)
{
    return read_word(self->at.frame + self->layout.frame_locals + 8 * index) & ~REFERENCE_TAG_MASK;
}

/* Whether importlib, at the cursor, is importing a parent package or a name in a fromlist. */
GLOBAL int is_importing_for_itself(struct thread *self)
{
    if (!self || self->at.function != WORD_CALL_WITH_FRAMES_REMOVED)
        return false;
    struct cursor start = self->at;
    move_up(self);
    int caller = self->at.function;
    self->at = start;
    return caller == WORD_FIND_AND_LOAD_UNLOCKED || caller == WORD_HANDLE_FROMLIST;
}

GLOBAL int step_towards_load(struct thread *self)
{
    if (!self)
        return false;
    int callee = self->at.function;
    if (!move_up(self)) {
        self->record.within = WITHIN_NOTHING;
        return false;
    }
    if (callee != WORD_FIND_SPEC &&
        (callee != WORD_LOAD_UNLOCKED || self->at.function != WORD_FIND_AND_LOAD_UNLOCKED))
        return true;
    self->record.within = self->at.frame;
    return false;
}

/* No C function marks the end of every load, so each record names the load that it is inside. The
 * tracer takes the deeper ones to be over. */
GLOBAL int find_load_around(struct thread *self)
{
    if (!self)
        return 0;
    __u64 interpreter = read_word(self->state + self->layout.thread_interpreter);
    self->record.interpreter = read_half(interpreter + self->layout.interpreter_id);
    self->record.within = WITHIN_UNKNOWN;
    for (int i = 0; i < MOST_FRAMES; i++)
        if (!step_towards_load(self))
            break;
    return identify_greenlet(self);
}
