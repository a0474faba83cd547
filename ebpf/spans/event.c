#include "ebpf/spans/event.h"

#include <cjson/cJSON.h>
#include <string.h>

#include "ebpf/python/process.h"

static bool is_plain_ascii(struct text text)
{
    const unsigned char *bytes = text.data;
    if (text.layout != TEXT_UTF8 && text.layout != TEXT_LATIN1)
        return false;
    for (unsigned i = 0; i < text.length; i++)
        if (bytes[i] == 0 || bytes[i] > 127)
            return false;
    return true;
}

const char *intern_string(struct strings *strings, const char *string)
{
    return string ? strings_intern(strings, string, strlen(string)) : NULL;
}

const char *intern_text(struct strings *strings, struct text text, bool was_cut)
{
    if (!was_cut && is_plain_ascii(text))
        return strings_intern(strings, text.data, text.length);
    char quoted[TEXT_MOST_SPELLED_BYTES + sizeof "\"…\""] = "\"";
    stpcpy(text_spell(quoted + 1, text), was_cut ? "…\"" : "\"");
    cJSON *parsed = cJSON_Parse(quoted);
    const char *interned = intern_string(strings, cJSON_GetStringValue(parsed));
    cJSON_Delete(parsed);
    return interned;
}

static const char *decode_piece(const struct piece *piece, struct strings *strings, pid_t pid)
{
    unsigned width = piece->width & ~PIECE_CUT;
    if (width == PIECE_BYTES_AT) {
        uint64_t address;
        char name[256] = "";
        memcpy(&address, piece + 1, sizeof address);
        process_read_some(pid, address, name, sizeof name - 1);
        return *name ? intern_text(strings, text_from_string(name), false) : NULL;
    }
    if (width != TEXT_UTF8 && width != TEXT_LATIN1 && width != TEXT_UCS2 && width != TEXT_UCS4)
        return NULL;
    struct text text = {piece + 1, piece->length / (width ? width : 1), width};
    return intern_text(strings, text, piece->width & PIECE_CUT);
}

void event_decode(struct event *event, const struct record *record, struct strings *strings,
                  pid_t pid)
{
    event->record = record;
    event->line = 0;
    event->fromlist_count = 0;
    memset((void *)event->fields, 0, sizeof event->fields);
    for (size_t at = 0; at + sizeof(struct piece) <= record->length;) {
        const struct piece *piece = (const void *)((const char *)(record + 1) + at);
        at += (sizeof *piece + piece->length + 3) & ~(size_t)3;
        if (at > record->length || piece->field >= FIELD_COUNT)
            return;
        const char *text = event->fields[piece->field] = decode_piece(piece, strings, pid);
        if (text && piece->field == FIELD_FROMLIST &&
            event->fromlist_count < COUNT_OF(event->fromlist))
            event->fromlist[event->fromlist_count++] = text;
    }
}

bool event_has(const struct event *event, enum record_flag flag)
{
    return event->record->flags & flag;
}
