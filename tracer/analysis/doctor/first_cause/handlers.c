#include "analysis/doctor/first_cause/handlers.h"

#include <string.h>

#include "analysis/callers.h"
#include "analysis/doctor/source.h"

/* The `except` clauses of one `try`, as indices of lines. */
struct handler {
    const char *file;
    const struct string_list *lines;
    size_t tried;      /* the number of the line that failed */
    size_t start, end; /* equal if there are none */
    size_t depth;      /* the indentation of `except` */
};

/* Without its indentation; "" for a comment. */
static const char *code_at(const struct string_list *lines, size_t index)
{
    const char *text = lines->items[index] + source_indent(lines->items[index]);
    return *text == '#' ? "" : text;
}

static struct caller site_of(const struct span *span)
{
    return (struct caller){.file = file_of(span), .line = arg_number(span->args, KEY_LINE)};
}

static struct handler handler_of(struct doctor *doctor, const struct span *top)
{
    size_t index = 0;
    while (caller_at(top->args, index).file && !caller_at(top->args, index).may_catch)
        index++;
    struct caller site =
        caller_at(top->args, index).file ? caller_at(top->args, index) : site_of(top);
    const struct string_list *lines = source_lines(doctor, top, site.file);
    /* C code may clear the error itself. An unpickler does not. */
    bool is_from_c =
        arg_is(top->args, KEY_VIA, via_names[VIA_C]) && !arg_text(top->args, KEY_UNPICKLING);
    if (is_from_c || !lines || site.line < 1 || (size_t)site.line > lines->count)
        return (struct handler){0};
    struct handler handler = {.file = site.file, .lines = lines, .tried = (size_t)site.line};
    size_t depth = source_indent(lines->items[handler.tried - 1]), i = handler.tried;
    for (size_t above = handler.tried; above-- > 0;) {
        if (!*code_at(lines, above) || source_indent(lines->items[above]) >= depth)
            continue;
        depth = source_indent(lines->items[above]);
        if (text_after(code_at(lines, above), "try:"))
            break;
        if (!depth || source_find_word(code_at(lines, above), "def") ||
            source_find_word(code_at(lines, above), "suppress") ||
            strcasestr(code_at(lines, above), "raises"))
            return handler;
    }
    for (; i < lines->count; i++) {
        if (!*code_at(lines, i) || source_indent(lines->items[i]) > depth)
            continue;
        if (source_indent(lines->items[i]) < depth || !text_after(code_at(lines, i), "except"))
            break;
        handler.start = handler.start ? handler.start : i;
    }
    handler.end = handler.start ? i : 0;
    handler.depth = depth;
    return handler;
}

static bool holds(const struct handler *handler, struct caller place)
{
    return place.file == handler->file && place.line > (int64_t)handler->start &&
           place.line <= (int64_t)handler->end;
}

bool handler_leads_to(struct doctor *doctor, const struct span *top, const struct span *later)
{
    struct handler handler = handler_of(doctor, top);
    bool leads = holds(&handler, site_of(later));
    for (size_t i = 0; caller_at(later->args, i).file; i++)
        leads |= holds(&handler, caller_at(later->args, i));
    /* The callers leave out a frame between two of one module, so look for the call itself. */
    const char *function =
        file_of(later) == handler.file ? arg_text(later->args, KEY_FUNCTION) : NULL;
    for (size_t i = handler.start; function && i < handler.end; i++) {
        const char *call = source_find_word(handler.lines->items[i], function);
        leads |= call && call[strlen(function)] == '(';
    }
    return leads && later->start_ns >= top->end_ns;
}

/* The source of the exception's innermost frame, if that is at a `raise`; or NULL. */
static const struct string_list *raising_source(struct doctor *doctor, const struct span *top,
                                                struct caller raiser)
{
    const struct string_list *lines = source_lines(doctor, top, raiser.file);
    return lines && raiser.line > 0 && (size_t)raiser.line <= lines->count &&
                   text_after(code_at(lines, (size_t)raiser.line - 1), "raise ")
               ? lines
               : NULL;
}

