/* Turns the recorder's rows into uses. A row holds a name as the code spells it, so this follows it
 * through the imports. With `import lib` in main.py and `import os` in lib.py, the row `lib.os.sep`
 * of main.py is a use of `lib` in main.py, and one of `os` in lib.py. */
#include <string.h>

#include "analysis/describe.h"
#include "analysis/uses/index.h"
#include "base/paths.h"

enum {
    MOST_RE_EXPORTS = 16 /* of one name in a row; more would be a cycle */
};

/* The statements that bind one global, as `import a.b` and `import a.c` both do. */
struct global {
    struct binding **bindings;
    size_t count;
    bool is_mentioned;  /* by a function or class of its own file */
    bool is_unexported; /* `import *` does not take it */
};

/* In a list of the modules that the functions of one file import under one name. */
struct local_import {
    const struct module *module;
    const struct local_import *next;
};

struct file {
    const struct module *module; /* NULL for the entry script */
    struct global **globals;
    size_t global_count;
    const char *unknown;     /* why any of its globals may have been read */
    bool has_unseen_readers; /* code whose reads we cannot follow holds the module */
};

struct reader {
    const struct analysis *analysis;
    struct uses *uses;
    const struct process *process; /* in hand */
    struct lookup files, globals, seen_rows;
    struct lookup local_imports; /* by path and name */
    struct lookup followed;      /* the paths whose functions' imports have rows */
    struct file **all_files;
    size_t file_count;
    struct file **file_of; /* by module */
    bool *is_named;        /* by module: code that ran took something from it */
    struct arena scratch;
};

static const char *interned(const struct reader *reader, const char *text)
{
    return trace_string(reader->analysis->profile.trace, text);
}

static struct global *global_of(const struct reader *reader, const struct file *file,
                                const char *name)
{
    struct lookup_key key = {(uintptr_t)file, (uintptr_t)interned(reader, name), 0};
    return lookup_get(&reader->globals, key);
}

static struct file *file_of(const struct reader *reader, const struct module *module)
{
    return module ? reader->file_of[module->index] : NULL;
}

static void add_binding(struct reader *reader, struct binding *binding)
{
    const struct statement *statement = binding->statement;
    struct file *file = lookup_get(&reader->files, lookup_key_of(statement->file));
    if (!file) {
        file = arena_array(&reader->scratch, 1, sizeof *file);
        lookup_put(&reader->files, lookup_key_of(statement->file), file);
        ARENA_APPEND(&reader->scratch, reader->all_files, reader->file_count, file);
        file->module = profile_module_of(&reader->analysis->profile, statement->span->module);
        if (file->module && !reader->file_of[file->module->index])
            reader->file_of[file->module->index] = file;
    }
    struct global *global = global_of(reader, file, binding->name);
    if (!global) {
        global = arena_array(&reader->scratch, 1, sizeof *global);
        lookup_put(&reader->globals,
                   (struct lookup_key){(uintptr_t)file, (uintptr_t)binding->name, 0}, global);
        ARENA_APPEND(&reader->scratch, file->globals, file->global_count, global);
    }
    ARENA_APPEND(&reader->scratch, global->bindings, global->count, binding);
}

static const struct module *if_loaded(const struct module *module)
{
    return module && module_is_loaded(module) ? module : NULL;
}

static const struct module *loaded(const struct reader *reader, const char *name)
{
    return if_loaded(profile_module(&reader->analysis->profile, name));
}

static const struct module *target_of(const struct reader *reader,
                                      const struct statement *statement)
{
    return if_loaded(profile_module_interned(&reader->analysis->profile, statement->target));
}

static const struct module *submodule_of(struct reader *reader, const char *package,
                                         const char *name)
{
    struct arena before = reader->scratch;
    char *whole = arena_bytes(&reader->scratch, strlen(package) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(whole, package), "."), name);
    const struct module *module = loaded(reader, whole);
    arena_rewind(&reader->scratch, before);
    return module;
}

/* The module that the binding holds, or NULL for any other value. Marks the modules on the way. */
static const struct module *follow(struct reader *reader, const struct binding *binding)
{
    for (int step = 0; step < MOST_RE_EXPORTS; step++) {
        const struct statement *statement = binding->statement;
        const struct string_list *names = arg_list(statement->span->args, KEY_FROMLIST);
        const struct module *target = target_of(reader, statement);
        size_t index = (size_t)(binding - reader->uses->of_statement[statement->index].bindings);
        if (index >= names->count)
            return name_is_within(statement->target, binding->name) ? loaded(reader, binding->name)
                                                                    : target;
        if (target)
            reader->is_named[target->index] = true;
        const struct module *submodule =
            submodule_of(reader, statement->target, names->items[index]);
        const struct global *next = global_of(reader, file_of(reader, target), names->items[index]);
        if (submodule || !next)
            return submodule;
        binding = next->bindings[next->count - 1];
    }
    return NULL;
}

