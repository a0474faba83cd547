#include "cli/rules.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "base/lines.h"
#include "base/near_names.h"
#include "base/output.h"
#include "base/words.h"

enum {
    MOST_QUOTED = 80 /* characters of a bad line that an error repeats */
};

/* Quotes and brackets let a list be written as in TOML or Python. */
#define SEPARATORS " \t,;\"'[]"

enum {
    MOST_FILE_BYTES = 1024 * 1024
};

const struct command_option option_rules = {
    .name = "rules", .value = "FILE", .help = "read these options from FILE, one to a line"};
const struct command_option option_forbid = {
    .name = "forbid", .value = "MODULE", .help = "fail if it or a submodule loads; repeatable"};
const struct command_option option_allow = {
    .name = "allow",
    .value = "MODULE",
    .help = "exempt from --forbid, --forbid-late and --baseline"};
const struct command_option option_baseline = {
    .name = "baseline", .value = "FILE", .help = "fail if a module loads that FILE lacks"};
const struct command_option option_max_modules = {
    .name = "max-modules", .value = "N", .help = "fail if more modules load"};
const struct command_option option_max_ms = {
    .name = "max-ms", .value = "N", .help = "fail if the median import time is longer"};
const struct command_option option_allow_incomplete = {
    .name = "allow-incomplete", .help = "pass a trace that may be missing imports"};
const struct command_option option_forbid_late = {
    .name = "forbid-late", .help = "fail if a module loads after start-up, or in a worker"};
const struct command_option option_max_late_ms = {
    .name = "max-late-ms", .value = "N", .help = "fail if a process spends longer on late imports"};

static const struct command_option *const rule_options[] = {
    &option_forbid,      &option_allow,      &option_baseline,
    &option_max_modules, &option_max_ms,     &option_allow_incomplete,
    &option_forbid_late, &option_max_late_ms};

/* Whether it can match a module's name. A stray character, such as a curly quote, would make a rule
 * that never matches, and so always passes. */
static bool is_pattern(const char *word)
{
    wchar_t letter = L'.';
    for (int size; *word; word += size) {
        bool starts_part = letter == L'.';
        size = mbtowc(&letter, word, MB_CUR_MAX);
        if (size < 0 ||
            !(iswalnum((wint_t)letter) || wcschr(starts_part ? L"_*?" : L"_*?-.", letter)))
            return false;
    }
    return letter != L'.';
}

/* The functions that return a string give NULL on success, else what the rule takes. */

static const char *add_patterns(struct patterns *patterns, char *value)
{
    size_t before = patterns->count;
    for (char *word; (word = strtok_r(value, SEPARATORS, &value));) {
        if (!is_pattern(word))
            return "names of modules, such as scipy.stats";
        ARENA_APPEND(command_arena, patterns->items, patterns->count,
                     (struct pattern){.text = word});
    }
    return patterns->count > before ? NULL : "the name of a module";
}

static const char *set_limit(int64_t *limit, bool time, const char *value)
{
    char *end;
    double number = strtod(value, &end);
    bool valid = end != value && !strpbrk(value, "xX") && number >= 0 && number < 1e12;
    end = lines_skip_blanks(end);
    if (time && (!valid || (*end && strcmp(end, "ms") != 0)))
        return "a number of milliseconds, such as 250 or 0.5";
    if (!time && (!valid || strspn(value, "0123456789") != strlen(value)))
        return "a whole number, in digits only";
    *limit = llround(time ? number * 1e6 : number);
    return NULL;
}

/* `folder` is what a relative path starts from. */
static const char *apply_rule(struct rule_set *rule_set, const struct command_option *option,
                              const char *value, const char *folder)
{
    struct rules *rules = &rule_set->rules;
    if (option == &option_forbid || option == &option_allow)
        return add_patterns(option == &option_forbid ? &rules->forbidden : &rules->allowed,
                            arena_printf(command_arena, "%s", value));
    if (option == &option_baseline) {
        rule_set->baseline_path =
            arena_printf(command_arena, "%s%s", *value == '/' ? "" : folder, value);
        return *value ? NULL : "the name of a file";
    }
    if (option == &option_max_modules)
        return set_limit(&rules->most_modules, false, value);
    if (option == &option_max_ms || option == &option_max_late_ms)
        return set_limit(option == &option_max_ms ? &rules->most_ns : &rules->most_late_ns, true,
                         value);
    *(option == &option_forbid_late ? &rules->forbid_late : &rules->allow_incomplete) = true;
    return *value ? "no value" : NULL;
}

