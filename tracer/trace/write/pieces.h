/* The parts of writer.c that rows.c builds on. Each put_ function gives the end of what it wrote.
 */
#ifndef IMPORTTRACE_TRACE_WRITE_PIECES_H
#define IMPORTTRACE_TRACE_WRITE_PIECES_H

#include <stdint.h>
#include <string.h>

#include "base/digits.h"
#include "base/text.h"

struct track_clock;
struct writer;

#define PUT(out, literal) ((char *)memcpy(out, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* The cursor, with room after it for one text and the numbers and punctuation around it. */
char *room_for_piece(struct writer *writer);

char *put_quoted(char *out, struct text text);

/* Gives a time later than the track's previous one. */
uint64_t advance_clock(struct writer *writer, struct track_clock *track, uint64_t time_ns);

/* Ends any line of rows and starts another, as far as its list's bracket. */
char *start_line_of_rows(struct writer *writer, struct track_clock *track, uint64_t time_ns);

#endif
