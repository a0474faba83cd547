#include "analysis/doctor/first_cause/handlers.h"

#include <string.h>

#include "analysis/callers.h"
#include "analysis/doctor/source.h"

static struct caller site_of(const struct span *span)
{
    return (struct caller){.file = file_of(span), .line = arg_number(span->args, KEY_LINE)};
}

/* The innermost frame that could have caught the failure. */
static struct caller catching_site(const struct span *top)
{
    size_t index = 0;
    while (caller_at(top->args, index).file && !caller_at(top->args, index).may_catch)
        index++;
    return caller_at(top->args, index).file ? caller_at(top->args, index) : site_of(top);
}

/* The `try` that caught it, or NULL. */
static const struct syntax_block *try_of(struct doctor *doctor, const struct span *top)
{
    /* C code may clear the error itself. An unpickler does not. */
    if (arg_is(top->args, KEY_VIA, via_names[VIA_C]) && !arg_text(top->args, KEY_UNPICKLING))
        return NULL;
    struct caller site = catching_site(top);
    return source_try_around(doctor, source_lines(doctor, top, site.file), (size_t)site.line);
}

static bool holds(const struct syntax_block *block, const char *file, struct caller place)
{
    return place.file == file && place.line >= (int64_t)block->handler_first &&
           place.line <= (int64_t)block->handler_last;
}

bool handler_leads_to(struct doctor *doctor, const struct span *top, const struct span *later)
{
    const char *file = catching_site(top).file;
    bool shares_file = file_of(later) == file;
    for (size_t i = 0; caller_at(later->args, i).file; i++)
        shares_file |= caller_at(later->args, i).file == file;
    const struct syntax_block *block =
        shares_file && later->start_ns >= top->end_ns ? try_of(doctor, top) : NULL;
    if (!block)
        return false;
    bool leads = holds(block, file, site_of(later));
    for (size_t i = 0; caller_at(later->args, i).file; i++)
        leads |= holds(block, file, caller_at(later->args, i));
    /* The callers leave out a frame between two of one module, so look for the call itself. */
    const char *function = file_of(later) == file ? arg_text(later->args, KEY_FUNCTION) : NULL;
    return leads || (function && string_list_has(block->calls, function));
}

/* The same `try`, but only if the exception was raised in its file. */
static const struct syntax_block *try_beside(struct doctor *doctor, const struct span *top,
                                             const struct args *exception)
{
    const char *file = caller_at(exception, 0).file;
    return file && file == catching_site(top).file ? try_of(doctor, top) : NULL;
}

static bool was_raised_on(struct line_set lines, const struct args *exception)
{
    for (size_t i = 0; i < lines.count; i++)
        if ((int64_t)lines.items[i] == caller_at(exception, 0).line)
            return true;
    return false;
}

bool handler_raised(struct doctor *doctor, const struct span *top, const struct args *exception)
{
    const struct syntax_block *block = try_beside(doctor, top, exception);
    return block && was_raised_on(block->raise_lines, exception);
}

bool loop_gave_up(struct doctor *doctor, const struct span *top, const struct args *exception)
{
    const struct syntax_block *block = try_beside(doctor, top, exception);
    return block && was_raised_on(block->after_loop_lines, exception);
}

static bool import_binds(const struct syntax_import *import, const char *name)
{
    const char *names = source_find_word(import->text, "import");
    for (const char *at = names; at && (at = source_find_word(at, name)); at += strlen(name))
        if (at[-1] != '.' && strncmp(at + strlen(name), " as ", 4) != 0)
            return true;
    return false;
}

bool try_skipped_binding(struct doctor *doctor, const struct span *top, const char *name)
{
    struct caller site = site_of(top);
    const struct string_list *lines = source_lines(doctor, top, site.file);
    if (arg_text(top->args, KEY_FUNCTION) || !source_mentions(lines, name))
        return false;
    size_t failed = (size_t)site.line;
    const struct syntax_block *block = source_try_around(doctor, lines, failed);
    if (!block)
        return false;
    const struct syntax *syntax = syntax_of(doctor, lines);
    for (size_t i = 0; i < syntax->import_count; i++) {
        const struct syntax_import *import = &syntax->imports[i];
        if (import->line >= failed && import->line <= block->last && import_binds(import, name))
            return true;
    }
    for (size_t i = 0; i < syntax->binding_count; i++) {
        const struct syntax_binding *binding = &syntax->bindings[i];
        if (binding->line >= failed && binding->line <= block->last &&
            strcmp(binding->name, name) == 0)
            return true;
    }
    return false;
}

/* NULL for the standard library's, which has many optional imports and exits for none. */
static const struct string_list *source_that_may_exit(struct doctor *doctor, const struct span *top)
{
    const char *file = catching_site(top).file;
    return file && owner_of(process_of(top), "", file) != OWNER_STDLIB
               ? source_lines(doctor, top, file)
               : NULL;
}

bool handler_exits(struct doctor *doctor, const struct span *top, int status)
{
    /* Without `run`, only the recorder saw the status. */
    status = status > 0 ? status : evidence_of(doctor->evidence, process_of(top))->own_status;
    if (!status)
        return false;
    const struct string_list *lines = source_that_may_exit(doctor, top);
    if (syntax_expect(doctor, lines))
        for (size_t i = 0; i < doctor->import_count; i++)
            if (arg_text(doctor->imports[i]->args, KEY_ERROR))
                syntax_expect(doctor, source_that_may_exit(doctor, doctor->imports[i]));
    const struct syntax_block *block = lines ? try_of(doctor, top) : NULL;
    return block && (block->exits || block->returns == status);
}