/* The `if` that directly holds the line, or "". */
static const char *test_above(const struct string_list *lines, size_t index)
{
    size_t depth = source_indent(lines->items[index]);
    while (index-- > 0)
        if (*code_at(lines, index) && source_indent(lines->items[index]) < depth)
            return text_after(code_at(lines, index), "if ") ? code_at(lines, index) : "";
    return "";
}

/* Whether the test passes on the value that the line assigns, as `if not FOUND:` does on False. */
static bool passes(struct doctor *doctor, const char *test, const char *line)
{
    const char *name = FORMAT(doctor, "%.*s", (int)source_word(line), line);
    const char *value = *name ? text_after(line + strlen(name), " = ") : NULL;
    value = value || !*name ? value : text_after(line + strlen(name), "=");
    if (!value)
        return false;
    if (text_after(value, "None") || text_after(value, "False"))
        return strcmp(test, FORMAT(doctor, "if not %s:", name)) == 0 ||
               strcmp(test,
                      FORMAT(doctor, "if %s is %.*s:", name, (int)source_word(value), value)) == 0;
    return strcmp(test, FORMAT(doctor, "if %s:", name)) == 0 ||
           strcmp(test, FORMAT(doctor, "if %s is not None:", name)) == 0;
}

bool handler_raised(struct doctor *doctor, const struct span *top, const struct args *exception)
{
    struct caller raiser = caller_at(exception, 0);
    const struct string_list *lines = raising_source(doctor, top, raiser);
    if (!lines)
        return false;
    struct handler handler = handler_of(doctor, top);
    const char *test = test_above(lines, (size_t)raiser.line - 1);
    for (size_t i = handler.start; raiser.file == handler.file && i < handler.end; i++)
        if (passes(doctor, test, code_at(handler.lines, i)))
            return true;
    return holds(&handler, raiser);
}

/* Whether the line follows a loop that holds the earlier one, directly or in its `else`. */
static bool is_after_loop(const struct string_list *lines, size_t earlier, size_t later)
{
    size_t depth = source_indent(lines->items[earlier - 1]), loop = earlier - 1;
    for (; depth && loop-- > 0;) {
        size_t indent = source_indent(lines->items[loop]);
        const char *text = code_at(lines, loop);
        if (!*text || indent >= depth)
            continue;
        depth = indent;
        if (text_after(text, "def "))
            return false;
        if (!text_after(text, "for "))
            continue;
        for (size_t i = earlier; i + 1 < later; i++) {
            text = code_at(lines, i);
            if (*text && source_indent(lines->items[i]) <= depth && !text_after(text, "else"))
                return false;
        }
        return true;
    }
    return false;
}

bool loop_gave_up(struct doctor *doctor, const struct span *top, const struct args *exception)
{
    struct caller raiser = caller_at(exception, 0);
    struct handler handler = handler_of(doctor, top);
    return handler.start && raiser.file == handler.file && raiser.line > (int64_t)handler.end &&
           raising_source(doctor, top, raiser) &&
           is_after_loop(handler.lines, handler.tried, (size_t)raiser.line);
}

static bool takes_import_error(const char *clause)
{
    return text_after(clause, "except:") || source_find_word(clause, "ImportError") ||
           source_find_word(clause, "ModuleNotFoundError") ||
           source_find_word(clause, "Exception") || source_find_word(clause, "BaseException");
}

bool handler_exits(struct doctor *doctor, const struct span *top, int status)
{
    struct handler handler = handler_of(doctor, top);
    size_t i = handler.start, body_depth = 0;
    while (i < handler.end && !(source_indent(handler.lines->items[i]) == handler.depth &&
                                takes_import_error(code_at(handler.lines, i))))
        i++;
    while (++i < handler.end) {
        const char *text = code_at(handler.lines, i);
        size_t depth = source_indent(handler.lines->items[i]);
        body_depth = body_depth || !*text ? body_depth : depth;
        if (*text && depth < body_depth)
            break;
        if (depth == body_depth &&
            (text_after(text, "sys.exit(") || text_after(text, "exit(") ||
             text_after(text, "raise SystemExit") ||
             (status > 0 && strcmp(text, FORMAT(doctor, "return %d", status)) == 0)))
            return true;
        if (source_find_word(text, "return") || TEXT_IS_ONE_OF(text, "continue", "break"))
            break;
    }
    return false;
}
