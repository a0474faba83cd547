/* Each code object of a watched module carries a pointer to its entry here. We hold no reference,
 * so it dies when it would have, and its counters are read for the last time as it does. */
#include "base/digits.h"
#include "hook/compat/bindings.h"
#include "hook/compat/counters.h"
#include "hook/compat/handlers.h"
#include "hook/hits.h"
#include "hook/peek.h"
#include "hook/recorder.h"
#include "hook/uses/own_code.h"
#include "hook/uses/uses.h"

enum {
    MOST_FINISHED_FILES = 256,
    FIRST_NAMES = 8
};

/* Strings that wait to be written, each after the other's NUL. */
struct rows {
    char *bytes;
    size_t size, capacity;
};

struct imported_name {
    uint64_t hash;
    bool is_mentioned;
    bool is_listed; /* in __all__ */
};

struct watched_code {
    PyCodeObject *code;
    struct watched_file *file;
    struct watched_code *next, **link;
    bool is_body;      /* a module's, or a class's outside any function */
    bool is_top_level; /* a module's */
    bool has_names_of_interest;
    bool was_copied, has_local_reads;
    struct code_shares shares; /* when the watch began */
    size_t name_count, reads;  /* these and the digest are of the last look */
    uint64_t digest;
};

struct watched_file {
    struct watched_file *next, **link;
    char *path;
    struct watched_code *codes;
    struct imported_name *names;
    size_t name_count, name_capacity;
    struct rows reads, unsure, mentions, unexported;
};

static struct watched_file *files;
static bool has_watched, lost_a_row;
static _Atomic unsigned finished_files; /* all their code has died, and their rows wait */

static void add_bytes(struct rows *rows, const char *bytes, size_t size)
{
    if (rows->size + size > rows->capacity) {
        size_t capacity = 2 * (rows->size + size);
        char *grown = realloc(rows->bytes, capacity);
        lost_a_row |= !grown;
        if (!grown)
            return;
        rows->bytes = grown;
        rows->capacity = capacity;
    }
    memcpy(rows->bytes + rows->size, bytes, size);
    rows->size += size;
}

static void add_name(struct rows *rows, PyObject *name, char end)
{
    char *text = text_to_string(peek_text(name));
    lost_a_row |= !text;
    if (text)
        add_bytes(rows, text, strlen(text));
    add_bytes(rows, &end, 1);
    free(text);
}

static struct imported_name *imported_name(const struct watched_file *file, PyObject *name)
{
    uint64_t hash = peek_hash(name);
    for (size_t i = 0; i < file->name_count; i++)
        if (file->names[i].hash == hash)
            return &file->names[i];
    return NULL;
}

/* The builtins through which code can read any of its globals. */
static bool reads_any_name(PyObject *name)
{
    return PyUnicode_GET_LENGTH(name) == 4
               ? peek_equals(name, TEXT("eval")) || peek_equals(name, TEXT("exec"))
               : peek_equals(name, TEXT("globals"));
}

static bool is_of_interest(const struct watched_code *watched, PyObject *name)
{
    return imported_name(watched->file, name) || reads_any_name(name) ||
           (watched->is_top_level && (name == NAME("vars") || name == NAME("locals")));
}

struct look {
    struct watched_code *watched;
    size_t reads;
    uint64_t seen[64]; /* recent chains: one line is enough for each */
};

static void start_row(struct rows *rows, const struct watched_code *watched, int line)
{
    char digits[DIGITS_MOST_BYTES], *end = put_digits(digits, (uint64_t)Py_MAX(line, 0));
    *end++ = ' ';
    add_bytes(rows, digits, (size_t)(end - digits));
    add_name(rows, watched->is_body ? NAME("<module>") : watched->code->co_name, ' ');
}

