/* Part of probe.bpf.c: finds the code that asked for an import, and describes it. */

enum {
    MOST_NAME_PARTS = 128,
    MOST_WRAPPERS = 8
};

GLOBAL int step_towards_site(struct thread *self)
{
    if (!self)
        return false;
    switch (self->at.function) {
    case WORD_FIND_AND_LOAD:
        self->asked = local(self, LOCAL_NAME);
        break;
    case WORD_HANDLE_FROMLIST:
        self->record.flags |= FLAG_FROMLIST;
        break;
    case WORD_GCD_IMPORT:
        self->record.via = VIA_IMPORT_MODULE;
        break;
    case WORD_DUNDER_IMPORT:
        self->record.via = VIA_DUNDER_IMPORT;
        break;
    case WORD_LOAD_LAZY_SUBMODULE:
        self->record.via = VIA_LAZY;
        break;
    case WORD_FIND_AND_LOAD_UNLOCKED:
        break;
    default:
        if (!is_importing_for_itself(self))
            return false;
    }
    return move_up(self);
}

/* Moves from the caller of _find_spec to the code that asked for the import. */
GLOBAL int move_to_site(struct thread *self)
{
    if (!self)
        return 0;
    self->asked = 0;
    for (int i = 0; i < MOST_NAME_PARTS; i++)
        if (!step_towards_site(self))
            break;
    int function = any_function(self);
    if (function == WORD_RELOAD && !self->asked)
        self->record.via = VIA_RELOAD;
    else if (function != WORD_IMPORT_MODULE || self->record.via != VIA_IMPORT_MODULE)
        return 0;
    if (function == WORD_IMPORT_MODULE) {
        put_str(self, FIELD_WRITTEN, local(self, LOCAL_NAME));
        put_str(self, FIELD_PACKAGE, local(self, LOCAL_PACKAGE));
    }
    return move_up(self);
}

/* The code unit that the frame at the cursor is running. Stores its index in the record. */
GLOBAL __u64 locate_instruction(struct thread *self)
{
    if (!self)
        return 0;
    const struct layout *layout = &self->layout;
    __u64 first = self->at.code + layout->code_instructions;
    __u64 current = read_word(self->at.frame + layout->frame_instruction);
    if (layout->old_code) {
        first = read_word(first) + layout->header + BYTES_DATA;
        current = first + 2 * (__u64)(__u32)current;
    } else if (layout->code_copies) {
        __u64 index = read_half(self->at.frame + layout->frame_copy_index);
        first = read_word(read_word(self->at.code + layout->code_copies) + 8 + 8 * index);
    }
    self->record.number = (current - first) / 2;
    return current;
}

INLINE bool send_lines_sized(struct thread *self, __u64 table, __u64 length, const __u64 room)
{
    struct record *record = bpf_ringbuf_reserve(&records, sizeof *record + room, 0);
    if (!record)
        return false;
    *record = self->record;
    record->kind = RECORD_LINES;
    record->value = (__s32)read_half(self->at.code + self->layout.code_first_line);
    asm volatile("" : "+r"(length)); /* The verifier must see the bound that follows. */
    if (length > room)
        length = room;
    record->length = bpf_probe_read_user(record + 1, length, (void *)table) ? 0 : length;
    bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
    return true;
}

/* Sends the line table now, because a module's code is freed as soon as it has run. Only the part
 * up to the current instruction is needed. That takes two or three bytes for each code unit, so
 * eight is ample. */
GLOBAL int send_lines(struct thread *self)
{
    if (!self)
        return false;
    __u64 bytes = read_word(self->at.code + self->layout.code_lines);
    __u64 table = bytes + self->layout.header + BYTES_DATA;
    __u64 length = member(self, bytes, SEQUENCE_LENGTH), needed = 8ULL * self->record.number + 64;
    if (length > needed)
        length = needed;
    if (length <= 512)
        return send_lines_sized(self, table, length, 512);
    if (length <= 2048)
        return send_lines_sized(self, table, length, 2048);
    if (length <= 8192)
        return send_lines_sized(self, table, length, 8192);
    if (length <= 32768)
        return send_lines_sized(self, table, length, 32768);
    return send_lines_sized(self, table, length, 262144);
}

GLOBAL int is_at_statement(struct thread *self)
{
    if (!self)
        return false;
    __u64 instruction = locate_instruction(self);
    __u8 opcode = read_half(instruction);
    for (int i = 1; i < 4 && opcode == self->layout.opcode_extended; i++)
        opcode = read_half(instruction + 2 * i);
    return opcode == self->layout.opcode_import;
}

/* A function that has replaced __import__ passes on the globals of the statement that called it. */
GLOBAL int move_past_wrappers(struct thread *self, __u64 globals)
{
    if (!self)
        return false;
    struct cursor start = self->at;
    for (int i = 0; i < MOST_WRAPPERS && move_up(self) && !self->at.in_importlib; i++)
        if (is_at_statement(self) &&
            read_word(self->at.frame + self->layout.frame_globals) == globals)
            return true;
    self->at = start;
    return false;
}

/* Describes the frame at the cursor. */
GLOBAL int put_site(struct thread *self)
{
    if (!self || !self->at.frame)
        return false;
    const struct layout *layout = &self->layout;
    __u64 code = self->at.code;
    put_str(self, FIELD_FILE, read_word(code + layout->code_file));
    if (any_function(self) != WORD_MODULE_CODE)
        put_str(self, FIELD_FUNCTION, read_word(code + layout->code_name));
    open_dict(self, read_word(self->at.frame + layout->frame_globals));
    put_str(self, FIELD_IMPORTER, look_up(self, WORD_DUNDER_NAME));

    locate_instruction(self);
    if (send_lines(self))
        self->record.flags |= FLAG_SITE;
    return true;
}
