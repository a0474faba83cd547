/* pprof's profile.proto, gzipped. A message's repeated fields may be interleaved, so each string
 * and frame is written when it first appears, and only its number is kept. */
#include <string.h>
#include <zlib.h>

#include "render/export/exporter.h"

enum field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING_TABLE = 6,
    PROFILE_TIME_NANOS = 9,
    PROFILE_COMMENT = 13,
    VALUE_TYPE_TYPE = 1,
    VALUE_TYPE_UNIT = 2,
    SAMPLE_LOCATION_ID = 1,
    SAMPLE_VALUE = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_STR = 2,
    MAPPING_ID = 1,
    MAPPING_FILENAME = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_ID = 1,
    LOCATION_MAPPING_ID = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION_ID = 1,
    FUNCTION_ID = 1,
    FUNCTION_NAME = 2,
    FUNCTION_FILENAME = 4
};

enum {
    WIRE_VARINT = 0,
    WIRE_LENGTH = 2,
    GZIP_WINDOW_BITS = 15 + 16,
    ONLY_MAPPING = 1
};

struct message {
    unsigned char *bytes;
    size_t length;
};

struct pprof {
    FILE *stream;
    z_stream gzip;
    struct message profile; /* what is not yet compressed */
    struct strings texts;
    struct lookup string_numbers, frame_ids;
    int64_t earliest_ns;
    size_t incomplete;
};

struct values {
    int64_t modules, memory_bytes, time_ns;
};

static void put_varint(struct message *message, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        APPEND(message->bytes, message->length, (unsigned char)(value | 0x80));
    APPEND(message->bytes, message->length, (unsigned char)value);
}

static void put_number(struct message *message, enum field field, uint64_t value)
{
    put_varint(message, field << 3 | WIRE_VARINT);
    put_varint(message, value);
}

static void put_bytes(struct message *message, enum field field, const void *bytes, size_t length)
{
    put_varint(message, field << 3 | WIRE_LENGTH);
    put_varint(message, length);
    for (size_t i = 0; i < length; i++)
        APPEND(message->bytes, message->length, ((const unsigned char *)bytes)[i]);
}

/* Frees `inner`. */
static void put_message(struct message *message, enum field field, struct message inner)
{
    put_bytes(message, field, inner.bytes, inner.length);
    free(inner.bytes);
}

static struct message pair(enum field first, uint64_t one, enum field second, uint64_t other)
{
    struct message message = {0};
    put_number(&message, first, one);
    put_number(&message, second, other);
    return message;
}

static void compress_pending(struct pprof *pprof, int flush)
{
    pprof->gzip.next_in = pprof->profile.bytes;
    pprof->gzip.avail_in = (uInt)pprof->profile.length;
    do {
        unsigned char block[BUFSIZ];
        pprof->gzip.next_out = block;
        pprof->gzip.avail_out = sizeof block;
        deflate(&pprof->gzip, flush);
        fwrite(block, 1, sizeof block - pprof->gzip.avail_out, pprof->stream);
    } while (!pprof->gzip.avail_out);
    pprof->gzip.next_out = NULL;
    pprof->profile.length = 0;
}

static uintptr_t string_number(struct pprof *pprof, const char *text)
{
    struct lookup_key key = lookup_key_of(strings_intern(&pprof->texts, text, strlen(text)));
    if (!lookup_get(&pprof->string_numbers, key)) {
        lookup_put(&pprof->string_numbers, key, (void *)(pprof->string_numbers.count + 1));
        put_bytes(&pprof->profile, PROFILE_STRING_TABLE, text, strlen(text));
    }
    return (uintptr_t)lookup_get(&pprof->string_numbers, key) - 1;
}

static void put_texts(struct pprof *pprof, struct message *message, enum field field,
                      const char *first, const char *second)
{
    _Static_assert(LABEL_KEY == VALUE_TYPE_TYPE && LABEL_STR == VALUE_TYPE_UNIT, "one shape");
    uintptr_t key = string_number(pprof, first), value = string_number(pprof, second);
    put_message(message, field, pair(LABEL_KEY, key, LABEL_STR, value));
}

/* A frame is a function and its one location, which share an id. */
static uintptr_t frame_id(struct pprof *pprof, const char *name, const char *file)
{
    struct lookup_key key = {.first = string_number(pprof, *name ? name : "[unnamed]")};
    key.second = string_number(pprof, file);
    uintptr_t id = (uintptr_t)lookup_get(&pprof->frame_ids, key);
    if (id)
        return id;
    id = pprof->frame_ids.count + 1;
    lookup_put(&pprof->frame_ids, key, (void *)id);
    struct message function = pair(FUNCTION_ID, id, FUNCTION_NAME, key.first), line = {0};
    put_number(&function, FUNCTION_FILENAME, key.second);
    put_message(&pprof->profile, PROFILE_FUNCTION, function);
    struct message location = pair(LOCATION_ID, id, LOCATION_MAPPING_ID, ONLY_MAPPING);
    put_number(&line, LINE_FUNCTION_ID, id);
    put_message(&location, LOCATION_LINE, line);
    put_message(&pprof->profile, PROFILE_LOCATION, location);
    return id;
}

