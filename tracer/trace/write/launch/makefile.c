#include "trace/write/launch/makefile.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LINES = 2048,
    MOST_DEPTH = 16,
    MOST_EXPANSIONS = 256, /* in one line */
    EXPANDED_BYTES = 4096
};

#define BLANKS " \t"

struct line {
    const char *name;  /* a variable, or a rule's targets; NULL for a line of a recipe */
    const char *value; /* the variable's value, the prerequisites, or the command */
    char sign;         /* ':' for a rule; '=', '?' or '+' for a variable */
    bool is_visited;
};

struct makefile {
    struct line lines[MOST_LINES];
    size_t count;
    struct variables arguments, environment;
    recipe_visitor *visit;
    void *context;
};

struct expansion {
    char text[EXPANDED_BYTES];
    size_t length;
    int count;
};

static void add_line(struct makefile *makefile, struct line line)
{
    if (makefile->count < MOST_LINES)
        makefile->lines[makefile->count++] = line;
}

static void read_line(struct makefile *makefile, char *text)
{
    if (*text == '\t') {
        add_line(makefile, (struct line){.value = text});
        return;
    }
    text[strcspn(text, "#")] = '\0';
    char *mark = text + strcspn(text, ":="), *after = mark + strspn(mark, ":");
    if (!*mark || mark == text)
        return;
    if (*after != '=') {
        *mark = '\0';
        char *command = after;
        add_line(makefile, (struct line){text, strsep(&command, ";"), ':', false});
        if (command)
            add_line(makefile, (struct line){.value = command});
        return;
    }
    char sign = strchr("?+", mark[-1]) ? *--mark : '=';
    *mark = '\0';
    const char *name = NULL; /* the last word, which may follow `export` */
    for (const char *word; (word = strtok_r(text, BLANKS, &text));)
        name = word;
    if (name)
        add_line(makefile, (struct line){name, after + 1 + strspn(after + 1, BLANKS), sign, false});
}

static void expand(const struct makefile *makefile, const char *text, struct expansion *out);

static void expand_variable(const struct makefile *makefile, const char *name, size_t length,
                            struct expansion *out)
{
    const char *given = variables_get(&makefile->arguments, name, length);
    const char *inherited = variables_get(&makefile->environment, name, length);
    size_t start = out->length;
    expand(makefile, given ?: inherited ?: "", out);
    for (size_t i = 0; !given && i < makefile->count; i++) {
        const struct line *line = &makefile->lines[i];
        if (!line->name || line->sign == ':' || strncmp(line->name, name, length) != 0 ||
            line->name[length] || (line->sign == '?' && out->length > start))
            continue;
        if (line->sign == '+')
            expand(makefile, " ", out);
        else
            out->length = start;
        expand(makefile, line->value, out);
    }
}

static void expand(const struct makefile *makefile, const char *text, struct expansion *out)
{
    for (; *text && out->length + 1 < EXPANDED_BYTES; text++) {
        if (*text != '$' || *++text == '$') {
            out->text[out->length++] = *text;
        } else if (*text == '(' || *text == '{') {
            size_t length = strcspn(++text, ")}");
            if (out->count++ < MOST_EXPANSIONS)
                expand_variable(makefile, text, length, out);
            text += length;
        }
        if (!*text)
            break;
    }
    out->text[out->length] = '\0';
}

static char *expanded(const struct makefile *makefile, const char *text, struct expansion *out)
{
    out->length = 0;
    out->count = 0;
    expand(makefile, text, out);
    return out->text;
}

/* With no goal, any ordinary target will do. */
static bool has_target(char *targets, const char *goal)
{
    for (const char *word; (word = strtok_r(targets, BLANKS, &targets));)
        if (goal ? strcmp(word, goal) == 0 : *word != '.' && !strchr(word, '%'))
            return true;
    return false;
}

static void follow_goal(struct makefile *makefile, const char *goal, int depth)
{
    struct expansion *out = depth < MOST_DEPTH ? malloc(sizeof *out) : NULL;
    for (size_t i = 0; out && i < makefile->count; i++) {
        struct line *rule = &makefile->lines[i];
        if (rule->sign != ':' || rule->is_visited ||
            !has_target(expanded(makefile, rule->name, out), goal))
            continue;
        rule->is_visited = true;
        char *rest = expanded(makefile, rule->value, out);
        for (const char *word; (word = strtok_r(rest, BLANKS, &rest));)
            follow_goal(makefile, word, depth + 1);
        for (size_t j = i + 1; j < makefile->count && !makefile->lines[j].name; j++) {
            const char *command = expanded(makefile, makefile->lines[j].value, out);
            makefile->visit(command + strspn(command, BLANKS "@+-"), makefile->context);
        }
        if (!goal)
            break;
    }
    free(out);
}

void makefile_find_recipes(char *text, const char **words, const char **environment,
                           recipe_visitor *visit, void *context)
{
    struct makefile *makefile = calloc(1, sizeof *makefile);
    struct expansion *out = malloc(sizeof *out);
    if (makefile && out) {
        makefile->environment.inherited = environment;
        makefile->arguments.inherited = words;
        makefile->visit = visit;
        makefile->context = context;
        for (char *joint = text; (joint = strstr(joint, "\\\n"));)
            joint[0] = joint[1] = ' ';
        while (text)
            read_line(makefile, strsep(&text, "\n"));
        bool has_goal = false;
        for (; *words; words++) {
            if (strchr(*words, '='))
                continue;
            has_goal = true;
            follow_goal(makefile, *words, 0);
        }
        if (!has_goal)
            follow_goal(makefile, *expanded(makefile, "$(.DEFAULT_GOAL)", out) ? out->text : NULL,
                        0);
    }
    free(out);
    free(makefile);
}