static void add_use(struct reader *reader, struct use use)
{
    struct uses *uses = reader->uses;
    struct use *kept = arena_bytes(uses->arena, sizeof *kept);
    *kept = use;
    ARENA_APPEND(uses->arena, uses->all, uses->count, kept);
}

static void read_global(struct reader *reader, const struct global *global, struct use use,
                        bool is_sure)
{
    for (size_t i = 0; global && i < global->count; i++) {
        use.binding = global->bindings[i];
        use.name = use.binding->name;
        if (!is_sure)
            use.binding->unknown = arena_printf(
                reader->uses->arena,
                "`%s` may be used on line %lld of %s, where the interpreter's counters do not tell "
                "what ran, as under a debugger, in copied code or after a function's own import",
                use.name, (long long)use.line, words_path(reader->process, use.file));
        else if (use.binding != use.feeds)
            add_use(reader, use);
    }
}

static void expose(struct reader *reader, struct file *file, const struct use *use, const char *how)
{
    if (file && !file->unknown)
        file->unknown =
            arena_printf(reader->uses->arena, "%s:%lld %s, so any of its names may be read",
                         words_path(reader->process, use->file), (long long)use->line, how);
}

static void read_attributes(struct reader *reader, const struct module *module, char *chain,
                            struct use use, bool is_sure)
{
    while (module) {
        reader->is_named[module->index] = true;
        const char *name = strsep(&chain, ".");
        if (!name || strcmp(name, "__dict__") == 0) {
            expose(reader, file_of(reader, module), &use, "passes this module on as a value");
            return;
        }
        const struct global *global = global_of(reader, file_of(reader, module), name);
        read_global(reader, global, use, is_sure);
        struct use of_submodule = use;
        of_submodule.submodule = submodule_of(reader, module->name, name);
        module =
            global ? follow(reader, global->bindings[global->count - 1]) : of_submodule.submodule;
        if (module && module == of_submodule.submodule) {
            of_submodule.name = module->name;
            add_use(reader, of_submodule);
        }
    }
}

static struct lookup_key local_key(const struct reader *reader, const char *path, const char *name)
{
    return (struct lookup_key){(uintptr_t)path, (uintptr_t)interned(reader, name), 0};
}

static void read_local(struct reader *reader, char *chain, struct use use)
{
    const char *name = strsep(&chain, ".");
    const struct local_import *each =
        name ? lookup_get(&reader->local_imports, local_key(reader, use.file, name)) : NULL;
    for (; each; each = each->next)
        read_attributes(reader, each->module,
                        chain ? arena_printf(&reader->scratch, "%s", chain) : NULL, use, false);
}

static void read_chain(struct reader *reader, struct file *file, char *chain, struct use use,
                       bool is_sure)
{
    if (strcmp(chain, "sys.modules") == 0)
        expose(reader, file, &use, "can reach this module through sys.modules");
    const char *name = strsep(&chain, ".");
    const struct global *global = global_of(reader, file, name);
    if (strcmp(name, "import") == 0) {
        read_local(reader, chain, use);
    } else if (global) {
        read_global(reader, global, use, is_sure);
        read_attributes(reader, follow(reader, global->bindings[global->count - 1]), chain, use,
                        is_sure);
    } else if (TEXT_IS_ONE_OF(name, "globals", "locals", "vars", "eval", "exec")) {
        expose(reader, file, &use,
               arena_printf(&reader->scratch, "calls %s() in this module", name));
    }
}

static void add_rows(struct reader *reader, struct file *file, const struct args *event,
                     enum key key, bool after_ready)
{
    const struct string_list *rows = arg_list(event, key);
    for (size_t i = 0; i < rows->count; i++) {
        struct lookup_key seen = {(uintptr_t)arg_text(event, KEY_FILE), (uintptr_t)rows->items[i],
                                  key};
        if (lookup_get(&reader->seen_rows, seen))
            continue;
        lookup_put(&reader->seen_rows, seen, file);
        char *rest = arena_printf(reader->uses->arena, "%s", rows->items[i]);
        const char *line = strsep(&rest, " ");
        char *chain = rest ? strrchr(rest, ' ') : NULL;
        if (!chain)
            continue;
        *chain++ = '\0';
        bool in_body = strcmp(rest, "<module>") == 0 ||
                       (arg_text(event, KEY_DURING) &&
                        TEXT_IS_ONE_OF(rest, "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>"));
        const struct module *module = file ? file->module : NULL;
        struct use use = {.file = arg_text(event, KEY_FILE),
                          .line = (int32_t)strtol(line, NULL, 10),
                          .function = in_body ? NULL : rest,
                          .reader = module,
                          .during = in_body || arg_text(event, KEY_DURING) ? module : NULL,
                          .after_ready = after_ready};
        read_chain(reader, file, chain, use, key == KEY_READS);
    }
}

