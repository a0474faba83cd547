#include "base/paths.h"

#include <string.h>

const char *name_parent(struct arena *arena, const char *name)
{
    const char *dot = strrchr(name, '.');
    return arena_printf(arena, "%.*s", dot ? (int)(dot - name) : 0, name);
}

const char *name_tail(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

const char *name_head(struct arena *arena, const char *name)
{
    return text_before(arena, name, ".");
}

const char *name_join(struct arena *arena, const char *parent, const char *child)
{
    return arena_printf(arena, "%s%s%s", parent, *parent && *child ? "." : "", child);
}

bool name_is_within(const char *name, const char *package)
{
    const char *rest = text_after(name, package);
    return rest && (!*rest || *rest == '.');
}

const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

char *text_before(struct arena *arena, const char *text, const char *stops)
{
    return arena_printf(arena, "%.*s", (int)strcspn(text, stops), text);
}

bool text_is_among(const char *text, const char *const *words)
{
    while (*words && strcmp(*words, text) != 0)
        words++;
    return *words;
}

const char *text_quoted(struct arena *arena, const char *text, const char *before)
{
    const char *start = text ? strstr(text, before) : NULL;
    return start ? text_before(arena, start + strlen(before), "'") : NULL;
}

const char *path_from(struct arena *arena, const char *base, const char *path)
{
    char *rest = arena_printf(arena, "%s/%s", *path == '/' ? "" : base, path);
    char *whole = arena_array(arena, strlen(rest) + 2, 1), *end = whole;
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (strcmp(part, "..") == 0) {
            while (end > whole && *--end != '/')
                continue;
            *end = '\0';
        } else if (*part && strcmp(part, ".") != 0) {
            end = stpcpy(stpcpy(end, "/"), part);
        }
    }
    return *whole ? whole : "/";
}

const char *path_folder(struct arena *arena, const char *path)
{
    return path_from(arena, path, "..");
}

const char *path_with_own_name(struct arena *arena, const char *path)
{
    return arena_printf(arena, "%s/my_%s", path_folder(arena, path),
                        basename(path) + (*basename(path) == '_'));
}

const char *path_between(struct arena *arena, const char *from, const char *to)
{
    const char *climb = "";
    for (; strcmp(from, "/") != 0; from = path_folder(arena, from)) {
        const char *rest = path_below(from, to);
        if (rest)
            return arena_printf(arena, "%s%s%s", climb, *climb ? "/" : "", rest);
        if (strcmp(from, to) == 0)
            return *climb ? climb : ".";
        climb = *climb ? arena_printf(arena, "%s/..", climb) : "..";
    }
    return to;
}

const char *path_as_name(struct arena *arena, const char *folder, const char *path)
{
    const char *rest = strcmp(folder, path) == 0 ? "" : path_below(folder, path);
    if (!rest)
        return NULL;
    char *name = arena_printf(arena, "%s", rest), *dot = strchr(name, '.');
    if (dot && strcmp(dot, ".py") != 0)
        return NULL;
    if (dot)
        *dot = '\0';
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    return strcmp(name_tail(name), "__init__") == 0 ? name_parent(arena, name) : name;
}

const char *path_below(const char *directory, const char *file)
{
    if (!directory || !directory[0] || !text_after(file, directory))
        return NULL;
    const char *rest = file + strlen(directory);
    return rest[-1] == '/' ? rest : rest[0] == '/' ? rest + 1 : NULL;
}

const char *below_site_packages(const char *file)
{
    static const char *const folders[] = {"/site-packages", "/dist-packages"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *found = strstr(file, folders[i]);
        const char *rest = found ? found + strlen(folders[i]) : NULL;
        if (rest && (*rest == '/' || !*rest))
            return rest + (*rest == '/');
    }
    return NULL;
}

int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
