/* A distribution's requirements, and whether a version meets one. */
#include <ctype.h>

#include "analysis/doctor/installed/distributions.h"

enum {
    MOST_PARTS = 6
};

struct release {
    long parts[MOST_PARTS];
    size_t count;
    bool wildcard; /* it ends in ".*" */
    bool suffixed; /* "rc1", ".post2" and the like follow */
};

static struct release release_of(const char *text)
{
    struct release release = {0};
    while (isdigit((unsigned char)*text) && release.count < MOST_PARTS) {
        char *end;
        release.parts[release.count++] = strtol(text, &end, 10);
        text = end + (*end == '.');
    }
    release.wildcard = *text == '*';
    release.suffixed = isalpha((unsigned char)*text);
    release.count = *text == '!' ? 0 : release.count;
    return release;
}

static int compare(const struct release *left, const struct release *right, size_t parts)
{
    for (size_t i = 0; i < parts; i++)
        if (left->parts[i] != right->parts[i])
            return ORDER(left->parts[i], right->parts[i]);
    return 0;
}

static bool clause_excludes(const struct release *have, const char *clause)
{
    struct release bound = release_of(clause + strspn(clause, "<>=!~ "));
    int order = compare(have, &bound, bound.wildcard ? bound.count : MOST_PARTS);
    if (!have->count || !bound.count ||
        (!order && !bound.wildcard && (have->suffixed || bound.suffixed)))
        return false;
    if (text_after(clause, "~="))
        return order < 0 || compare(have, &bound, bound.count - 1);
    if (*clause == '=' || *clause == '!')
        return (order == 0) == (*clause == '!');
    if (!order)
        return clause[1] != '=';
    return *clause == '<' ? order > 0 : *clause == '>' && order < 0;
}

bool version_is_excluded(const char *version, const char *specifier)
{
    struct release have = release_of(version);
    for (; *(specifier += strspn(specifier, ", ")); specifier += strcspn(specifier, ","))
        if (clause_excludes(&have, specifier))
            return true;
    return false;
}

bool next_requirement(struct doctor *doctor, const struct distribution *distribution, size_t *line,
                      struct requirement *requirement)
{
    const struct string_list *lines = distribution->metadata;
    const char *text = NULL;
    while (!text && *line < lines->count && *lines->items[*line])
        text = text_after(lines->items[(*line)++], "Requires-Dist: ");
    if (!text)
        return false;
    const char *marker = text + strcspn(text, ";"), *extra = strstr(marker, "extra == ");
    *requirement = (struct requirement){.name = text_before(doctor->arena, text, " [(<>=!~;@")};
    text += strcspn(text, "<>=!~;@");
    requirement->specifier = *text == '@' ? "" : text_before(doctor->arena, text, ");");
    for (char *end = strchr(requirement->specifier, '\0');
         end > requirement->specifier && end[-1] == ' ';)
        *--end = '\0';
    if (extra)
        requirement->extra = text_before(
            doctor->arena,
            extra + strspn(extra, "extra= ") + (extra[strspn(extra, "extra= ")] != '\0'), "'\"");
    requirement->conditional = *marker && (!extra || strstr(marker, " and "));
    return true;
}