static void add_read(const struct global_read *read, void *context)
{
    struct look *look = context;
    struct watched_code *watched = look->watched;
    if (!is_of_interest(watched, read->names[0]) ||
        (read->only_sets_item && read->names[0] == NAME("globals")))
        return;
    look->reads += 1 + !read->is_sure;
    uint64_t hash = 1;
    for (size_t i = 0; i < read->count; i++)
        hash = hits_mix(hash, peek_hash(read->names[i]));
    uint64_t *seen = &look->seen[hash % Py_ARRAY_LENGTH(look->seen)];
    if (*seen == hash)
        return;
    *seen = hash;
    struct rows *rows = read->is_sure ? &watched->file->reads : &watched->file->unsure;
    start_row(rows, watched, read->line);
    for (size_t i = 0; i < read->count; i++)
        add_name(rows, read->names[i], i + 1 < read->count ? '.' : '\0');
}

/* Of `import a.b`, which binds `a`, the row has only that. */
static void add_local_read(const struct global_read *read, void *context)
{
    struct watched_code *watched = context;
    struct rows *rows = &watched->file->unsure;
    start_row(rows, watched, read->line);
    add_name(rows, NAME("import"), '.');
    char *first = text_to_string(peek_text(read->names[0]));
    lost_a_row |= !first;
    if (first)
        add_bytes(rows, first, strcspn(first, "."));
    free(first);
    add_bytes(rows, read->count > 1 ? "." : "", 1);
    for (size_t i = 1; i < read->count; i++)
        add_name(rows, read->names[i], i + 1 < read->count ? '.' : '\0');
}

/* Gives whether its names include any that are of interest. */
static bool add_mentions(const struct watched_code *watched)
{
    bool any = false;
    PyObject *names = watched->code->co_names;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        PyObject *name = PyTuple_GET_ITEM(names, i);
        struct imported_name *imported = imported_name(watched->file, name);
        any = any || imported || reads_any_name(name);
        if (imported && !imported->is_mentioned && !watched->is_top_level) {
            imported->is_mentioned = true;
            add_name(&watched->file->mentions, name, '\0');
        }
    }
    return any;
}

/* The rows are kept only if more has run since the last look. */
static void look_at(struct watched_code *watched)
{
    struct watched_file *file = watched->file;
    if (watched->name_count != file->name_count)
        watched->has_names_of_interest = add_mentions(watched);
    else if (watched->is_body && watched->reads)
        return;
    watched->name_count = file->name_count;
    if (!watched->has_names_of_interest)
        return;
    struct code_shares shares = code_shares(watched->code);
    watched->was_copied |=
        shares.names > watched->shares.names || shares.lines > watched->shares.lines;
    enum code_kind kind = watched->is_body      ? CODE_BODY
                          : watched->was_copied ? CODE_COPIED
                                                : CODE_FUNCTION;
    uint64_t digest = kind == CODE_COPIED ? DIGEST_UNKNOWN : counters_digest(watched->code);
    if (!watched->is_body && digest != DIGEST_UNKNOWN && digest == watched->digest)
        return;
    watched->digest = digest;
    size_t reads_size = file->reads.size, unsure_size = file->unsure.size;
    struct look look = {.watched = watched};
    counters_visit_reads(watched->code, kind, add_read, &look);
    if (look.reads == watched->reads) {
        file->reads.size = reads_size;
        file->unsure.size = unsure_size;
    }
    watched->reads = look.reads;
}

static bool are_equal(const struct rows *one, const struct rows *other)
{
    return one->size == other->size && (!one->size || !memcmp(one->bytes, other->bytes, one->size));
}

/* A program may run one piece of source over and over. One entry then speaks for all the runs. */
static bool has_news(const struct watched_file *file)
{
    const struct watched_file *last = file->next;
    if (last && strcmp(last->path, file->path) == 0 && are_equal(&last->reads, &file->reads) &&
        are_equal(&last->unsure, &file->unsure) && are_equal(&last->mentions, &file->mentions))
        return false;
    return file->reads.size || file->unsure.size || file->mentions.size;
}

static void forget_file(struct watched_file *file)
{
    *file->link = file->next;
    if (file->next)
        file->next->link = file->link;
    free(file->reads.bytes);
    free(file->unsure.bytes);
    free(file->mentions.bytes);
    free(file->unexported.bytes);
    free(file->names);
    free(file->path);
    free(file);
}

static void unlink_code(const struct watched_code *watched)
{
    *watched->link = watched->next;
    if (watched->next)
        watched->next->link = watched->link;
}