/* `leaf` is a frame below the node's own, or NULL. */
static void put_sample(struct pprof *pprof, const struct exported_process *exported,
                       const struct exported_node *node, const char *leaf, struct values values)
{
    if (!values.modules && !values.time_ns)
        return;
    struct message sample = {0};
    if (leaf)
        put_number(&sample, SAMPLE_LOCATION_ID, frame_id(pprof, leaf, ""));
    for (const struct tree_node *at = &node->tree; at->span; at = &exported->nodes[at->parent].tree)
        put_number(&sample, SAMPLE_LOCATION_ID,
                   frame_id(pprof, at->span->name, arg_text_or(at->span->args, KEY_ORIGIN, "")));
    put_number(&sample, SAMPLE_VALUE, values.modules);
    put_number(&sample, SAMPLE_VALUE, values.memory_bytes);
    put_number(&sample, SAMPLE_VALUE, values.time_ns);
    put_texts(pprof, &sample, SAMPLE_LABEL, "import.late", node->late ? "true" : "false");
    put_texts(pprof, &sample, SAMPLE_LABEL, "process.role", exported->role);
    put_texts(pprof, &sample, SAMPLE_LABEL, "process.ending", exported->ending);
    put_texts(pprof, &sample, SAMPLE_LABEL, "process.complete",
              exported->complete ? "true" : "false");
    for (size_t i = 0; i < exported->label_count; i++)
        put_texts(pprof, &sample, SAMPLE_LABEL, exported->labels[i].key, exported->labels[i].value);
    put_message(&pprof->profile, PROFILE_SAMPLE, sample);
    compress_pending(pprof, Z_NO_FLUSH);
}

static void put_node(struct pprof *pprof, const struct exported_process *exported,
                     const struct exported_node *node)
{
    put_sample(pprof, exported, node, node->tree.span ? NULL : "[importlib]",
               (struct values){node->modules, node->memory_kb * 1024, node->tree.self_ns});
    put_sample(pprof, exported, node, "[gc]", (struct values){.time_ns = node->tree.gc_ns});
    put_sample(pprof, exported, node, "[lock]", (struct values){.time_ns = node->tree.lock_ns});
}

static void *start(struct output *out)
{
    struct pprof *pprof = arena_array(&out->arena, 1, sizeof *pprof);
    pprof->stream = out->stream;
    if (deflateInit2(&pprof->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        memory_checked(NULL);
    string_number(pprof, "");
    /* Readers show the last by default. */
    put_texts(pprof, &pprof->profile, PROFILE_SAMPLE_TYPE, "modules", "count");
    put_texts(pprof, &pprof->profile, PROFILE_SAMPLE_TYPE, "memory", "bytes");
    put_texts(pprof, &pprof->profile, PROFILE_SAMPLE_TYPE, "wall", "nanoseconds");
    /* Without it, pprof looks for a binary to take the names from. */
    struct message mapping = pair(MAPPING_ID, ONLY_MAPPING, MAPPING_HAS_FUNCTIONS, true);
    put_number(&mapping, MAPPING_FILENAME, string_number(pprof, "python"));
    put_message(&pprof->profile, PROFILE_MAPPING, mapping);
    return pprof;
}

static void add(void *state, const struct exported_process *exported)
{
    struct pprof *pprof = state;
    if (exported->has_clock && (!pprof->earliest_ns || exported->unix_ns < pprof->earliest_ns))
        pprof->earliest_ns = exported->unix_ns;
    pprof->incomplete += !exported->complete;
    for (size_t i = 0; i < exported->node_count; i++)
        put_node(pprof, exported, &exported->nodes[i]);
    put_sample(pprof, exported, &(struct exported_node){0}, "[repeated]",
               (struct values){.time_ns = process_counted_ns(exported->process)});
}

static void finish(void *state)
{
    struct pprof *pprof = state;
    put_number(&pprof->profile, PROFILE_TIME_NANOS, pprof->earliest_ns);
    if (pprof->incomplete)
        put_number(&pprof->profile, PROFILE_COMMENT,
                   string_number(pprof, "Some processes are incomplete: see process.complete."));
    compress_pending(pprof, Z_FINISH);
    deflateEnd(&pprof->gzip);
    free(pprof->profile.bytes);
    strings_free(&pprof->texts);
    lookup_free(&pprof->string_numbers);
    lookup_free(&pprof->frame_ids);
}

const struct exporter exporter_pprof = {.name = "pprof",
                                        .binary = true,
                                        .list = EXPORT_NODES,
                                        .start = start,
                                        .add = add,
                                        .finish = finish};
