#include "render/text/cure.h"

#include <string.h>

#include "render/text/parts.h"

void print_diff_lines(struct output *out, const char *patch)
{
    for (size_t length; *patch; patch += length + (patch[length] == '\n')) {
        length = strcspn(patch, "\n");
        int shown = (int)length - (length && patch[length - 1] == '\r');
        enum style style = *patch == '+' ? STYLE_GOOD : *patch == '-' ? STYLE_ERROR : STYLE_DIM;
        print_line(out, style, "    %.*s", shown, patch);
    }
}

void print_cure(struct output *out, const struct cure_search *search)
{
    const struct cure *cure = search->cure;
    if (cure) {
        print_line(out, STYLE_GOOD, "cure, tried: %s", cure_kind_names[cure->kind]);
        print_wrapped(out, STYLE_HEADING, "  ", arena_printf(&out->arena, "%s.", cure->change));
    }
    if (cure && cure->detail)
        print_wrapped(out, STYLE_PLAIN, "  ", cure->detail);
    print_wrapped(out, STYLE_PLAIN, cure ? "  " : "", search->summary);
    if (cure && cure->patch)
        print_diff_lines(out, cure->patch);
    else if (cure)
        print_line(out, STYLE_GOOD, "    $ %s", cure->command);
    print_newline(out);
}

void print_other_changes(struct output *out, const struct cure_search *search)
{
    size_t count = search->tried.count - (search->cure != NULL);
    if (!count)
        return;
    print_line(out, STYLE_HEADING, "Tried, and no cure:");
    for (size_t i = 0; i < count; i++) {
        const struct cure *cure = &search->tried.items[i];
        print_wrapped(out, STYLE_PLAIN, "  ", arena_printf(&out->arena, "%s.", cure->change));
        print_wrapped(out, STYLE_DIM, "    ", cure->detail);
    }
    print_newline(out);
}
