#include "cli/baseline.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/lines.h"
#include "base/paths.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output_file.h"

#define HEADER "importtrace baseline, format"
#define WHOLE ", all of sys.modules"

enum {
    FORMAT = 1,
    MOST_BYTES = 64 * 1024 * 1024
};

/* Returns the format's number, or 0 if a name comes before any header. */
static long read_header(struct lines *lines, char python[static 16], bool *has_registered)
{
    for (char *text; lines->bytes < MOST_BYTES && (text = lines_next(lines));) {
        text = lines_skip_blanks(text);
        if (*text && *text != '#')
            break;
        char *header = strstr(text, HEADER);
        if (!header)
            continue;
        long format = strtol(header + strlen(HEADER), &text, 10);
        sscanf(text, ", Python %15[0-9.t]", python);
        *has_registered = strstr(text, WHOLE) != NULL;
        return format;
    }
    return 0;
}

static size_t decode(char *name, size_t length)
{
    char *out = name;
    for (size_t i = 0; i < length; i++) {
        bool escape = name[i] == '%' && isxdigit((unsigned char)name[i + 1]) &&
                      isxdigit((unsigned char)name[i + 2]);
        *out++ = escape ? (char)strtol((char[]){name[i + 1], name[i + 2], 0}, NULL, 16) : name[i];
        i += escape ? 2 : 0;
    }
    return (size_t)(out - name);
}

static const char *read_names(struct lines *lines, struct strings *names)
{
    for (char *text; (text = lines_next(lines));) {
        char *name = lines_skip_blanks(text), *end = name;
        while (*end && *end != '#' && lines_skip_blanks(end) == end)
            end++;
        if (lines->bytes > MOST_BYTES)
            return "the file is larger than 64 MiB, which is the limit";
        if (strncmp(name, "<<<<<<<", strlen("<<<<<<<")) == 0)
            return "there is a merge conflict; write the baseline again";
        if (!strchr("#", *lines_skip_blanks(end)))
            return "there is more than one name on the line";
        for (const char *byte = name; byte < end; byte++)
            if (iscntrl((unsigned char)*byte))
                return "the name holds a control character, such as a colour code";
        if (end > name)
            strings_intern(names, name, decode(name, (size_t)(end - name)));
    }
    return lines->problem;
}

static const char **present_names(const struct run_set *run_set, size_t *count)
{
    const char **names = arena_array(command_arena, run_set->modules.count, sizeof *names);
    *count = 0;
    for (size_t i = 0; i < run_set->modules.count; i++) {
        const struct measured *module = run_set->modules.items[i];
        if (measured_is_present(module) && module->wanted && *module->name)
            names[(*count)++] = module->name;
    }
    return names;
}

static bool has_registered(const struct run_set *run_set)
{
    return !run_set->typical->evidence.unwatched[UNWATCHED_REGISTERED];
}

static bool read_trace(struct baseline *baseline)
{
    struct stat status;
    /* A pipe cannot be read again as a trace, because looking for a baseline's header has consumed
     * its start. */
    if (stat(baseline->path, &status) == 0 && S_ISFIFO(status.st_mode))
        return fail_false("%s: a pipe must hold a baseline, which starts with the line '# " HEADER
                          " %d'; give a trace as a file",
                          baseline->path, FORMAT);
    struct run_set run_set;
    baseline->is_trace = true;
    bool read = run_set_open(&run_set, baseline->path);
    if (read) {
        size_t count;
        const char **names = present_names(&run_set, &count);
        for (size_t i = 0; i < count; i++)
            strings_intern(&baseline->names, names[i], strlen(names[i]));
        baseline->python = run_set_python(command_arena, &run_set);
        baseline->has_registered = has_registered(&run_set);
        baseline->gap = run_set.gap ? arena_printf(command_arena, "%s", run_set.gap) : NULL;
    } else {
        fail("nor is it a baseline, which starts with the line '# " HEADER " %d'", FORMAT);
    }
    run_set_free(&run_set);
    return read;
}

bool baseline_read(struct baseline *baseline, const char *path)
{
    *baseline = (struct baseline){.path = path};
    struct lines lines = {.stream = fopen(path, "re")};
    if (!lines.stream)
        return fail_false("cannot read the baseline %s: %s%s", path, strerror(errno),
                          errno == ENOENT ? "; --write-baseline creates one" : "");
    char *python = arena_array(command_arena, 16, 1);
    long format = read_header(&lines, python, &baseline->has_registered);
    baseline->python = *python ? python : NULL;
    const char *problem = NULL;
    if (format == FORMAT)
        problem = read_names(&lines, &baseline->names);
    else if (format > 0)
        problem = arena_printf(command_arena,
                               "the baseline has format %ld, newer than the format %d that "
                               "importtrace " IMPORTTRACE_VERSION " reads; upgrade importtrace",
                               format, FORMAT);
    if (problem)
        fail("%s: line %zu: %s", path, lines.number, problem);
    lines_free(&lines);
    fclose(lines.stream);
    return format > 0 ? !problem : read_trace(baseline);
}

static bool holds_something_else(const char *path)
{
    struct stat status;
    bool filled = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    struct lines lines = {.stream = filled ? fopen(path, "re") : NULL};
    if (!lines.stream)
        return false;
    /* A merge conflict can come before the header. */
    char *text;
    while ((text = lines_next(&lines)) && !strstr(text, "# " HEADER) && lines.number < 100)
        continue;
    bool other = !text || !strstr(text, "# " HEADER);
    lines_free(&lines);
    fclose(lines.stream);
    return other;
}

static void write_name(FILE *stream, const char *name)
{
    for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
        fprintf(stream, *byte <= ' ' || *byte >= 0x7F || strchr("#%<", *byte) ? "%%%02X" : "%c",
                *byte);
    fputc('\n', stream);
}

bool baseline_write(const struct run_set *run_set, const char *path)
{
    struct output out;
    if (holds_something_else(path))
        return fail_false("cannot write %s: it exists and is not a baseline", path);
    if (!output_open_for_project(&out, path))
        return false;
    const char *python = run_set_python(&out.arena, run_set);
    print_line(&out, STYLE_PLAIN, "# " HEADER " %d%s%s%s", FORMAT, python ? ", Python " : "",
               python ? python : "", has_registered(run_set) ? WHOLE : "");
    print_line(&out, STYLE_PLAIN,
               "# The modules that may load. 'importtrace check --write-baseline' writes it.");
    size_t count;
    const char **names = present_names(run_set, &count);
    SORT(names, count, by_text);
    for (size_t i = 0; i < count; i++)
        write_name(out.stream, names[i]);
    bool written = output_close(&out, STATUS_OK) == STATUS_OK;
    if (written)
        fail("wrote %zu modules to %s", count, path);
    return written;
}