static void on_code_freed(void *data)
{
    struct watched_code *watched = data;
    if (!watched)
        return;
    SET_EXCEPTION_ASIDE(pending);
    attachments_lock();
    if (recorder_is_on() && Py_IsInitialized())
        look_at(watched);
    unlink_code(watched);
    if (!watched->file->codes && !has_news(watched->file))
        forget_file(watched->file);
    else if (!watched->file->codes)
        finished_files++;
    attachments_unlock();
    free(watched);
}

/* The compiler limits how deeply code nests. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static struct watched_code *watch_code(struct watched_file *file, PyCodeObject *code, bool is_body)
{
    /* A function that imported something before its module did is already watched, on its own. */
    struct watched_code *watched = code_attached(code);
    bool is_new = !watched;
    if (watched && (watched->file->name_count || watched->file == file))
        return NULL;
    if (watched) {
        unlink_code(watched);
    } else if (!(watched = malloc(sizeof *watched)) || !code_attach(code, watched, on_code_freed)) {
        free(watched);
        return NULL;
    }
    is_body &= !(code->co_flags & CO_OPTIMIZED);
    *watched = (struct watched_code){code, file, file->codes, &file->codes, .is_body = is_body};
    watched->shares = code_shares(code);
    if (is_new && code->co_flags & CO_OPTIMIZED)
        watched->digest = counters_digest(code);
    if (file->codes)
        file->codes->link = &watched->next;
    file->codes = watched;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(code->co_consts); i++)
        if (PyCode_Check(PyTuple_GET_ITEM(code->co_consts, i)))
            watch_code(file, (PyCodeObject *)PyTuple_GET_ITEM(code->co_consts, i), is_body);
    return watched;
}

static struct watched_code *watch_module(PyCodeObject *code)
{
    struct watched_file *file = calloc(1, sizeof *file);
    char *path = text_to_string(peek_text(code->co_filename));
    struct watched_code *watched = file && path ? watch_code(file, code, true) : NULL;
    if (!watched) {
        free(path);
        free(file);
        return NULL;
    }
    watched->is_top_level = watched->is_body;
    file->path = path;
    file->next = files;
    file->link = &files;
    if (files)
        files->link = &file->next;
    files = file;
    has_watched = true;
    return watched;
}

static Py_ssize_t name_count(const struct import *import)
{
    return Py_MAX(peek_length(import->fromlist), 1);
}

static bool add_imported_names(struct watched_file *file, const struct import *import)
{
    size_t most = file->name_count + (size_t)name_count(import);
    if (most > file->name_capacity) {
        size_t capacity = Py_MAX(2 * most, FIRST_NAMES);
        struct imported_name *grown = realloc(file->names, capacity * sizeof *grown);
        if (!grown)
            return false;
        file->names = grown;
        file->name_capacity = capacity;
    }
    struct store store = {.position = frame_position(import->site)};
    for (Py_ssize_t i = 0; i < name_count(import); i++) {
        if (!frame_next_store(import->site, &store))
            return false;
        if (!imported_name(file, store.name))
            file->names[file->name_count++] = (struct imported_name){.hash = peek_hash(store.name)};
    }
    return true;
}

static void before_local_import(PyCodeObject *code)
{
    attachments_lock();
    struct watched_code *watched = code_attached(code) ?: watch_module(code);
    if (watched && !watched->has_local_reads) {
        watched->has_local_reads = true;
        start_row(&watched->file->unsure, watched, code->co_firstlineno);
        add_name(&watched->file->unsure, NAME("import"), '\0');
        counters_visit_local_reads(code, add_local_read, watched);
    }
    attachments_unlock();
}

static void write_rows(struct writer *writer, enum key key, struct rows *rows)
{
    if (rows->size && !lost_a_row) {
        writer_list(writer, key);
        for (size_t at = 0; at < rows->size; at += strlen(rows->bytes + at) + 1)
            writer_item(writer, text_from_string(rows->bytes + at));
        writer_list_done(writer);
    }
    free(rows->bytes);
    *rows = (struct rows){0};
}

