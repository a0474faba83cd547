#include "trace/write/labels.h"

#include <string.h>

#define DIGITS "0123456789"
#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.-" DIGITS

static const char *first_label(const char *text)
{
    return text + strspn(text, ", ");
}

static const char *next_label(const char *label)
{
    return first_label(label + strcspn(label, ","));
}

bool labels_are_valid(const char *labels)
{
    for (const char *label = first_label(labels); *label; label = next_label(label)) {
        size_t length = strspn(label, KEY_CHARACTERS);
        if (!length || label[length] != '=')
            return false;
    }
    return strlen(labels) <= LABELS_MOST_BYTES;
}

static bool is_replaced(const char *label)
{
    const char *later = next_label(label);
    while (*later && strncmp(later, label, strcspn(label, "=") + 1) != 0)
        later = next_label(later);
    return *later;
}

bool traceparent_is_valid(const char *text)
{
    static const size_t lengths[] = {2, 32, 16, 2};
    const char *field = text;
    for (size_t i = 0; text && i < 4; field += lengths[i++] + 1) {
        bool is_id = lengths[i] > 2;
        if (strspn(field, DIGITS "abcdef") != lengths[i] ||
            (is_id && strspn(field, "0") == lengths[i]) || (i < 3 && field[lengths[i]] != '-'))
            return false;
    }
    /* Later versions may add fields. */
    return text && strncmp(text, "ff", 2) != 0 &&
           (!field[-1] || (field[-1] == '-' && strncmp(text, "00", 2) != 0));
}

void labels_write(struct writer *writer, const char *labels, const char *traceparent)
{
    if (traceparent_is_valid(traceparent))
        writer_string(writer, KEY_TRACEPARENT, traceparent);
    if (!labels || !*first_label(labels) || !labels_are_valid(labels))
        return;
    writer_list(writer, KEY_LABELS);
    for (const char *label = first_label(labels); *label; label = next_label(label))
        if (!is_replaced(label))
            writer_item_verbatim(writer,
                                 (struct text){label, (unsigned)strcspn(label, ","), TEXT_UTF8});
    writer_list_done(writer);
}
