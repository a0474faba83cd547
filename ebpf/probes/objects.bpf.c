/* Part of probe.bpf.c: reads Python objects, and copies their text into the record. A read that
 * fails gives zero, so a bad pointer leads only to a field that is left out. */

enum {
    MOST_KEYS_SEARCHED = 64,
    MOST_COLLISIONS = 64,
    MOST_FROMLIST = 512
};

INLINE __u64 read_word(__u64 address)
{
    __u64 value;
    bpf_probe_read_user(&value, sizeof value, (void *)address);
    return value;
}

INLINE __u32 read_half(__u64 address)
{
    __u32 value;
    bpf_probe_read_user(&value, sizeof value, (void *)address);
    return value;
}

INLINE __u64 member(struct thread *self, __u64 object, int offset)
{
    return read_word(object + self->layout.header + offset);
}

INLINE bool is_a(struct thread *self, __u64 object, int type_bit)
{
    return (member(self, member(self, object, OBJECT_TYPE), TYPE_FLAGS) >> type_bit) & 1;
}

GLOBAL int word_at(__u64 address)
{
    struct spelling spelling = {0};
    if (bpf_probe_read_user_str(&spelling, sizeof spelling, (void *)address) < 0)
        return WORD_OTHER;
    __u32 *word = bpf_map_lookup_elem(&words, &spelling);
    return word ? *word : WORD_OTHER;
}

INLINE int word_of(struct thread *self, __u64 str)
{
    return word_at(str + self->layout.str_ascii_data);
}

INLINE int word_of_type(struct thread *self, __u64 object)
{
    return word_at(member(self, member(self, object, OBJECT_TYPE), TYPE_NAME));
}

/* Neither NULL nor None. A program that embeds libpython may have moved None, so go by its type. */
GLOBAL int is_set(struct thread *self, __u64 object)
{
    return self && object && object != self->none && word_of_type(self, object) != WORD_NONE_TYPE;
}

/* Text */

/* NULL if the record is full. */
INLINE struct piece *start_piece(struct thread *self, int field, int width)
{
    __u64 used = self->record.length;
    if (used > RECORD_MOST_TEXT)
        return NULL;
    struct piece *piece = (struct piece *)(self->text + used);
    piece->field = field;
    piece->width = width;
    return piece;
}

INLINE void end_piece(struct thread *self, struct piece *piece, __u64 length)
{
    piece->length = length;
    self->record.length += (sizeof *piece + length + 3) & ~3;
}

GLOBAL int put_str(struct thread *self, int field, __u64 str)
{
    struct {
        __u64 type, length, hash, state;
    } head;
    if (!self ||
        bpf_probe_read_user(&head, sizeof head, (void *)(str + self->layout.header + OBJECT_TYPE)))
        return false;
    if (head.type != self->str_type && !(member(self, head.type, TYPE_FLAGS) >> TYPE_IS_STR & 1))
        return false;
    self->str_type = head.type;
    __u64 state = head.state >> (self->layout.str_kind_shift & 31);
    __u64 data = str + self->layout.str_compact_data;
    if (!(state & STR_COMPACT))
        data = read_word(data);
    else if (state & STR_ASCII)
        data = str + self->layout.str_ascii_data;
    struct piece *piece = start_piece(self, field, state & STR_WIDTH_MASK);
    if (!piece)
        return false;
    __u64 length = head.length * (state & STR_WIDTH_MASK);
    if (length > PIECE_MOST_BYTES) {
        length = PIECE_MOST_BYTES;
        piece->width |= PIECE_CUT;
    }
    if (bpf_probe_read_user(piece + 1, length, (void *)data))
        return false;
    end_piece(self, piece, length);
    return true;
}

/* The read can fail: a probe cannot fault a page in, and a forked child starts with none of its
 * program's constants in memory. */
GLOBAL int put_c_string(struct thread *self, int field, __u64 address)
{
    struct piece *piece = self && address ? start_piece(self, field, 0) : NULL;
    if (!piece)
        return false;
    long size = bpf_probe_read_user_str(piece + 1, PIECE_MOST_BYTES, (void *)address);
    if (size == PIECE_MOST_BYTES)
        piece->width |= PIECE_CUT;
    if (size <= 0) {
        piece->width = PIECE_BYTES_AT;
        ((__u32 *)(piece + 1))[0] = address;
        ((__u32 *)(piece + 1))[1] = address >> 32;
    }
    end_piece(self, piece, size > 0 ? size - 1 : sizeof address);
    return true;
}

