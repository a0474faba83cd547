/* Writes numbers in decimal, with no NUL after them. printf would be most of the recorder's cost,
 * and much of a large page's. Each function gives the end of its number, and may write up
 * to three bytes past that. */
#ifndef IMPORTTRACE_BASE_DIGITS_H
#define IMPORTTRACE_BASE_DIGITS_H

#include <stdint.h>

enum {
    DIGITS_MOST_BYTES = 25 /* 20 digits, a point, a sign and those three */
};

char *put_digits(char *out, uint64_t value);
char *put_integer(char *out, int64_t value);

/* With leading zeros. The value is below 1000. */
char *put_three_digits(char *out, unsigned value);

/* Always with three decimals. */
char *put_microseconds(char *out, uint64_t nanoseconds);

#endif
