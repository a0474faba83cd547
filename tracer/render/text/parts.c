#include "render/text/parts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "analysis/describe.h"
#include "base/table.h"

void print_chain(struct output *out, int indent, const struct span *span)
{
    size_t count;
    struct link *links = chain_to(span, &count);
    int width = 0;
    for (size_t i = 0; i < count; i++) {
        int length = printed_width(place_of_link(&out->arena, &links[i]));
        width = length > width && length <= 48 ? length : width;
    }
    for (size_t i = 0; i < count; i++) {
        const struct span *import = links[i].import, *module = links[i].module;
        const char *place = place_of_link(&out->arena, &links[i]);
        print(out, STYLE_NAME, "%*s%s%*s", indent, "", place, MAX(width - printed_width(place), 0),
              "");
        print(out, STYLE_PLAIN, "  %s", words_link(&out->arena, &links[i]));
        if (import && module &&
            strcmp(module->name, arg_text_or(import->args, KEY_WRITTEN, import->name)) != 0)
            print(out, STYLE_DIM, "  -> %s", module->name);
        print_newline(out);
        const char *attempts = words_attempts(&out->arena, import);
        if (attempts)
            print_line(out, STYLE_DIM, "%*s  %s", indent + width, "", attempts);
        const char *asker = words_asker(&out->arena, import ? import : module);
        if (asker)
            print_line(out, STYLE_DIM, "%*s  %s", indent + width, "", asker);
    }
    free(links);
}

void print_notes(struct output *out, const struct notes *notes)
{
    if (notes->count)
        print_newline(out);
    for (size_t i = 0; i < notes->count; i++)
        print_wrapped(out, STYLE_WARNING, "Note: ", notes->items[i]);
}

void print_statements(struct output *out, const struct statement *const *statements, size_t count,
                      size_t rows)
{
    struct table table = {.columns = {{NULL, true, STYLE_NAME}, {.left_aligned = true}}};
    for (size_t i = 0; i < count && i < rows; i++)
        table_add(&table, (struct row){{place_of_span(&out->arena, statements[i]->span),
                                        words_statement(&out->arena, statements[i]->span)}});
    table_print(out, &table, count);
}