/* A class that serves as its own instance, like BuiltinImporter, goes by its own name. */
GLOBAL int put_type_name(struct thread *self, int field, __u64 object)
{
    if (!self || !is_set(self, object))
        return false;
    __u64 type = is_a(self, object, TYPE_IS_TYPE) ? object : member(self, object, OBJECT_TYPE);
    return put_c_string(self, field, member(self, type, TYPE_NAME));
}

GLOBAL int put_fromlist(struct thread *self, __u64 fromlist)
{
    if (!self || !fromlist || fromlist == self->none)
        return 0;
    __u64 items = fromlist + self->layout.tuple_items;
    if (is_a(self, fromlist, TYPE_IS_LIST))
        items = member(self, fromlist, LIST_ITEMS);
    else if (!is_a(self, fromlist, TYPE_IS_TUPLE))
        return 0;
    __u64 count = member(self, fromlist, SEQUENCE_LENGTH);
    for (__u64 i = 0; i < MOST_FROMLIST && i < count; i++)
        put_str(self, FIELD_FROMLIST, read_word(items + 8 * i));
    if (count > MOST_FROMLIST || self->record.length > RECORD_MOST_TEXT)
        self->record.flags |= FLAG_INCOMPLETE;
    return 0;
}

/* Dicts and attributes. Open one, then look things up in it. */

GLOBAL int open_keys(struct thread *self, __u64 address, __u64 values)
{
    struct raw_keys keys;
    if (!self)
        return 0;
    bpf_probe_read_user(&keys, sizeof keys, (void *)address);
    dict_shape_decode(&self->dict, &self->layout, address, &keys);
    self->dict_values = values;
    return 0;
}

GLOBAL int open_dict(struct thread *self, __u64 dict)
{
    if (!self)
        return false;
    self->dict.entry_count = 0;
    if (!is_a(self, dict, TYPE_IS_DICT))
        return false;
    __u64 values = member(self, dict, DICT_VALUES);
    open_keys(self, member(self, dict, DICT_KEYS), values ? values + self->layout.values_items : 0);
    return true;
}

/* For an instance of a plain Python class, such as ModuleSpec. */
GLOBAL int open_attributes(struct thread *self, __u64 object)
{
    if (!self)
        return 0;
    const struct layout *layout = &self->layout;
    __u64 dict = read_word(object + layout->instance_dict), values = 0;
    if (layout->instance_values == VALUES_TAGGED_IN_DICT && (dict & 1))
        values = dict + 1;
    else if (layout->instance_values == VALUES_BEFORE_DICT && !dict)
        values = read_word(object + layout->instance_dict - 8);
    else if (layout->instance_values == VALUES_INLINE && !dict)
        values = object + layout->header + layout->values_items;
    if (!values)
        return open_dict(self, dict);
    __u64 type = member(self, object, OBJECT_TYPE);
    return open_keys(self, read_word(type + layout->type_shared_keys), values);
}

/* The value for a key of the open dict, or 0. Only the first entries are searched, since the keys
 * that we need are set early. */
GLOBAL __u64 look_up(struct thread *self, int word)
{
    for (__u64 i = 0; self && i < MOST_KEYS_SEARCHED && i < self->dict.entry_count; i++) {
        __u64 key = self->dict.first_key + i * self->dict.entry_bytes;
        if (word_of(self, read_word(key)) == word)
            return read_word(self->dict_values ? self->dict_values + 8 * i : key + 8);
    }
    return 0;
}

/* FLAG_SUCCEEDED if the slot leads to a key with this hash, FLAG_FAILED if it is empty, else 0. */
GLOBAL int test_slot(struct thread *self, __u64 slot, __u64 hash)
{
    if (!self)
        return 0;
    __u64 width = self->dict.slot_bytes;
    __u32 bytes = read_half(self->dict.slots + slot * width);
    __s64 entry = width == 1 ? (__s8)bytes : width == 2 ? (__s16)bytes : (__s32)bytes;
    if (entry < 0)
        return entry == -1 ? FLAG_FAILED : 0;
    __u64 key = read_word(self->dict.first_key + entry * self->dict.entry_bytes);
    return member(self, key, STR_HASH) == hash ? FLAG_SUCCEEDED : 0;
}

/* Searches the open dict as CPython does. Gives test_slot's flags, or 0 if it cannot tell. */
GLOBAL int contains(struct thread *self, __u64 str)
{
    if (!self)
        return 0;
    __u64 hash = member(self, str, STR_HASH), perturbation = hash, slot = hash;
    for (int i = 0; i < MOST_COLLISIONS && hash != ~0ULL; i++) {
        slot &= self->dict.slot_count - 1;
        int verdict = test_slot(self, slot, hash);
        if (verdict)
            return verdict;
        perturbation >>= 5;
        slot = slot * 5 + perturbation + 1;
    }
    return 0;
}