/* Drops a comment, blanks at both ends, and quotes around all of it. */
static char *trim(char *text)
{
    char *start = lines_skip_blanks(text), *end = start;
    for (text = start; *text && (*text != '#' || (text == end && text > start));) {
        end = ++text;
        text = lines_skip_blanks(text);
    }
    if (end - start > 1 && strchr("\"'", *start) && end[-1] == *start)
        start++, end--;
    *end = '\0';
    return start;
}

/* Applies one line of a rules file. Returns NULL, or what is wrong with the line. */
static const char *read_line(struct rule_set *rule_set, char *text, const char *folder)
{
    text = trim(text);
    if (!*text)
        return NULL;
    text += strspn(text, "-");
    size_t length = strcspn(text, " \t=:\xC2");
    char *name = arena_printf(command_arena, "%.*s", (int)length, text);
    char *value = lines_skip_blanks(text + length);
    value = trim(value + (*value == '=' || *value == ':'));
    struct near_names near = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(rule_options); i++) {
        near_names_offer(&near, rule_options[i]->name);
        /* A distance of zero means that the names differ only in case, or in _ for -. */
        if (!near.count || near.distances[0])
            continue;
        const char *wanted = apply_rule(rule_set, rule_options[i], value, folder);
        return wanted ? arena_printf(command_arena, "%s takes %s, not '%.*s'", name, wanted,
                                     utf8_prefix_length(value, MOST_QUOTED), value)
                      : NULL;
    }
    if (near.count)
        return arena_printf(command_arena, "unknown rule '%s'; did you mean %s?", name,
                            near.names[0]);
    return arena_printf(command_arena,
                        "unknown rule '%.*s'; a line starts with forbid, allow, baseline, "
                        "max-modules, max-ms, forbid-late, max-late-ms or allow-incomplete",
                        utf8_prefix_length(name, MOST_QUOTED), name);
}

static bool read_file(struct rule_set *rule_set, const char *path)
{
    struct lines lines = {.stream = fopen(path, "re")};
    if (!lines.stream)
        return fail_false("cannot read the rules %s: %s", path, strerror(errno));
    const char *folder = arena_printf(command_arena, "%.*s", (int)(basename(path) - path), path);
    for (char *text; !lines.problem && (text = lines_next(&lines));)
        if (lines.bytes > MOST_FILE_BYTES)
            lines.problem = "the file is larger than 1 MiB, which is the limit";
        else if (strlen(text) < lines.length)
            lines.problem = "it is UTF-16, or not text; save it as UTF-8";
        else
            lines.problem = read_line(rule_set, text, folder);
    if (lines.problem)
        fail("%s: line %zu: %s", path, lines.number, lines.problem);
    lines_free(&lines);
    fclose(lines.stream);
    return !lines.problem;
}

bool rule_set_read(struct rule_set *rule_set, const struct arguments *arguments)
{
    *rule_set = (struct rule_set){.rules = {.most_modules = -1, .most_ns = -1, .most_late_ns = -1}};
    const char *value;
    for (size_t i = 0; (value = arguments_nth(arguments, &option_rules, i)); i++)
        if (!read_file(rule_set, value))
            return false;
    for (size_t i = 0; i < COUNT_OF(rule_options); i++) {
        const struct command_option *option = rule_options[i];
        for (size_t j = 0; (value = arguments_nth(arguments, option, j)); j++) {
            const char *wanted = apply_rule(rule_set, option, value, "");
            if (wanted) {
                usage_error(arguments->command, "--%s takes %s, not '%s'", option->name, wanted,
                            value);
                return false;
            }
        }
    }
    return true;
}

bool rule_set_is_empty(const struct rule_set *rule_set)
{
    const struct rules *rules = &rule_set->rules;
    return !rules->forbidden.count && !rule_set->baseline_path && rules->most_modules < 0 &&
           rules->most_ns < 0 && !rules->forbid_late && rules->most_late_ns < 0;
}
