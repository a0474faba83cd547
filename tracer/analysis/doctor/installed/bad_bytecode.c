/* Bytecode that Python cannot use, does not look at, or trusts over newer source. */
#include <endian.h>
#include <sys/param.h>

#include "analysis/doctor/installed/installed.h"

enum {
    FLAGS_OFFSET = 4, /* in a .pyc file */
    TIME_OFFSET = 8,
    SIZE_OFFSET = 12,
    HASH_UNCHECKED = 1
};

/* Which Python wrote a .pyc file, from its magic number; NULL if it has none. */
static const char *written_by(struct doctor *doctor, const struct file_head *head)
{
    static const unsigned first_of[] = {[6] = 3360, 3390, 3400, 3420, 3430, 3450};
    unsigned magic = head->bytes[0] | (unsigned)head->bytes[1] << 8, minor = 6;
    if (head->bytes[2] != '\r' || head->bytes[3] != '\n')
        return NULL;
    if (magic < first_of[minor] || magic > 4000)
        return magic > 4000 ? "Python 2" : "Python 3.5 or older";
    while (minor + 1 < COUNT_OF(first_of) && magic >= first_of[minor + 1])
        minor++;
    /* From 3.11, each version has fifty numbers. */
    return FORMAT(doctor, "Python 3.%u", minor < 11 ? minor : 11 + (magic - first_of[11]) / 50);
}

static const char *removal_of(struct doctor *doctor, const struct span *span, const char *file)
{
    struct invocation invocation = invocation_of(doctor, process_of(span));
    return FORMAT(doctor, "rm %s", invocation_path(doctor, &invocation, file));
}

static bool explain_sourceless(struct doctor *doctor, const struct import_error *error)
{
    struct file_head head;
    const char *file = absolute_at(doctor, error->root, origin_of(error->raised));
    if (!file || !error->message || !strstr(error->message, "bad magic number") ||
        !doctor->file_system->head(file, &head))
        return false;
    const char *writer = written_by(doctor, &head);
    struct finding *finding = error_report(doctor, error, FINDING_BAD_BYTECODE, error->name);
    finding->message =
        FORMAT(doctor, "%s has no source beside it, and %s.", short_path(error->root, file),
               writer ? FORMAT(doctor, "is bytecode for %s, which 3.%ld cannot run", writer,
                               python_minor(process_of(error->root)))
                      : "is not bytecode");
    const struct search_path *path = search_path_at(doctor, error->root);
    const char *hidden = NULL;
    for (size_t i = 0; !hidden && i < path->count; i++)
        if (strcmp(path->entries[i].folder, path_folder(doctor->arena, file)) != 0)
            hidden = module_file_in(doctor, path->entries[i].folder, error->name);
    if (hidden && !names_in(doctor, hidden)) {
        finding->fix = FORMAT(doctor, "It hides %s. Delete it.", hidden);
        finding->command = removal_of(doctor, error->root, file);
    } else {
        finding->fix = "If it is left over, delete it. Otherwise compile its source with this "
                       "Python, or run the one that wrote it.";
    }
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

static bool has_failed_step(const struct span *span)
{
    return span->category == CATEGORY_LOADER && strcmp(span->name, LOADER_UNMARSHAL) == 0 &&
           arg_text(span->args, KEY_ERROR);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (!error->raised)
        return false;
    if (arg_is(error->raised->args, KEY_KIND, KIND_BYTECODE))
        return explain_sourceless(doctor, error);
    const char *cache = cache_of(doctor, error->raised);
    if (!cache || !last_in(error->raised, has_failed_step))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_BAD_BYTECODE, error->name);
    finding->message =
        FORMAT(doctor, "The cached bytecode of %s is damaged: %s.", error->name, cache);
    finding->fix = "Delete it. Python compiles the source again.";
    finding->command = removal_of(doctor, error->root, cache);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

/* Whether the module's own code could have taken the name away again. */
static bool may_unbind(const struct string_list *lines, const char *name)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *text = lines->items[i];
        if (strstr(text, "sys.modules") || strstr(text, "globals()") ||
            (source_find_word(text, "del") && source_find_word(text, name)))
            return true;
    }
    return false;
}

