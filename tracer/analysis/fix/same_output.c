#include "analysis/fix/same_output.h"

#include <ctype.h>
#include <string.h>

#include "base/lookup.h"
#include "base/paths.h"
#include "base/words.h"

enum {
    MOST_QUOTED_CHARACTERS = 80
};

/* The lines of a text, or the words of a line. */
struct parts {
    const char **items;
    size_t count;
};

static char *without_line_numbers(struct arena *arena, const char *text)
{
    char *copy = arena_array(arena, strlen(text) + 1, 1), *end = copy;
    while (*text) {
        const char *number = text_after(text, ".py:");
        number = number ? number : text_after(text, ".py\", line ");
        if (!number || !isdigit((unsigned char)*number)) {
            *end++ = *text++;
            continue;
        }
        end = mempcpy(end, text, (size_t)(number - text));
        *end++ = 'N';
        text = number + strspn(number, "0123456789");
    }
    return copy;
}

static struct parts lines_of(struct arena *arena, const char *text)
{
    struct parts lines = {0};
    for (char *rest = without_line_numbers(arena, text), *line; (line = strsep(&rest, "\n"));)
        ARENA_APPEND(arena, lines.items, lines.count, line);
    return lines;
}

static struct parts words_of(struct arena *arena, const char *line)
{
    struct parts words = {0};
    for (char *rest = arena_printf(arena, "%s", line), *word;
         (word = strtok_r(rest, " \t\r", &rest));)
        ARENA_APPEND(arena, words.items, words.count, word);
    return words;
}

static bool same_counts(const struct parts *samples, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (samples[i].count != samples[0].count)
            return false;
    return true;
}

static bool is_steady(const struct parts *samples, size_t count, size_t index)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(samples[i].items[index], samples[0].items[index]) != 0)
            return false;
    return true;
}

/* In a line that varies, words with digits are not compared even if all the samples agree on them:
 * a time of day can be the same in two runs and change in the third. */
static bool fits_line(struct arena *arena, const struct parts *samples, size_t count, size_t index,
                      const char *line)
{
    if (is_steady(samples, count, index))
        return strcmp(samples[0].items[index], line) == 0;
    struct parts *known = arena_array(arena, count, sizeof *known), words = words_of(arena, line);
    for (size_t i = 0; i < count; i++)
        known[i] = words_of(arena, samples[i].items[index]);
    if (!same_counts(known, count))
        return true;
    for (size_t i = 0; words.count == known[0].count && i < words.count; i++)
        if (is_steady(known, count, i) && !strpbrk(known[0].items[i], "0123456789") &&
            strcmp(known[0].items[i], words.items[i]) != 0)
            return false;
    return words.count == known[0].count;
}

/* A line that every sample has, wherever it stands, and the output lacks. */
static const char *lost_line(const struct parts *samples, size_t count, struct parts output)
{
    struct strings *sets = memory_array(count + 1, sizeof *sets);
    for (size_t i = 0; i <= count; i++) {
        struct parts lines = i < count ? samples[i] : output;
        for (size_t j = 0; j < lines.count; j++)
            strings_intern(&sets[i], lines.items[j], strlen(lines.items[j]));
    }
    const char *lost = NULL;
    for (size_t j = 0; !lost && j < samples[0].count; j++) {
        const char *line = samples[0].items[j];
        size_t holders = 0;
        while (holders <= count && strings_find(&sets[holders], line, strlen(line)))
            holders++;
        lost = holders == count ? line : NULL;
    }
    for (size_t i = 0; i <= count; i++)
        strings_free(&sets[i]);
    free(sets);
    return lost;
}

static const char *shortened(struct arena *arena, const char *line)
{
    return words_shortened(arena, line, MOST_QUOTED_CHARACTERS);
}

/* The samples show what varies by itself. A line that is the same in all of them must match
 * exactly. In any other line, only the words that stay the same and have no digits must match:
 *
 *     sample 1      sample 2      the same      different
 *     ready         ready         ready         ready
 *     took 12 ms    took 15 ms    took 9 ms     failed 9 ms
 *
 * If the samples have different numbers of lines, their lines cannot be paired. The output then
 * needs only the lines that all of them have, in any order. */
const char *output_difference(struct arena *arena, const char *const *samples, size_t sample_count,
                              const char *output)
{
    struct parts *known = arena_array(arena, sample_count, sizeof *known);
    for (size_t i = 0; i < sample_count; i++)
        known[i] = lines_of(arena, samples[i]);
    struct parts lines = lines_of(arena, output);
    const char *lost = lost_line(known, sample_count, lines);
    if (lost)
        return arena_printf(arena, "the line \"%s\" is missing", shortened(arena, lost));
    if (!same_counts(known, sample_count))
        return NULL;
    for (size_t i = 0; i < lines.count && i < known[0].count; i++)
        if (!fits_line(arena, known, sample_count, i, lines.items[i]))
            return arena_printf(arena, "line %zu is \"%s\", not \"%s\"", i + 1,
                                shortened(arena, lines.items[i]),
                                shortened(arena, known[0].items[i]));
    return lines.count == known[0].count
               ? NULL
               : arena_printf(arena, "it has %s lines",
                              lines.count > known[0].count ? "more" : "fewer");
}
