/* A placeholder's fields are private and have changed between patch releases, so declarations are
 * remembered here and matched to reifications by address and name. */
#include "hook/intercept/lazy.h"

#include "hook/intercept/hooks.h"
#include "hook/metadata.h"
#include "hook/peek.h"
#include "hook/spans/module_span.h"

enum {
    BUCKETS = 1024,
    /* They are never freed. Past this many, a reification is recorded as a plain __import__. */
    MOST_DECLARATIONS = 1 << 16
};

struct declaration {
    struct declaration *next;
    struct site site;
    struct text name;
    uint64_t names; /* a bit for each name in the fromlist, by its hash */
    const void *globals, *placeholder;
    bool reified;
};

/* By the top-level package: `lazy import a.b` is reified as `a` first. Under the trace's lock. */
static struct declaration *buckets[BUCKETS];
static unsigned declarations;
static _Thread_local const void *reifying;

void lazy_set_reifying(const void *placeholder)
{
    reifying = placeholder;
}

static Py_UCS4 character_at(struct text text, unsigned index)
{
    return PyUnicode_READ((int)text.layout, text.data, index);
}

static struct declaration **bucket_of(struct text name)
{
    unsigned digest = 0;
    for (unsigned i = 0; i < name.length && character_at(name, i) != '.'; i++)
        digest = digest * 31 + character_at(name, i);
    return &buckets[digest % BUCKETS];
}

static bool is_module_or_parent(struct text name, struct text of)
{
    if (name.length > of.length ||
        (name.length < of.length && character_at(of, name.length) != '.'))
        return false;
    for (unsigned i = 0; i < name.length; i++)
        if (character_at(name, i) != character_at(of, i))
            return false;
    return true;
}

static uint64_t bits_of(PyObject *fromlist)
{
    uint64_t bits = 0;
    for (Py_ssize_t i = 0; i < peek_length(fromlist); i++) {
        OWNED name = peek_item(fromlist, i);
        if (is_string(name))
            bits |= (uint64_t)1 << (peek_hash(name) % 64);
    }
    return bits;
}

/* 0 for no match. A placeholder is nearly always used in the module that declared it. */
static int fit(const struct declaration *declaration, struct text name, uint64_t names,
               const void *globals)
{
    bool exact = name.length == declaration->name.length;
    if (!is_module_or_parent(name, declaration->name) || (declaration->names & names) != names ||
        (declaration->names && !names))
        return 0;
    /* An address may have been used before, but the newest declaration is tried first. */
    if (declaration->placeholder == reifying)
        return INT_MAX;
    return 1 + exact + 2 * !declaration->reified + 4 * (declaration->globals == globals);
}

const struct site *lazy_find(PyObject *name, PyObject *fromlist, PyObject *globals)
{
    if (!declarations || !is_string(name) || !recorder_acquire())
        return NULL;
    struct text text = peek_text(name);
    uint64_t names = bits_of(fromlist);
    struct declaration *best = NULL;
    int best_fit = 0;
    for (struct declaration *each = *bucket_of(text); each; each = each->next) {
        int each_fit = fit(each, text, names, globals);
        if (each_fit > best_fit) {
            best = each;
            best_fit = each_fit;
        }
    }
    if (best && text.length == best->name.length)
        best->reified = true;
    recorder_release();
    return best ? &best->site : NULL;
}

static void remember(struct declaration declaration)
{
    struct text *texts[] = {&declaration.name, &declaration.site.importer, &declaration.site.file};
    struct declaration *kept = declarations < MOST_DECLARATIONS
                                   ? copy_texts(sizeof *kept, texts, Py_ARRAY_LENGTH(texts))
                                   : NULL;
    if (!kept)
        return;
    *kept = declaration;
    kept->next = *bucket_of(kept->name);
    *bucket_of(kept->name) = kept;
    declarations++;
}

static PyObject *name_with_dots(const struct request *request)
{
    OWNED dots = PyUnicode_New(Py_MIN(request->level, TEXT_MOST_CHARACTERS + 1), '.');
    if (dots)
        memset(PyUnicode_DATA(dots), '.', (size_t)PyUnicode_GET_LENGTH(dots));
    PyObject *name =
        dots && is_string(request->name) ? PyUnicode_Concat(dots, request->name) : NULL;
    PyErr_Clear();
    return name;
}

static void record_declaration(const struct request *request, PyObject *fromlist,
                               const void *placeholder)
{
    struct track_clock *track;
    struct span *around = span_current();
    struct writer *writer = span_acquire_inside(around, &track);
    if (!writer)
        return;
    OWNED absolute = resolve(request);
    OWNED written = name_with_dots(request);
    struct site site = site_of_frame(frame_current(), module_line_cursor(around));
    struct text name = absolute ? peek_text(absolute) : TEXT("");
    OWNED loaded = dict_item(PySys_GetObject("modules"), absolute);

    writer_event(writer, 'i', CATEGORY_LAZY, name, track, writer_now_ns(), 0);
    writer_text(writer, KEY_WRITTEN, peek_text(written));
    writer_integer(writer, KEY_LEVEL, request->level);
    write_strings(writer, KEY_FROMLIST, fromlist);
    site_write(writer, &site);
    writer_flag(writer, KEY_ALREADY_LOADED, loaded != NULL);
    write_interpreter(writer);
    writer_done(writer);
    if (!around)
        writer_flush(writer);

    if (absolute)
        remember((struct declaration){.site = site,
                                      .name = name,
                                      .names = bits_of(fromlist),
                                      .globals = request->context,
                                      .placeholder = placeholder});
    site_release(&site);
    recorder_release();
}

/* A statement takes its builtins from the frame, but the function insists on `__builtins__`. */
static PyObject *call_as_statement_would(const struct call *call)
{
    struct frame *frame = frame_current();
    PyObject *globals = frame && frame_runs_import_statement(frame) ? frame_globals(frame) : NULL;
    OWNED builtins = dict_item(globals, NAME("__builtins__"));
    if (!globals || builtins)
        return call_through(call);
    if (PyDict_SetItemString(globals, "__builtins__", PyEval_GetBuiltins()) < 0)
        return NULL;
    PyObject *result = call_through(call);
    SET_EXCEPTION_ASIDE(pending);
    PyDict_DelItemString(globals, "__builtins__");
    return result;
}

static PyObject *on_lazy_import(const struct call *call)
{
    PyObject *result = call_as_statement_would(call);
    /* The program's filter may have made it an eager import, which gives the module itself. */
    if (result && strcmp(Py_TYPE(result)->tp_name, "lazy_import") == 0) {
        struct request request = request_of_call(call);
        record_declaration(&request, call_argument(call, 3, TEXT("fromlist")), result);
    }
    return result;
}

HOOK(lazy_import, on_lazy_import, "builtins", "__lazy_import__");