static void write_file(struct writer *writer, struct watched_file *file, struct text during)
{
    for (struct watched_code *watched = file->codes; watched; watched = watched->next)
        look_at(watched);
    if (!file->reads.size && !file->unsure.size && !file->mentions.size && !file->unexported.size)
        return;
    writer_metadata(writer, METADATA_USE, &threadless_track, writer_now_ns());
    writer_string(writer, KEY_FILE, file->path);
    writer_text(writer, KEY_DURING, during);
    write_rows(writer, KEY_READS, &file->reads);
    write_rows(writer, KEY_UNSURE, &file->unsure);
    write_rows(writer, KEY_MENTIONS, &file->mentions);
    write_rows(writer, KEY_UNEXPORTED, &file->unexported);
    writer_done(writer);
}

/* A program may generate code without end, so what is known of dead code cannot wait for the exit.
 * It is not written as the code dies, since that can happen while the writer is held. */
static void write_finished_files(void)
{
    struct writer *writer = recorder_acquire();
    if (!writer)
        return;
    attachments_lock();
    for (struct watched_file *file = files, *next; file; file = next) {
        next = file->next;
        if (!file->codes) {
            write_file(writer, file, NO_TEXT);
            forget_file(file);
        }
    }
    finished_files = 0;
    attachments_unlock();
    recorder_release();
}

void uses_before_statement(struct import *import)
{
    if (finished_files >= MOST_FINISHED_FILES)
        write_finished_files();
    PyCodeObject *code = frame_code(import->site);
    if (!is_in_code_to_watch(import) && !(has_watched && code_attached(code)))
        return;
    if (!frame_binds_globals(import->site)) {
        before_local_import(code);
        return;
    }
    attachments_lock();
    struct watched_code *watched = code_attached(code) ?: watch_module(code);
    import->is_watched = watched && add_imported_names(watched->file, import);
    attachments_unlock();
    import->guarded = watched && frame_is_guarded(import->site);
}

/* The imported names that `from module import *` does not take. */
static void add_unexported(const struct watched_code *body, struct text module_name)
{
    char *name = text_to_string(module_name);
    OWNED module = name ? peek_module(name) : NULL;
    free(name);
    if (!is_module_object(module))
        return;
    OWNED all = dict_item(peek_namespace(module), NAME("__all__"));
    if (all && !PyList_CheckExact(all) && !PyTuple_CheckExact(all))
        return;
    for (Py_ssize_t i = 0; i < peek_length(all); i++) {
        OWNED item = peek_item(all, i);
        struct imported_name *imported = imported_name(body->file, item);
        if (imported)
            imported->is_listed = true;
    }
    PyObject *names = body->code->co_names;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(names); i++) {
        PyObject *each = PyTuple_GET_ITEM(names, i);
        const struct imported_name *imported = imported_name(body->file, each);
        if (imported && (all ? !imported->is_listed : PyUnicode_READ_CHAR(each, 0) == '_'))
            add_name(&body->file->unexported, each, '\0');
    }
}

void uses_record_body(PyObject *code, struct text module)
{
    struct watched_code *watched =
        code && PyCode_Check(code) ? code_attached((PyCodeObject *)code) : NULL;
    struct writer *writer = watched ? recorder_acquire() : NULL;
    if (!writer)
        return;
    SET_EXCEPTION_ASIDE(pending);
    attachments_lock();
    add_unexported(watched, module);
    write_file(writer, watched->file, module);
    attachments_unlock();
    recorder_release();
}

void uses_record_all(const char *reason)
{
    /* A fork that has imported nothing gets no file for this alone, unless uses were asked for. */
    bool is_wanted = has_watched && PyInterpreterState_Get() == PyInterpreterState_Main() &&
                     (recorder_has_file() || recorder_settings()->uses);
    struct writer *writer = is_wanted ? recorder_acquire() : NULL;
    if (!writer)
        return;
    SET_EXCEPTION_ASIDE(pending);
    attachments_lock();
    for (struct watched_file *file = files; file; file = file->next)
        write_file(writer, file, NO_TEXT);
    attachments_unlock();
    if (!lost_a_row) {
        writer_metadata(writer, METADATA_USE, &threadless_track, writer_now_ns());
        writer_string(writer, KEY_REASON, reason);
        writer_done(writer);
    }
    writer_flush(writer);
    recorder_release();
}
