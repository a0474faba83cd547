#include "base/table.h"

#include <stdlib.h>

#include "base/words.h"

/* Columns stop growing at this width, so that one long name misaligns only its own row. */
enum {
    WIDEST_COLUMN = 52
};

void table_add(struct table *table, struct row row)
{
    APPEND(table->rows, table->row_count, row);
}

static void print_row(struct output *out, const struct table *table, const struct row *row,
                      const int *widths, bool heading)
{
    int owed = 0; /* spaces, which are printed only if more text follows */
    for (size_t i = 0; i < TABLE_MOST_COLUMNS; i++) {
        if (!widths[i])
            continue;
        const struct column *column = &table->columns[i];
        const char *cell = row->cells[i] ? row->cells[i] : "";
        int width = printed_width(cell), padding = widths[i] > width ? widths[i] - width : 0;
        owed += 2 + (column->left_aligned ? 0 : padding);
        if (*cell) {
            print(out, STYLE_PLAIN, "%*s", owed, "");
            print(out, heading ? STYLE_DIM : column->style, "%s", cell);
            owed = 0;
        }
        owed += column->left_aligned ? padding : 0;
    }
    print_newline(out);
}

void table_print(struct output *out, struct table *table, size_t available)
{
    int widths[TABLE_MOST_COLUMNS] = {0};
    struct row headings;
    for (size_t i = 0; i < TABLE_MOST_COLUMNS; i++) {
        const char *heading = headings.cells[i] = table->columns[i].heading;
        for (size_t j = 0; j < table->row_count; j++) {
            const char *cell = table->rows[j].cells[i];
            int width = cell ? printed_width(cell) : 0;
            if (cell && (!width || width > WIDEST_COLUMN))
                width = 1;
            widths[i] = width > widths[i] ? width : widths[i];
        }
        if (widths[i] && heading && printed_width(heading) > widths[i])
            widths[i] = printed_width(heading);
    }
    if (table->row_count && headings.cells[0])
        print_row(out, table, &headings, widths, true);
    for (size_t i = 0; i < table->row_count; i++)
        print_row(out, table, &table->rows[i], widths, false);
    if (available > table->row_count)
        print_line(out, STYLE_DIM, "  and %s more",
                   words_count(&out->arena, (int64_t)(available - table->row_count), ""));
    free(table->rows);
    table->rows = NULL;
    table->row_count = 0;
}
