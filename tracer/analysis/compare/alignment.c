#include "analysis/compare/alignment.h"

#include <string.h>
#include <sys/param.h>

enum {
    MOST_PAIRS = 4000000
};

/* A score for how likely it is that these are one statement, before and after an edit. The same
 * text counts most, then the same calls, then a similar time. 0 if they cannot be the same. */
static float likeness(const struct measured_part *old, const struct measured_part *new)
{
    bool same_text = old->source && new->source &&
                     old->source_hash == new->source_hash &&strcmp(old->source, new->source) == 0;
    if (!same_text && old->calls_hash != new->calls_hash)
        return 0;
    /* Both times are padded, so that two very quick statements count as equally quick. */
    float ratio = (float)(MIN(*old->times_ns, *new->times_ns) + LEAST_SHOWN_LINE_NS) /
                  (float)(MAX(*old->times_ns, *new->times_ns) + LEAST_SHOWN_LINE_NS);
    return (old->calls_hash ? 3.0F : 1.0F) + ratio + (same_text ? 4.0F : 0) +
           (old->first == new->first ? 0.25F : 0);
}

/* Finds the pairing that keeps both orders and has the highest sum of likeness, in the way that a
 * longest common subsequence is found. best[i][j] is that sum for old[i...] and new[j...]. */
static void align(struct measured_part *const *old, size_t old_count,
                  struct measured_part *const *new, size_t new_count,
                  const struct measured_part **pairs)
{
    size_t width = new_count + 1;
    float *best = memory_array((old_count + 1) * width, sizeof *best);
    for (size_t i = old_count; i-- > 0;) {
        float *row = &best[i * width];
        for (size_t j = new_count; j-- > 0;)
            row[j] =
                MAX(MAX(row[j + 1], row[width + j]), row[width + j + 1] + likeness(old[i], new[j]));
    }
    for (size_t i = 0, j = 0; i < old_count && j < new_count;) {
        const float *at = &best[i * width + j];
        if (*at <= at[width])
            i++;
        else if (*at <= at[1])
            j++;
        else
            pairs[i++] = new[j++];
    }
    free(best);
}

static bool is_unmoved(const struct measured_part *old, const struct measured_part *new,
                       int64_t shift)
{
    return old->first + shift == new->first && old->calls_hash == new->calls_hash;
}

const struct measured_part **parts_align(const struct measured_body *old,
                                         const struct measured_body *new)
{
    const struct measured_part **pairs = memory_array(old->part_count, sizeof *pairs);
    size_t start = 0, old_end = old->part_count, new_end = new->part_count;
    while (start < MIN(old_end, new_end) && is_unmoved(old->parts[start], new->parts[start], 0))
        start++;
    /* After a line is inserted among similar statements, the next few still seem to be in their old
     * places. So the common start is skipped only if it is the whole body, or if the body is too
     * large to align in full. */
    if (start < MAX(old_end, new_end) && old_end * new_end <= MOST_PAIRS)
        start = 0;
    for (size_t i = 0; i < start; i++)
        pairs[i] = new->parts[i];
    int64_t shift = new->parts[new_end - 1]->first - old->parts[old_end - 1]->first;
    while ((old_end - start) * (new_end - start) > MOST_PAIRS &&
           is_unmoved(old->parts[old_end - 1], new->parts[new_end - 1], shift))
        pairs[--old_end] = new->parts[--new_end];
    if ((old_end - start) * (new_end - start) <= MOST_PAIRS)
        align(old->parts + start, old_end - start, new->parts + start, new_end - start,
              pairs + start);
    return pairs;
}
