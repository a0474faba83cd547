/* Rows of text in aligned columns. */
#ifndef IMPORTTRACE_BASE_TABLE_H
#define IMPORTTRACE_BASE_TABLE_H

#include "base/output.h"

enum {
    TABLE_MOST_COLUMNS = 8
};

struct column {
    const char *heading; /* the headings are left out if the first is NULL */
    bool left_aligned;
    enum style style;
};

/* Start with {.columns = {...}}. A column whose cells are all NULL is left out. */
struct table {
    struct column columns[TABLE_MOST_COLUMNS];
    struct row *rows;
    size_t row_count;
};

struct row {
    const char *cells[TABLE_MOST_COLUMNS];
};

void table_add(struct table *table, struct row row);

/* Prints and frees the rows, then says how many more there are if `available` is more. */
void table_print(struct output *out, struct table *table, size_t available);

#endif