static uint32_t word_at(const struct file_head *head, size_t offset)
{
    uint32_t word;
    memcpy(&word, head->bytes + offset, sizeof word);
    return le32toh(word);
}

/* Whether the source, unchanged since the run, has the time and size that the cache goes by. */
static bool passes_for_fresh(struct doctor *doctor, const struct span *module,
                             const struct file_head *cache)
{
    struct file_head source;
    const char *file = absolute_at(doctor, module, origin_of(module));
    return file && !word_at(cache, FLAGS_OFFSET) && doctor->file_system->head(file, &source) &&
           word_at(cache, TIME_OFFSET) == source.modified &&
           word_at(cache, SIZE_OFFSET) == source.size &&
           MAX(source.modified, cache->modified) <=
               arg_number(process_of(module)->header, KEY_START_TIME);
}

static struct finding *explain_outdated(struct doctor *doctor, const struct absence *absence)
{
    struct file_head head;
    /* No name in a package's source can supply a submodule. */
    const struct span *module = absence->kind == ABSENT_MODULE ? NULL : absence->holder;
    const char *cache = module && module_state_of(module) == MODULE_LOADED &&
                                arg_is(module->args, KEY_BYTECODE, BYTECODE_FRESH)
                            ? cache_of(doctor, module)
                            : NULL;
    if (!cache || !doctor->file_system->head(cache, &head) ||
        module_running(absence->span, absence->parent) != (absence->error ? NULL : module))
        return NULL;
    bool is_unchecked = word_at(&head, FLAGS_OFFSET) == HASH_UNCHECKED;
    /* Another thread may have seen it unfinished. */
    if (!is_unchecked &&
        (process_of(module)->track_count > 1 || !passes_for_fresh(doctor, module, &head)))
        return NULL;
    const struct string_list *lines = source_lines(doctor, module, origin_of(module));
    size_t line = source_binding_line(doctor, lines, absence->tail, 0);
    if (!line || may_unbind(lines, absence->tail))
        return NULL;
    struct finding *finding =
        absence_report(doctor, absence, FINDING_BAD_BYTECODE, absence->parent);
    finding->message = FORMAT(
        doctor, "The source of %s has %s, but Python ran %s. %s", absence->parent, absence->tail,
        short_path(module, cache),
        is_unchecked
            ? "That was compiled with unchecked-hash, so it is used however the source changes."
            : "Python trusts that while the source has the same size and time, to the second, so "
              "it misses an edit that keeps both.");
    add_evidence_at(doctor, finding, origin_of(module), (int64_t)line,
                    source_quote(doctor, lines, line));
    finding->fix = "Delete it, or compile again whenever the source changes.";
    finding->command = removal_of(doctor, module, cache);
    return finding;
}

static struct finding *explain_misplaced(struct doctor *doctor, const struct absence *absence,
                                         const char *folder)
{
    const char *prefix = FORMAT(doctor, "%s.cpython-3", absence->tail);
    const char *own = FORMAT(doctor, "%s%ld.pyc", prefix, python_minor(process_of(absence->span)));
    const char *const places[] = {folder, FORMAT(doctor, "%s/__pycache__", folder)};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        bool fits = folder_has(doctor, places[i], own);
        const char *name = fits ? own : names_starting(names_in(doctor, places[i]), prefix);
        if (!name || strcmp(name_tail(name), "pyc") != 0 ||
            module_file_in(doctor, folder, absence->tail))
            continue;
        const char *file = FORMAT(doctor, "%s/%s", places[i], name);
        struct finding *finding =
            absence_report(doctor, absence, FINDING_BAD_BYTECODE, absence->whole);
        finding->message =
            FORMAT(doctor,
                   "There is no %s.py, only its bytecode, %s. Without source, Python "
                   "looks for %s.pyc where the source would be.",
                   absence->tail, short_path(absence->span, file), absence->tail);
        finding->fix =
            FORMAT(doctor,
                   "If the source was moved or deleted, restore it or change the import. "
                   "To ship only bytecode, %s.",
                   fits ? "move the file, as `compileall -b` would have placed it"
                        : "run `compileall -b` with this version of Python");
        if (fits)
            finding->command = invocation_rename(
                doctor, absence->span, file, FORMAT(doctor, "%s/%s.pyc", folder, absence->tail));
        return finding;
    }
    return NULL;
}

