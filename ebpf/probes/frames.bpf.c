/* Part of probe.bpf.c: finds the thread's Python frames and walks up them with a cursor. */

enum {
    MOST_THREAD_STATES = 2048,
    MOST_FRAMES = 512,
    MOST_STACK_LINKS = 2048,
    MOST_NAME_PARTS = 128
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

/* Moves the cursor to `frame`, or past it if it only marks a call from C. False at the end. */
ONCE int move_to(struct work *work, __u64 frame)
{
    if (!work)
        return false;
    const struct layout *layout = &work->layout;
    for (int i = 0; i < 4 && frame && layout->frame_owner; i++) {
        if ((__u8)read_half(frame + layout->frame_owner) < FRAME_FIRST_SHIM_OWNER)
            break;
        frame = read_word(frame + layout->frame_previous);
    }
    work->at = (struct cursor){.frame = frame};
    if (!frame)
        return false;
    work->at.code = read_word(frame + layout->frame_code) & ~REFERENCE_TAG_MASK;
    if (word_of(work, read_word(work->at.code + layout->code_file)) == WORD_IMPORTLIB_FILE) {
        work->at.in_importlib = true;
        work->at.function = word_of(work, read_word(work->at.code + layout->code_name));
    }
    return true;
}

INLINE bool move_up(struct work *work)
{
    return move_to(work, read_word(work->at.frame + work->layout.frame_previous));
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
    work->record.within = WITHIN_UNKNOWN;
    for (int i = 0; i < MOST_FRAMES; i++)
        if (!step_towards_load(work))
            break;
    return identify_greenlet(work);
}

ONCE int step_towards_site(struct work *work)
{
    if (!work)
        return false;
    switch (work->at.function) {
    case WORD_FIND_AND_LOAD:
        work->asked = local(work, LOCAL_NAME);
        break;
    case WORD_HANDLE_FROMLIST:
        work->record.flags |= FLAG_FROMLIST;
        break;
    case WORD_GCD_IMPORT:
        work->record.via = VIA_IMPORT_MODULE;
        break;
    case WORD_DUNDER_IMPORT:
        work->record.via = VIA_DUNDER_IMPORT;
        break;
    case WORD_LOAD_LAZY_SUBMODULE:
        work->record.via = VIA_LAZY;
        break;
    case WORD_FIND_AND_LOAD_UNLOCKED:
        break;
    default:
        if (!is_importing_for_itself(work))
            return false;
    }
    return move_up(work);
}

/* Moves from the caller of _find_spec to the code that asked for the import. */
ONCE int move_to_site(struct work *work)
{
    if (!work)
        return 0;
    work->asked = 0;
    for (int i = 0; i < MOST_NAME_PARTS; i++)
        if (!step_towards_site(work))
            break;
    int function = any_function(work);
    if (function == WORD_RELOAD && !work->asked)
        work->record.via = VIA_RELOAD;
    else if (function != WORD_IMPORT_MODULE || work->record.via != VIA_IMPORT_MODULE)
        return 0;
    return move_up(work);
}

/* The code unit that the frame at the cursor is running. Stores its index in the record. */
ONCE __u64 locate_instruction(struct work *work)
{
    if (!work)
        return 0;
    const struct layout *layout = &work->layout;
    __u64 first = work->at.code + layout->code_instructions;
    __u64 current = read_word(work->at.frame + layout->frame_instruction);
    if (layout->old_code) {
        first = read_word(first) + layout->header + BYTES_DATA;
        current = first + 2 * (__u64)(__u32)current;
    } else if (layout->code_copies) {
        __u64 index = read_half(work->at.frame + layout->frame_copy_index);
        first = read_word(read_word(work->at.code + layout->code_copies) + 8 + 8 * index);
    }
    work->record.number = (current - first) / 2;
    return current;
}

INLINE bool send_lines_sized(struct work *work, __u64 table, __u64 length, const __u64 room)
{
    struct record *record = bpf_ringbuf_reserve(&records, sizeof *record + room, 0);
    if (!record)
        return false;
    *record = work->record;
    record->kind = RECORD_LINES;
    record->value = (__s32)read_half(work->at.code + work->layout.code_first_line);
    asm volatile("" : "+r"(length)); /* The verifier must see the bound that follows. */
    if (length > room)
        length = room;
    record->length = bpf_probe_read_user(record + 1, length, (void *)table) ? 0 : length;
    bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
    return true;
}

/* A module's code is freed as soon as it has run, so the tracer cannot read the table later. The
 * part before an instruction takes two or three bytes for each code unit; eight is generous. */
ONCE int send_lines(struct work *work)
{
    if (!work)
        return false;
    __u64 bytes = read_word(work->at.code + work->layout.code_lines);
    __u64 table = bytes + work->layout.header + BYTES_DATA;
    __u64 length = member(work, bytes, SEQUENCE_LENGTH), needed = 8ULL * work->record.number + 64;
    if (length > needed)
        length = needed;
    if (length <= 512)
        return send_lines_sized(work, table, length, 512);
    if (length <= 2048)
        return send_lines_sized(work, table, length, 2048);
    if (length <= 8192)
        return send_lines_sized(work, table, length, 8192);
    if (length <= 32768)
        return send_lines_sized(work, table, length, 32768);
    return send_lines_sized(work, table, length, 262144);
}

/* Describes the frame at the cursor. True if it is running an import statement. */
ONCE int put_site(struct work *work)
{
    if (!work || !work->at.frame)
        return false;
    const struct layout *layout = &work->layout;
    __u64 code = work->at.code;
    work->record.site_frame = work->at.frame;
    put_str(work, FIELD_FILE, read_word(code + layout->code_file));
    if (any_function(work) != WORD_MODULE_CODE)
        put_str(work, FIELD_FUNCTION, read_word(code + layout->code_qualified_name));
    open_dict(work, read_word(work->at.frame + layout->frame_globals));
    put_str(work, FIELD_IMPORTER, look_up(work, WORD_DUNDER_NAME));

    __u64 instruction = locate_instruction(work);
    if (send_lines(work))
        work->record.flags |= FLAG_SITE;
    __u8 opcode = read_half(instruction);
    for (int i = 1; i < 4 && opcode == layout->opcode_extended; i++)
        opcode = read_half(instruction + 2 * i);
    return opcode == layout->opcode_import;
}
