/* Chooses the facts that bear on each failure. */
#include "analysis/doctor/facts/facts.h"

#include "analysis/doctor/installed/distributions.h"
#include "analysis/doctor/ownership.h"

enum {
    MOST_FINDINGS = 20,
    MOST_OF_A_KIND = 4
};

struct subject {
    struct doctor *doctor;
    struct finding *finding;
    const struct span *span;
};

/* `file` may be NULL. A fact is given once, however many of the failure's modules share it. */
static void add_fact(const struct subject *subject, enum fact_topic topic, const char *file,
                     int64_t line, const char *text)
{
    struct finding *finding = subject->finding;
    for (size_t i = 0; i < finding->fact_count; i++)
        if (strcmp(finding->facts[i].line.text, text) == 0)
            return;
    struct finding_fact fact = {
        topic, finding->fact_count,
        finding_line_at(subject->doctor, process_of(subject->span), file, line, text)};
    ARENA_APPEND(subject->doctor->arena, finding->facts, finding->fact_count, fact);
}

#define ADD_FACT(subject, topic, ...)                                                              \
    add_fact(subject, topic, NULL, 0, FORMAT((subject)->doctor, __VA_ARGS__))

static void add_path_source(const struct subject *subject, const char *folder)
{
    const char *source = path_entry_source(subject->doctor, subject->span, folder);
    if (source)
        ADD_FACT(subject, FACT_PATH, "%s is on sys.path %s.", folder, source);
}

static void add_entry_point(const struct subject *subject, const struct span *import)
{
    struct doctor *doctor = subject->doctor;
    const struct declared_entry_point *point;
    const struct distribution *owner = distribution_declaring(doctor, import, import->name, &point);
    if (!owner)
        return;
    ADD_FACT(subject, FACT_ASKED, "%s is loaded for the entry point %s, which %s declares in %s.",
             import->name, point->name, owner->title, point->group);
    add_path_source(subject, owner->root);
    const char *source = path_entry_source(doctor, import, owner->root);
    if (subject->finding->fix &&
        distribution_of_module(doctor, find_module_span(doctor, process_of(import), import->name)))
        EXTEND(doctor, subject->finding->fix,
               "If you do not use %s, whose entry point led here, %s.", owner->name,
               source ? FORMAT(doctor, "keep its folder off sys.path, where it is %s", source)
                      : "uninstall it");
}

static void add_who_asked(const struct subject *subject)
{
    struct caller line = last_own_line(subject->doctor, subject->finding);
    if (line.file)
        add_fact(subject, FACT_ASKED, line.file, line.line,
                 "is the last line of yours that led here");
    for (const struct span *span = subject->finding->error ? subject->span : NULL; span;
         span = span->parent)
        if (span->category == CATEGORY_IMPORT &&
            !arg_is(span->args, KEY_VIA, via_names[VIA_STATEMENT]) &&
            TEXT_IS_ONE_OF(arg_text_or(span->args, KEY_IMPORTER, ""), "importlib.metadata",
                           "importlib_metadata", "pkg_resources")) {
            add_entry_point(subject, span);
            return;
        }
}

static void add_distribution(const struct subject *subject, const struct span *module)
{
    struct doctor *doctor = subject->doctor;
    const struct distribution *owner = distribution_of_module(doctor, module);
    if (!owner)
        return;
    const struct distributions *all = distributions_at(doctor, module);
    const char *users = "";
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct requirement *wanted = requirement_on(&all->items[i], owner);
        if (wanted && count++ < MOST_OF_A_KIND)
            users = FORMAT(doctor, "%s%s%s (%s)", users, *users ? ", " : ", which is required by ",
                           all->items[i].title, wanted->text);
    }
    ADD_FACT(subject, FACT_DISTRIBUTION, "%s is from %s%s%s.",
             name_head(doctor->arena, module->name), owner->title, users,
             count > MOST_OF_A_KIND ? FORMAT(doctor, " and %zu more", count - MOST_OF_A_KIND) : "");
}