static struct finding *explain_absence(struct doctor *doctor, const struct absence *absence)
{
    struct finding *finding = explain_outdated(doctor, absence);
    for (size_t i = 0;
         !finding && absence->kind != ABSENT_ATTRIBUTE && i < absence->searched->count; i++)
        finding = explain_misplaced(doctor, absence, absence->searched->entries[i].folder);
    return finding;
}

/* The .pyc file that was given as the script, or that -m found without source; or NULL. */
static const char *compiled_program(struct doctor *doctor, const struct span *last)
{
    const char *name = invocation_of(doctor, process_of(last)).module;
    const struct string_list *argv = arg_list(process_of(last)->header, KEY_ARGV);
    for (size_t i = 1; !name && i < argv->count; i++)
        if (strcmp(name_tail(argv->items[i]), "pyc") == 0 &&
            arg_is(process_of(last)->uncaught, KEY_MESSAGE, "Bad magic number in .pyc file"))
            return absolute_at(doctor, last, argv->items[i]);
    const char *file = NULL;
    for (size_t i = 0; name && i < process_of(last)->span_count; i++) {
        const struct span *span = process_of(last)->spans[i];
        const char *found = arg_text_or(span->args, KEY_MODULE, "");
        if (!arg_flag(span->args, KEY_FOUND) || !arg_text(span->args, KEY_ENTRY) ||
            (strcmp(found, name) != 0 && strcmp(found, FORMAT(doctor, "%s.__main__", name)) != 0))
            continue;
        const char *folder = absolute_at(doctor, span, arg_text(span->args, KEY_ENTRY));
        file = folder && !module_file_in(doctor, folder, name_tail(found))
                   ? FORMAT(doctor, "%s/%s.pyc", folder, name_tail(found))
                   : NULL;
    }
    return file;
}

/* Python runs the program itself without an import, so none fails. */
static void scan(struct doctor *doctor)
{
    for (size_t p = 0; p < doctor->profile->process_count; p++) {
        const struct process *process = doctor->profile->processes[p];
        const struct span *last =
            process->span_count ? process->spans[process->span_count - 1] : NULL;
        const char *file = last && python_minor(process) ? compiled_program(doctor, last) : NULL;
        struct file_head head;
        const char *writer =
            file && doctor->file_system->head(file, &head) ? written_by(doctor, &head) : NULL;
        if (!writer || strcmp(writer, FORMAT(doctor, "Python 3.%ld", python_minor(process))) == 0)
            continue;
        struct finding *finding =
            doctor_report(doctor, FINDING_BAD_BYTECODE, SEVERITY_ERROR, "__main__", last);
        finding->fatal = true;
        finding->site = NULL;
        finding->message =
            FORMAT(doctor, "The program, %s, is bytecode for %s, which 3.%ld cannot run.",
                   short_path(last, file), writer, python_minor(process));
        ADD_EVIDENCE(doctor, finding, "%s", words_command_line(doctor->arena, process));
        finding->fix = "Compile its source with this Python, or run the one that wrote it.";
    }
}

const struct diagnosis bad_bytecode_diagnosis = {
    .scan = scan, .explain = explain, .explain_absence = explain_absence};
