#include "base/near_names.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum {
    LONGEST_NAME = 128,
    TOO_FAR = 1000
};

static int folded(char letter)
{
    return letter == '-' ? '_' : letter == '/' ? '.' : tolower((unsigned char)letter);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_NAME + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            size_t replacing = above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            size_t skipping = MIN(above[j], row[j - 1]) + 1;
            row[j] = MIN(replacing, skipping);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static size_t distance_between(const char *wanted, const char *candidate)
{
    size_t wanted_length = strlen(wanted), length = strlen(candidate);
    if (wanted_length > LONGEST_NAME || length > LONGEST_NAME)
        return TOO_FAR;
    size_t allowed = wanted_length < 6 ? 1 : wanted_length < 12 ? 2 : 3;
    if (MAX(length, wanted_length) - MIN(length, wanted_length) <= allowed) {
        size_t distance = edit_distance(wanted, wanted_length, candidate, length);
        if (distance <= allowed)
            return distance;
    }
    /* The last part of a dotted name, a module's file, or an attribute of a module. */
    if (length > wanted_length && candidate[length - wanted_length - 1] == '.' &&
        strcmp(candidate + length - wanted_length, wanted) == 0)
        return allowed + 1;
    if (strrchr(wanted, '.') == wanted + MIN(length, wanted_length) &&
        edit_distance(wanted, length, candidate, length) == 0)
        return allowed + 1;
    return TOO_FAR;
}

void near_names_offer(struct near_names *near, const char *candidate)
{
    size_t distance = distance_between(near->wanted, candidate);
    size_t place = near->count;
    while (place > 0 && near->distances[place - 1] > distance)
        place--;
    if (distance == TOO_FAR || place == MOST_NEAR_NAMES)
        return;
    near->count += near->count < MOST_NEAR_NAMES;
    for (size_t i = near->count - 1; i > place; i--) {
        near->names[i] = near->names[i - 1];
        near->distances[i] = near->distances[i - 1];
    }
    near->names[place] = candidate;
    near->distances[place] = distance;
}