static void add_later_copies(const struct subject *subject, const struct span *module)
{
    struct doctor *doctor = subject->doctor;
    const struct search_path *path = search_path_at(doctor, module);
    const char *root = module_root(doctor, module);
    size_t index = search_path_index(path, root);
    bool has_rival = false;
    for (size_t i = index + 1; i < path->count; i++) {
        const char *file = module_file_in(doctor, path->entries[i].folder, module->name);
        if (!file || strcmp(canonical_path(doctor, module, file),
                            canonical_path(doctor, module, origin_of(module))) == 0)
            continue;
        const struct distribution *owner = distribution_of(doctor, module, file);
        ADD_FACT(subject, FACT_ELSEWHERE, "Another %s comes later on sys.path: %s%s.", module->name,
                 file, owner ? FORMAT(doctor, ", from %s", owner->title) : "");
        has_rival = true;
    }
    if (index < path->count && (has_rival || !is_project_file(doctor, module, origin_of(module))))
        add_path_source(subject, root);
}

const struct span *earlier_load(struct doctor *doctor, const struct span *module)
{
    const struct span *first = find_module_span(doctor, process_of(module), module->name);
    const struct span *import = import_of(module);
    return first && first != module && module_state_of(first) == MODULE_LOADED &&
                   first->end_ns <= module->start_ns && import_of(first) && import &&
                   !arg_is(import->args, KEY_VIA, via_names[VIA_RELOAD]) && origin_of(first) &&
                   origin_of(first) == origin_of(module) &&
                   span_interpreter(first) == span_interpreter(module)
               ? first
               : NULL;
}

static void add_load(const struct subject *subject, const struct span *module, const char *what)
{
    struct doctor *doctor = subject->doctor;
    struct caller line = own_line_before(doctor, module);
    const char *importer = import_of(module) ? arg_text(import_of(module)->args, KEY_IMPORTER)
                                             : arg_text(module->args, KEY_REGISTERED_BY);
    bool is_direct = !importer || (line.file && line.file == file_of(import_of(module)));
    add_fact(subject, FACT_HISTORY, line.file, line.line,
             FORMAT(doctor, "%s was %s%s%s", module->name, what, is_direct ? "" : ", by ",
                    is_direct ? "" : importer));
}

/* Each time that the name was bound in sys.modules. A single load says something only when the
 * failure came after it. */
static void add_history(const struct subject *subject, const struct span *first, bool even_once)
{
    struct doctor *doctor = subject->doctor;
    const struct process *process = process_of(subject->span);
    size_t count = 0;
    for (size_t i = 0; i < process->span_count && count < MOST_OF_A_KIND; i++) {
        const struct span *span = process->spans[i];
        if (span->name != first->name || span == first)
            continue;
        const char *what =
            span->category == CATEGORY_REGISTERED                   ? "replaced in sys.modules"
            : span->category != CATEGORY_MODULE || !import_of(span) ? NULL
            : arg_is(import_of(span)->args, KEY_VIA, via_names[VIA_RELOAD]) ? "reloaded"
            : earlier_load(doctor, span) ? "removed from sys.modules, and imported again"
                                         : NULL;
        if (!what)
            continue;
        if (!count++)
            add_load(subject, first, "first loaded");
        add_load(subject, span, FORMAT(doctor, "then %s", what));
    }
    if (!count && even_once)
        add_load(subject, first, "loaded");
}

static void add_module(const struct subject *subject, const char *name)
{
    struct doctor *doctor = subject->doctor;
    const struct process *process = process_of(subject->span);
    const struct span *top = find_module_span(doctor, process, name_head(doctor->arena, name));
    const struct span *module = find_module_span(doctor, process, name);
    if (!top)
        return;
    add_distribution(subject, origin_of(module) ? module : top);
    if (origin_of(top) && strchr(origin_of(top), '/') && *origin_of(top) != '<')
        add_later_copies(subject, top);
    add_history(subject, top, !subject->finding->error);
}

