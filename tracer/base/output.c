#include "base/output.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

enum {
    PARAGRAPH_WIDTH = 96
};

static const char *const style_codes[] = {
    [STYLE_HEADING] = "1", [STYLE_DIM] = "2",      [STYLE_NAME] = "36",
    [STYLE_GOOD] = "32",   [STYLE_WARNING] = "33", [STYLE_ERROR] = "1;31",
};

struct output output_to(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return (struct output){.stream = stream,
                           .colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                                     !(terminal && strcmp(terminal, "dumb") == 0)};
}

int output_close(struct output *out, int status)
{
    bool failed = fflush(out->stream) != 0 || ferror(out->stream);
    int cause = errno;
    if (out->path && fclose(out->stream) != 0 && !failed) {
        failed = true;
        cause = errno;
    }
    if (out->settle && !out->settle(!failed && status != STATUS_BAD_INPUT)) {
        failed = true;
        cause = errno;
    }
    if (failed && cause != EPIPE && out->stream != stderr)
        status = fail("cannot write %s: %s", out->path ? out->path : "to standard output",
                      strerror(cause));
    arena_free(&out->arena);
    return status;
}

/* These print nothing, but reorder the text around them. */
static bool is_direction_override(wchar_t code)
{
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/* What the start of a text looks like on a terminal. */
struct glyphs {
    size_t length; /* of the text that they stand for */
    int width;
    char escape[sizeof "\\U00000000"]; /* empty if the text can be shown as it is */
};

static struct glyphs next_glyphs(const char *text)
{
    struct glyphs glyphs = {0};
    while (text[glyphs.length] >= ' ' && text[glyphs.length] <= '~')
        glyphs.length++;
    glyphs.width = (int)glyphs.length;
    if (glyphs.length)
        return glyphs;
    wchar_t code;
    glyphs.length = mbrtowc(&code, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){0});
    bool valid = glyphs.length <= MB_LEN_MAX;
    if (valid && iswprint((wint_t)code) && !is_direction_override(code)) {
        glyphs.width = wcwidth(code);
        return glyphs;
    }
    unsigned value = valid ? (unsigned)code : (unsigned char)*text;
    glyphs.length = valid ? glyphs.length : 1;
    glyphs.width = snprintf(glyphs.escape, sizeof glyphs.escape,
                            value <= 0xFF     ? "\\x%02x"
                            : value <= 0xFFFF ? "\\u%04x"
                                              : "\\U%08x",
                            value);
    return glyphs;
}

int printed_width(const char *text)
{
    int width = 0;
    while (*text) {
        struct glyphs glyphs = next_glyphs(text);
        width += glyphs.width;
        text += glyphs.length;
    }
    return width;
}

static void write_escaped(FILE *stream, const char *text)
{
    while (*text) {
        struct glyphs glyphs = next_glyphs(text);
        if (*glyphs.escape)
            fputs(glyphs.escape, stream);
        else
            fwrite(text, 1, glyphs.length, stream);
        text += glyphs.length;
    }
}

void print(struct output *out, enum style style, const char *format, ...)
{
    char *text;
    va_list values;
    va_start(values, format);
    if (vasprintf(&text, format, values) < 0)
        text = NULL;
    va_end(values);
    bool styled = out->colour && style != STYLE_PLAIN;
    if (styled)
        fprintf(out->stream, "\033[%sm", style_codes[style]);
    write_escaped(out->stream, memory_checked(text));
    if (styled)
        fputs("\033[0m", out->stream);
    free(text);
}

void print_newline(struct output *out)
{
    fputc('\n', out->stream);
}

void print_wrapped(struct output *out, enum style style, const char *lead, const char *text)
{
    int indent = (int)strlen(lead);
    do {
        size_t length = strcspn(text, " ");
        while (text[length]) {
            size_t longer = length + 1 + strcspn(text + length + 1, " ");
            if ((size_t)indent + longer > PARAGRAPH_WIDTH)
                break;
            length = longer;
        }
        print_line(out, style, "%*s%.*s", indent, lead, (int)length, text);
        lead = "";
        text += length + strspn(text + length, " ");
    } while (*text);
}

int fail(const char *format, ...)
{
    struct output out = output_to(stderr);
    va_list values;
    va_start(values, format);
    print(&out, STYLE_ERROR, "importtrace: ");
    print_line(&out, STYLE_PLAIN, "%s", arena_vprintf(&out.arena, format, values));
    va_end(values);
    return output_close(&out, STATUS_BAD_INPUT);
}
