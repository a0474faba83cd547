/* Borrowed strings in any of CPython's layouts, and their spelling inside a JSON string. */
#ifndef IMPORTTRACE_BASE_TEXT_H
#define IMPORTTRACE_BASE_TEXT_H

#include <stddef.h>

/* The nonzero values are the bytes per character, as in PyUnicode_KIND. */
enum text_layout {
    TEXT_UTF8 = 0,
    TEXT_LATIN1 = 1,
    TEXT_UCS2 = 2,
    TEXT_UCS4 = 4
};

/* A text with no data is absent, which differs from empty. */
struct text {
    const void *data;
    unsigned length;
    enum text_layout layout;
};

#define TEXT(literal) ((struct text){"" literal, sizeof(literal) - 1, TEXT_UTF8})
#define NO_TEXT ((struct text){0})

/* For a definition that is cheap only where its arguments are constants, or that every cached
 * import runs. The recorder is linked with LTO, so this reaches its callers in other files. */
#define INLINED __attribute__((always_inline)) inline
/* For what few imports need. The recorder's code is seldom in the processor's cache, so each hook
 * costs as much as the stretch of code that it passes through. */
#define SELDOM __attribute__((cold, noinline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum {
    TEXT_MOST_CHARACTERS = 4096,
    /* The longest spelling of a character is \\udc80; the rest is room for the ellipsis. */
    TEXT_MOST_SPELLED_BYTES = 7 * TEXT_MOST_CHARACTERS + 32
};

/* Gives an absent text for NULL. */
struct text text_from_string(const char *string);

/* Copies the text into a C string, which the caller frees. text_spell gives the same result for the
 * copy as for the text. A very long text is cut, well past where text_spell would cut it. NULL for
 * an absent text, or if memory ran out. */
char *text_to_string(struct text text);

/* Escapes the text for a JSON string, without the quotes. Writes at most TEXT_MOST_SPELLED_BYTES,
 * and returns the end of what it wrote. */
char *text_spell(char *out, struct text text);

/* The same for printable ASCII that needs no escape and has no colon, so cannot be a URL. Gives
 * NULL for any other text. */
char *text_copy_plain(char *out, struct text text);

#endif
