/* The Pythons that the user may have installed a module for. None of them is run. */
#include "analysis/doctor/facts/facts.h"

/* In the site-packages, of any version, below `prefix`. */
static const char *installed_below(struct doctor *doctor, const struct span *span,
                                   const char *prefix, const char *name)
{
    static const char *const libraries[] = {"lib", "local/lib"};
    static const char *const sites[] = {"site-packages", "dist-packages"};
    const struct search_path *own = search_path_at(doctor, span);
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        const char *library = path_from(doctor->arena, prefix, libraries[i]);
        const struct string_list *names = names_in(doctor, library);
        for (size_t k = 0; names && k < names->count; k++) {
            for (size_t n = 0; text_after(names->items[k], "python3") && n < COUNT_OF(sites); n++) {
                const char *site = FORMAT(doctor, "%s/%s%s", library, names->items[k], sites[n]);
                const char *file = module_file_in(doctor, site, name);
                if (file && search_path_index(own, site) == own->count)
                    return file;
            }
        }
    }
    return NULL;
}

/* The interpreter that a command on PATH is, or that its first line names. */
static const char *python_behind(struct doctor *doctor, const char *command)
{
    const char *rest = doctor->file_system->command_path;
    for (size_t length; rest && *rest; rest += length + (rest[length] == ':')) {
        length = strcspn(rest, ":");
        const char *file = FORMAT(doctor, "%.*s/%s", (int)length, rest, command);
        struct file_head head;
        if (!doctor->file_system->head(file, &head))
            continue;
        const struct string_list *lines =
            head.bytes[0] == '#' ? doctor->file_system->read(doctor->file_system, QUERY_LINES, file)
                                 : NULL;
        const char *named = lines && lines->count ? text_after(lines->items[0], "#!") : NULL;
        named = named ? text_before(doctor->arena, named, " ") : "";
        return text_after(basename(named), "python")
                   ? named
                   : path_from(doctor->arena, file,
                               text_after(command, "pip") ? "../python3" : ".");
    }
    return NULL;
}

static struct other_python look_in(struct doctor *doctor, const struct span *span, const char *name,
                                   const char *executable, const char *words)
{
    const char *prefix = path_from(doctor->arena, executable, "../..");
    return (struct other_python){executable, words, installed_below(doctor, span, prefix, name)};
}

struct other_python other_python_with(struct doctor *doctor, const struct span *span,
                                      const char *name)
{
    static const char *const environments[] = {".venv", "venv", "env"};
    static const char *const commands[] = {"pip", "pip3", "python", "python3"};
    const char *own = arg_text_or(process_of(span)->header, KEY_EXECUTABLE, "/");
    struct other_python other = look_in(doctor, span, name, own, "another version of Python");
    other.executable = NULL;
    /* Under -S or -I, or with sys.path replaced, it may be this version's after all. */
    if (other.file &&
        strstr(other.file, FORMAT(doctor, "/python3.%ld", python_minor(process_of(span)))))
        other.words = "this Python, in a folder that is not on sys.path";
    for (size_t i = 0; !other.file && i < COUNT_OF(environments); i++)
        other = look_in(doctor, span, name,
                        absolute_at(doctor, span, FORMAT(doctor, "%s/bin/python", environments[i])),
                        FORMAT(doctor, "the virtual environment %s", environments[i]));
    for (size_t i = 0; !other.file && i < COUNT_OF(commands); i++) {
        const char *python = python_behind(doctor, commands[i]);
        if (python)
            other = look_in(doctor, span, name, python,
                            FORMAT(doctor, "the Python behind `%s` on PATH", commands[i]));
    }
    return other;
}
