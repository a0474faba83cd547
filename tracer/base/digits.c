#include "base/digits.h"

#include <endian.h>
#include <string.h>

/* A table of digits would be out of the processor's cache each time. */
char *put_three_digits(char *out, unsigned value)
{
    out[0] = (char)('0' + value / 100);
    out[1] = (char)('0' + value / 10 % 10);
    out[2] = (char)('0' + value % 10);
    return out + 3;
}

/* All four at once: one in each byte, with the first in the lowest. */
static uint32_t four_digits(uint32_t value)
{
    uint32_t pairs = value / 100 | value % 100 << 16;
    uint32_t tens = pairs * 103 >> 10 & 0xF000F;
    return tens | (pairs - 10 * tens) << 8;
}

char *put_digits(char *out, uint64_t value)
{
    if (value >= 10000)
        return put_three_digits(put_digits(out, value / 1000), value % 1000);
    uint32_t digits = four_digits((uint32_t)value);
    int zeros = __builtin_ctz(digits | 1 << 24) / 8;
    digits = htole32((digits | 0x30303030) >> 8 * zeros);
    memcpy(out, &digits, sizeof digits);
    return out + sizeof digits - zeros;
}

char *put_integer(char *out, int64_t value)
{
    if (value < 0)
        *out++ = '-';
    return put_digits(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

char *put_microseconds(char *out, uint64_t nanoseconds)
{
    out = put_digits(out, nanoseconds / 1000);
    *out++ = '.';
    return put_three_digits(out, nanoseconds % 1000);
}