static void add_events(struct reader *reader, const struct process *process)
{
    bool after_ready = false;
    for (size_t i = 0; i < process->use_count; i++) {
        const struct args *event = process->uses[i].args;
        after_ready |= arg_is(event, KEY_REASON, MARK_READY);
        struct file *file = lookup_get(&reader->files, lookup_key_of(arg_text(event, KEY_FILE)));
        if (!arg_text(event, KEY_FILE))
            continue;
        add_rows(reader, file, event, KEY_READS, after_ready);
        add_rows(reader, file, event, KEY_UNSURE, after_ready);
    }
}

/* Takes in what an event says of its file, which is needed before any read is followed. */
static void describe_file(struct reader *reader, const struct args *event)
{
    struct lookup_key path = lookup_key_of(arg_text(event, KEY_FILE));
    const struct file *file = lookup_get(&reader->files, path);
    struct global *global;
    const struct string_list *list = arg_list(event, KEY_MENTIONS);
    for (size_t i = 0; i < list->count; i++)
        if ((global = global_of(reader, file, list->items[i])))
            global->is_mentioned = true;
    list = arg_list(event, KEY_UNEXPORTED);
    for (size_t i = 0; i < list->count; i++)
        if ((global = global_of(reader, file, list->items[i])))
            global->is_unexported = true;
    list = arg_list(event, KEY_UNSURE);
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(strrchr(list->items[i], ' ') ?: "", " import") == 0)
            lookup_put(&reader->followed, path, reader);
}

/* The import gives the module, under that name, to something other than a watched global. */
static void hand_over(struct reader *reader, const struct span *import, const char *name,
                      const struct module *module)
{
    const char *path = arg_text(import->args, KEY_FILE);
    if (!module)
        return;
    if (arg_text(import->args, KEY_FUNCTION) &&
        arg_is(import->args, KEY_VIA, via_names[VIA_STATEMENT]) &&
        lookup_get(&reader->followed, lookup_key_of(path))) {
        struct lookup_key key = local_key(reader, path, name);
        const struct local_import *first = lookup_get(&reader->local_imports, key), *each = first;
        while (each && each->module != module)
            each = each->next;
        if (each)
            return;
        struct local_import *added = arena_bytes(&reader->scratch, sizeof *added);
        *added = (struct local_import){module, first};
        lookup_put(&reader->local_imports, key, added);
    } else if (file_of(reader, module)) {
        file_of(reader, module)->has_unseen_readers = true;
    }
}

/* `import a.b` gives `a`, and `import a.b as c` gives `b`. */
static void hand_over_whole(struct reader *reader, const struct span *import,
                            const struct module *target)
{
    const char *dot = strrchr(target->name, '.');
    hand_over(reader, import, dot ? dot + 1 : target->name, target);
    if (dot && arg_text(import->args, KEY_FUNCTION)) {
        const char *head = name_head(&reader->scratch, target->name);
        hand_over(reader, import, head, loaded(reader, head));
    }
}

/* In a cycle, a module may not have come to its __all__ yet. */
static void read_star(struct reader *reader, const struct span *import, const struct file *file,
                      struct use use)
{
    bool is_half_run = false;
    for (const struct span *span = import->parent; span; span = span->parent)
        is_half_run |= span == file->module->span;
    for (size_t i = 0; i < file->global_count; i++)
        if (is_half_run || !file->globals[i]->is_unexported)
            read_global(reader, file->globals[i], use, true);
}

