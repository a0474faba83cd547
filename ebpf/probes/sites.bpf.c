/* Part of probe.bpf.c: finds the code that asked for an import, and describes it. */

enum {
    MOST_NAME_PARTS = 128,
    MOST_WRAPPERS = 8
};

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
    if (function == WORD_IMPORT_MODULE) {
        put_str(work, FIELD_WRITTEN, local(work, LOCAL_NAME));
        put_str(work, FIELD_PACKAGE, local(work, LOCAL_PACKAGE));
    }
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

ONCE int is_at_statement(struct work *work)
{
    if (!work)
        return false;
    __u64 instruction = locate_instruction(work);
    __u8 opcode = read_half(instruction);
    for (int i = 1; i < 4 && opcode == work->layout.opcode_extended; i++)
        opcode = read_half(instruction + 2 * i);
    return opcode == work->layout.opcode_import;
}

/* A function that has replaced __import__ passes on the globals of the statement that called it. */
ONCE int move_past_wrappers(struct work *work, __u64 globals)
{
    if (!work)
        return false;
    struct cursor start = work->at;
    for (int i = 0; i < MOST_WRAPPERS && move_up(work) && !work->at.in_importlib; i++)
        if (is_at_statement(work) &&
            read_word(work->at.frame + work->layout.frame_globals) == globals)
            return true;
    work->at = start;
    return false;
}

/* Describes the frame at the cursor. */
ONCE int put_site(struct work *work)
{
    if (!work || !work->at.frame)
        return false;
    const struct layout *layout = &work->layout;
    __u64 code = work->at.code;
    put_str(work, FIELD_FILE, read_word(code + layout->code_file));
    if (any_function(work) != WORD_MODULE_CODE)
        put_str(work, FIELD_FUNCTION, read_word(code + layout->code_name));
    open_dict(work, read_word(work->at.frame + layout->frame_globals));
    put_str(work, FIELD_IMPORTER, look_up(work, WORD_DUNDER_NAME));

    locate_instruction(work);
    if (send_lines(work))
        work->record.flags |= FLAG_SITE;
    return true;
}
