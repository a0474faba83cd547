/* What the writer and the reader of rows agree on. docs/trace-format.md describes each row. */
#ifndef IMPORTTRACE_TRACE_ROWS_H
#define IMPORTTRACE_TRACE_ROWS_H

/* The metadata event that holds them, and its args as far as the first row. */
#define META_ROWS "importtrace_rows"
#define ROWS_START "{\"rows\":["

/* A row's first item. These numbers are in stored traces. */
enum row_kind {
    ROW_END = 0,
    ROW_IMPORT = 1,
    ROW_RELATIVE_IMPORT = 2,
    ROW_FINDER = 3,
    ROW_LOADER_CALL = 4,
    ROW_LOADER_STEP = 5,
    /* These two lack the importer, file and via, which are those of the list's previous import. */
    ROW_NEXT_IMPORT = 6,
    ROW_NEXT_RELATIVE_IMPORT = 7,
    ROW_STEP_IN_FOLDER = 8,
    ROW_KINDS
};

enum {
    /* Names are numbered from 1 up to this, and then from 1 again. */
    ROWS_MOST_NAMES = 3071,
    /* A `resolve` takes no time of its own. It starts and ends this long after its import began. */
    RESOLVE_START_NS = 1,
    RESOLVE_END_NS = 2
};

#endif
