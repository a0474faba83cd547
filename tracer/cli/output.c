#include "cli/output.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "cli/command.h"

enum {
    PARAGRAPH_WIDTH = 96
};

static const char *const style_codes[] = {
    [STYLE_HEADING] = "1", [STYLE_DIM] = "2",      [STYLE_NAME] = "36",
    [STYLE_GOOD] = "32",   [STYLE_WARNING] = "33", [STYLE_ERROR] = "1;31",
};

static void start(struct output *out, FILE *stream, const char *path)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    *out = (struct output){.stream = stream, .path = path};
    out->colour = isatty(fileno(stream)) && !(no_colour && *no_colour) &&
                  !(terminal && strcmp(terminal, "dumb") == 0);
}

bool output_open(struct output *out, const char *path)
{
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    FILE *stream = path ? fopen(path, "we") : stdout;
    if (!stream) {
        fail("cannot write %s: %s", path, strerror(errno));
        return false;
    }
    start(out, stream, path);
    return true;
}

void output_open_stderr(struct output *out)
{
    start(out, stderr, NULL);
}

int output_close(struct output *out, int status)
{
    bool failed = fflush(out->stream) != 0 || ferror(out->stream);
    int cause = errno;
    if (out->path && fclose(out->stream) != 0 && !failed) {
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

static void write_escaped(FILE *stream, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        size_t length = 0;
        while (text[length] >= ' ' && text[length] <= '~')
            length++;
        wchar_t code = ' ';
        if (!length)
            length = mbrtowc(&code, text, (size_t)(end - text), &(mbstate_t){0});
        if (length > (size_t)(end - text)) {
            fprintf(stream, "\\x%02x", (unsigned char)*text);
            length = 1;
        } else if (!iswprint((wint_t)code) || is_direction_override(code)) {
            fprintf(stream,
                    code <= 0xFF     ? "\\x%02x"
                    : code <= 0xFFFF ? "\\u%04x"
                                     : "\\U%08x",
                    (unsigned)code);
        } else {
            fwrite(text, 1, length, stream);
        }
        text += length;
    }
}

__attribute__((format(printf, 3, 0))) static void vprint(struct output *out, enum style style,
                                                         const char *format, va_list values)
{
    char *text;
    if (vasprintf(&text, format, values) < 0)
        text = NULL;
    bool styled = out->colour && style != STYLE_PLAIN;
    if (styled)
        fprintf(out->stream, "\033[%sm", style_codes[style]);
    write_escaped(out->stream, memory_checked(text));
    if (styled)
        fputs("\033[0m", out->stream);
    free(text);
}

void print(struct output *out, enum style style, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprint(out, style, format, values);
    va_end(values);
}

void print_line(struct output *out, enum style style, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprint(out, style, format, values);
    va_end(values);
    print_newline(out);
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

int vfail(const char *format, va_list values)
{
    struct output out;
    output_open_stderr(&out);
    print(&out, STYLE_ERROR, "importtrace: ");
    vprint(&out, STYLE_PLAIN, format, values);
    print_newline(&out);
    return STATUS_BAD_INPUT;
}

int fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int status = vfail(format, values);
    va_end(values);
    return status;
}