/* `from m import name` reads the name, whether or not the importer is watched. */
static void add_import(struct reader *reader, const struct span *import)
{
    const struct profile *profile = &reader->analysis->profile;
    const struct statement *statement = profile_statement_of(profile, import);
    const struct module *target = statement ? target_of(reader, statement) : NULL;
    if (!target)
        return;
    const struct statement_uses *own = &reader->uses->of_statement[statement->index];
    const struct string_list *names = arg_list(import->args, KEY_FROMLIST);
    const struct file *file = file_of(reader, target);
    const struct module *running = profile_module_of(profile, import->module);
    struct use use = {.file = statement->file,
                      .line = statement->line,
                      .function = arg_text(import->args, KEY_FUNCTION),
                      .during = running};
    use.reader = use.function ? NULL : running;
    if (!own->bindings && !names->count)
        hand_over_whole(reader, import, target);
    for (size_t i = 0; i < names->count; i++) {
        if (file && strcmp(names->items[i], "*") == 0)
            read_star(reader, import, file, use);
        const struct global *global = global_of(reader, file, names->items[i]);
        use.feeds = i < own->binding_count && !own->guarded ? &own->bindings[i] : NULL;
        read_global(reader, global, use, true);
        if (!own->bindings) {
            reader->is_named[target->index] = true;
            const struct module *given = submodule_of(reader, target->name, names->items[i]);
            if (!given && global)
                given = follow(reader, global->bindings[global->count - 1]);
            hand_over(reader, import, names->items[i], given);
        }
    }
}

/* A name that its own file has no use for is there for others. */
static void set_unknowns(const struct file *file)
{
    for (size_t i = 0; i < file->global_count; i++) {
        const struct global *global = file->globals[i];
        const char *why = file->unknown;
        if (!why && file->has_unseen_readers && !global->is_mentioned)
            why = "code whose reads are not recorded imports this module, and may take the name";
        for (size_t j = 0; why && j < global->count; j++)
            global->bindings[j]->unknown = why;
    }
}

/* If a module's function ran after its body, and nothing had taken anything from it by name, then
 * it was called through some registry. */
static void add_registrations(struct reader *reader)
{
    for (size_t i = 0; i < reader->uses->count; i++) {
        const struct use *use = reader->uses->all[i];
        if (use->reader && !use->during && !reader->is_named[use->reader->index]) {
            reader->is_named[use->reader->index] = true;
            effects_add_call(reader->analysis, use->reader, NULL, use);
        }
    }
}

void reads_add_all(const struct analysis *analysis)
{
    const struct profile *profile = &analysis->profile;
    struct reader reader = {.analysis = analysis, .uses = uses_of(analysis)};
    reader.file_of = arena_array(&reader.scratch, profile->module_count, sizeof *reader.file_of);
    reader.is_named = arena_array(&reader.scratch, profile->module_count, sizeof(bool));
    for (size_t i = 0; i < profile->statement_count; i++) {
        const struct statement_uses *own = &reader.uses->of_statement[i];
        for (size_t j = 0; j < own->binding_count; j++)
            if (own->bindings[j].name)
                add_binding(&reader, &own->bindings[j]);
    }
    for (size_t i = 0; reader.file_count && i < profile->process_count; i++) {
        const struct process *process = reader.process = profile->processes[i];
        for (size_t j = 0; j < process->use_count; j++)
            describe_file(&reader, process->uses[j].args);
        for (size_t j = 0; j < process->span_count; j++)
            if (process->spans[j]->category == CATEGORY_IMPORT)
                add_import(&reader, process->spans[j]);
        add_events(&reader, process);
    }
    for (size_t i = 0; i < reader.file_count; i++)
        set_unknowns(reader.all_files[i]);
    add_registrations(&reader);
    lookup_free(&reader.files);
    lookup_free(&reader.globals);
    lookup_free(&reader.seen_rows);
    lookup_free(&reader.local_imports);
    lookup_free(&reader.followed);
    arena_free(&reader.scratch);
}

/* Whether the counters were read, for that reason or, with NULL, for any. */
static bool were_read(const struct process *process, const char *reason)
{
    process = process_with_spans(process);
    for (size_t i = process->use_count; i-- > 0;) {
        const char *found = arg_text(process->uses[i].args, KEY_REASON);
        if (found && (!reason || strcmp(found, reason) == 0))
            return true;
    }
    return false;
}

const char *reads_why_incomplete(const struct analysis *analysis, const struct process *process)
{
    if (were_read(process, MARK_READY))
        return NULL;
    const char *ending = why_ended_early(analysis, process);
    if (ending)
        return ending;
    if (!were_read(process, NULL))
        return "the program reached neither its exit nor a `ready` mark, where uses are recorded";
    const struct trace *trace = analysis->profile.trace;
    size_t seen = 0;
    for (size_t i = 0; process->fork_count && i < trace->process_count; i++) {
        const struct process *child = trace->processes[i];
        seen += child->parent == process && arg_flag(child->header, KEY_FORKED) &&
                were_read(child, NULL);
    }
    return seen < process->fork_count ? "a forked process may have used it, and did not record that"
                                      : NULL;
}