static void add_absence(const struct subject *subject, const struct absence *absence)
{
    struct doctor *doctor = subject->doctor;
    const char *stem = FORMAT(doctor, "%s.", absence->tail);
    for (size_t i = 0; absence->kind != ABSENT_ATTRIBUTE && i < absence->searched->count; i++) {
        const struct path_entry *entry = &absence->searched->entries[i];
        const char *file = names_starting(entry->names, stem);
        if (file && TEXT_IS_ONE_OF(name_tail(file), "so", "pyd", "dylib", "dll", "pyx", "pyi", "c"))
            ADD_FACT(subject, FACT_ELSEWHERE, "%s has %s, which this Python does not import.",
                     entry->folder, file);
    }
    if (!*absence->parent) {
        struct other_python other = other_python_with(doctor, absence->span, absence->whole);
        if (other.file)
            ADD_FACT(subject, FACT_ELSEWHERE, "%s is installed for %s: %s.", absence->whole,
                     other.words, other.file);
        return;
    }
    struct home home = home_of_module(doctor, absence->span, absence->whole);
    if (home.module)
        ADD_FACT(subject, FACT_ELSEWHERE, "There is a module %s.", home.module);
    const struct string_list *names = arg_list(absence->span->args, KEY_FROMLIST);
    const char *name = absence->kind != ABSENT_MODULE ? absence->tail
                       : names->count                 ? names->items[0]
                                                      : NULL;
    home =
        name ? home_of_name(doctor, absence->span, name_head(doctor->arena, absence->parent), name)
             : (struct home){0};
    if (home.module)
        ADD_FACT(subject, FACT_ELSEWHERE, "%s has something called %s.", home.module, name);
}

/* The last few before the failure. */
static void add_warnings(const struct subject *subject)
{
    struct doctor *doctor = subject->doctor;
    const struct process *process = process_of(subject->span);
    const struct import_error *error = subject->finding->error;
    size_t end = process->warning_count;
    while (error && end && process->warnings[end - 1].time_ns > error->top->end_ns)
        end--;
    for (size_t i = end > MOST_OF_A_KIND ? end - MOST_OF_A_KIND : 0; i < end; i++) {
        const struct args *args = process->warnings[i].args;
        add_fact(subject, FACT_WARNING, arg_text(args, KEY_FILE), arg_number(args, KEY_LINE),
                 exception_words(doctor, arg_text(args, KEY_ERROR), arg_text(args, KEY_MESSAGE)));
    }
}

static void add_facts(struct doctor *doctor, struct finding *finding)
{
    const struct import_error *error = finding->error;
    const struct subject subject = {doctor, finding, error ? error->root : finding->span};
    add_who_asked(&subject);
    struct absence absence;
    if (error ? absence_in_error(doctor, error, &absence)
              : absence_in_exception(doctor, process_of(subject.span), finding->exception,
                                     &absence)) {
        add_module(&subject, absence.parent);
        add_absence(&subject, &absence);
    }
    const struct span *running = !error          ? NULL
                                 : error->raised ? error->raised
                                                 : error->root->module;
    const char *name = running ? running->name : caller_at(finding->exception, 0).module;
    if (name)
        add_module(&subject, name);
    /* A module's body may have called into another library, which raised. */
    name = caller_at(process_of(subject.span)->uncaught, 0).module;
    if (name && error && error->raised && error->outcome == OUTCOME_FATAL)
        add_module(&subject, name);
    add_warnings(&subject);
}

static int by_topic(const void *left, const void *right)
{
    const struct finding_fact *a = left, *b = right;
    return a->topic != b->topic ? ORDER(a->topic, b->topic) : ORDER(a->order, b->order);
}

void facts_add(struct doctor *doctor)
{
    size_t count = 0;
    for (size_t i = 0; i < doctor->findings->count; i++) {
        struct finding *finding = doctor->findings->items[i];
        if (finding->severity > SEVERITY_WARNING || !(finding->error || finding->exception) ||
            (count++ >= MOST_FINDINGS && !finding->fatal))
            continue;
        add_facts(doctor, finding);
        SORT(finding->facts, finding->fact_count, by_topic);
    }
}
