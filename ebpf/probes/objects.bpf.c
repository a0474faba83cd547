/* Part of probe.bpf.c: reads Python objects, and copies their text into the record. A read that
 * fails gives zero, so a bad pointer leads only to a field that is left out. */

enum {
    MOST_KEYS_SEARCHED = 64,
    MOST_HASH_PROBES = 64,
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

INLINE __u64 member(struct work *work, __u64 object, int offset)
{
    return read_word(object + work->layout.header + offset);
}

INLINE bool is_a(struct work *work, __u64 object, int type_bit)
{
    return (member(work, member(work, object, OBJECT_TYPE), TYPE_FLAGS) >> type_bit) & 1;
}

ONCE int word_at(__u64 address)
{
    struct spelling spelling = {0};
    if (bpf_probe_read_user_str(&spelling, sizeof spelling, (void *)address) < 0)
        return WORD_OTHER;
    __u32 *word = bpf_map_lookup_elem(&words, &spelling);
    return word ? *word : WORD_OTHER;
}

INLINE int word_of(struct work *work, __u64 str)
{
    return word_at(str + work->layout.str_ascii_data);
}

INLINE int word_of_type(struct work *work, __u64 object)
{
    return word_at(member(work, member(work, object, OBJECT_TYPE), TYPE_NAME));
}

/* Neither NULL nor None. A program that embeds libpython may have moved None, so go by its type. */
ONCE int is_set(struct work *work, __u64 object)
{
    return work && object && object != work->none && word_of_type(work, object) != WORD_NONE_TYPE;
}

/* Text */

/* NULL if the record is full. */
INLINE struct piece *start_piece(struct work *work, int field, int width)
{
    __u64 used = work->record.length;
    if (used > RECORD_MOST_TEXT)
        return NULL;
    struct piece *piece = (struct piece *)(work->text + used);
    piece->field = field;
    piece->width = width;
    return piece;
}

INLINE void end_piece(struct work *work, struct piece *piece, __u64 length)
{
    piece->length = length;
    work->record.length += (sizeof *piece + length + 3) & ~3;
}

ONCE int put_str(struct work *work, int field, __u64 str)
{
    struct {
        __u64 type, length, hash, state;
    } head;
    if (!work ||
        bpf_probe_read_user(&head, sizeof head, (void *)(str + work->layout.header + OBJECT_TYPE)))
        return false;
    if (head.type != work->str_type && !(member(work, head.type, TYPE_FLAGS) >> TYPE_IS_STR & 1))
        return false;
    work->str_type = head.type;
    __u64 state = head.state >> (work->layout.str_kind_shift & 31);
    __u64 data = str + work->layout.str_compact_data;
    if (!(state & STR_COMPACT))
        data = read_word(data);
    else if (state & STR_ASCII)
        data = str + work->layout.str_ascii_data;
    struct piece *piece = start_piece(work, field, state & STR_WIDTH_MASK);
    if (!piece)
        return false;
    __u64 length = head.length * (state & STR_WIDTH_MASK);
    if (length > PIECE_MOST_BYTES) {
        length = PIECE_MOST_BYTES;
        piece->width |= PIECE_CUT;
    }
    if (bpf_probe_read_user(piece + 1, length, (void *)data))
        return false;
    end_piece(work, piece, length);
    return true;
}

/* Probes cannot fault pages in, and a forked child starts with no page of its program's constants.
 */
ONCE int put_c_string(struct work *work, int field, __u64 address)
{
    struct piece *piece = work && address ? start_piece(work, field, 0) : NULL;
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
    end_piece(work, piece, size > 0 ? size - 1 : sizeof address);
    return true;
}

/* A class that serves as its own instance, like BuiltinImporter, goes by its own name. */
ONCE int put_type_name(struct work *work, int field, __u64 object)
{
    if (!work || !is_set(work, object))
        return false;
    __u64 type = is_a(work, object, TYPE_IS_TYPE) ? object : member(work, object, OBJECT_TYPE);
    return put_c_string(work, field, member(work, type, TYPE_NAME));
}

ONCE int put_fromlist(struct work *work, __u64 fromlist)
{
    if (!work || !fromlist || fromlist == work->none)
        return 0;
    __u64 items = fromlist + work->layout.tuple_items;
    if (is_a(work, fromlist, TYPE_IS_LIST))
        items = member(work, fromlist, LIST_ITEMS);
    else if (!is_a(work, fromlist, TYPE_IS_TUPLE))
        return 0;
    __u64 count = member(work, fromlist, SEQUENCE_LENGTH);
    for (__u64 i = 0; i < MOST_FROMLIST && i < count; i++)
        put_str(work, FIELD_FROMLIST, read_word(items + 8 * i));
    if (count > MOST_FROMLIST || work->record.length > RECORD_MOST_TEXT)
        work->record.flags |= FLAG_INCOMPLETE;
    return 0;
}

/* Dicts and attributes. Open one, then look things up in it. */

ONCE int open_keys(struct work *work, __u64 address, __u64 values)
{
    struct raw_keys keys;
    if (!work)
        return 0;
    bpf_probe_read_user(&keys, sizeof keys, (void *)address);
    dict_shape_decode(&work->dict, &work->layout, address, &keys);
    work->dict_values = values;
    return 0;
}

ONCE int open_dict(struct work *work, __u64 dict)
{
    if (!work)
        return false;
    work->dict.entry_count = 0;
    if (!is_a(work, dict, TYPE_IS_DICT))
        return false;
    __u64 values = member(work, dict, DICT_VALUES);
    open_keys(work, member(work, dict, DICT_KEYS), values ? values + work->layout.values_items : 0);
    return true;
}

/* For an instance of a plain Python class, such as ModuleSpec. */
ONCE int open_attributes(struct work *work, __u64 object)
{
    if (!work)
        return 0;
    const struct layout *layout = &work->layout;
    __u64 dict = read_word(object + layout->instance_dict), values = 0;
    if (layout->instance_values == VALUES_TAGGED_IN_DICT && (dict & 1))
        values = dict + 1;
    else if (layout->instance_values == VALUES_BEFORE_DICT && !dict)
        values = read_word(object + layout->instance_dict - 8);
    else if (layout->instance_values == VALUES_INLINE && !dict)
        values = object + layout->header + layout->values_items;
    if (!values)
        return open_dict(work, dict);
    __u64 type = member(work, object, OBJECT_TYPE);
    return open_keys(work, read_word(type + layout->type_shared_keys), values);
}

/* The keys that matter here are among the first of their dicts. */
ONCE __u64 look_up(struct work *work, int word)
{
    for (__u64 i = 0; work && i < MOST_KEYS_SEARCHED && i < work->dict.entry_count; i++) {
        __u64 key = work->dict.first_key + i * work->dict.entry_bytes;
        if (word_of(work, read_word(key)) == word)
            return read_word(work->dict_values ? work->dict_values + 8 * i : key + 8);
    }
    return 0;
}

/* FLAG_SUCCEEDED if the slot leads to a key with this hash, FLAG_FAILED if it is empty, else 0. */
ONCE int test_slot(struct work *work, __u64 slot, __u64 hash)
{
    if (!work)
        return 0;
    __u64 width = work->dict.slot_bytes;
    __u32 bytes = read_half(work->dict.slots + slot * width);
    __s64 entry = width == 1 ? (__s8)bytes : width == 2 ? (__s16)bytes : (__s32)bytes;
    if (entry < 0)
        return entry == -1 ? FLAG_FAILED : 0;
    __u64 key = read_word(work->dict.first_key + entry * work->dict.entry_bytes);
    return member(work, key, STR_HASH) == hash ? FLAG_SUCCEEDED : 0;
}

/* Probes the open dict as CPython does. Gives test_slot's flags, or 0 if it cannot tell. */
ONCE int contains(struct work *work, __u64 str)
{
    if (!work)
        return 0;
    __u64 hash = member(work, str, STR_HASH), perturbation = hash, slot = hash;
    for (int i = 0; i < MOST_HASH_PROBES && hash != ~0ULL; i++) {
        slot &= work->dict.slot_count - 1;
        int verdict = test_slot(work, slot, hash);
        if (verdict)
            return verdict;
        perturbation >>= 5;
        slot = slot * 5 + perturbation + 1;
    }
    return 0;
}
