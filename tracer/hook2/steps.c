#include "hook2/steps.h"

#include "hook2/import_lock.h"
#include "hook2/module_span.h"
#include "hook2/resolve.h"

/* What is to be looked up next. */
enum phase {
    PHASE_PARENT,
    PHASE_RELATIVE,
    PHASE_ABSOLUTE_OR_TAIL, /* it depends on how the search of the relative attempt ends */
    PHASE_ABSOLUTE,
    PHASE_MARK,
    PHASE_TAIL /* any part of the name, and after the last any name of the fromlist */
};

struct steps {
    enum phase phase;
    bool is_implicit, has_lock;
    bool is_under_base; /* the modules' names start with the base */
    size_t done;        /* how much of the name has been looked up */
    const char *relative;
    struct span *module; /* the one that is open */
};

#define STEPS(scope) SPAN_DETAIL(struct steps, scope)
#define WRITTEN(scope) ((scope)->held[0])
#define BASE(scope) ((scope)->held[1])

static const struct span_kind steps_scope = {.is_scope = true};

struct span *steps_open(struct span *import, const struct request *request, struct frame *frame)
{
    struct span *scope = span_open_untimed(import, &steps_scope, frame);
    WRITTEN(scope) = string_as_bytes(request->name);
    BASE(scope) = request_base(request);
    *STEPS(scope) = (struct steps){.phase = BASE(scope) ? PHASE_PARENT : PHASE_TAIL,
                                   .is_implicit = request->level < 0,
                                   .is_under_base = BASE(scope) != NULL};
    import_lock_begin_wait(scope);
    return scope;
}

const char *steps_close(struct span *scope, PyObject *result)
{
    struct steps steps = *STEPS(scope);
    struct span *module = STEPS(scope)->module;
    if (module && module_close(module, !result) && steps.phase == PHASE_ABSOLUTE_OR_TAIL)
        steps.relative = RELATIVE_FOUND;
    if (steps.has_lock)
        import_lock_released();
    span_close(scope);
    return steps.relative;
}

/* What follows the base, if that is wanted, and the first `length` bytes of the name. NULL if the
 * key does not start with those. */
static const char *after(const struct span *scope, PyObject *key, bool under_base, size_t length)
{
    const char *rest = PyString_AS_STRING(key);
    if (under_base) {
        size_t base_length = (size_t)PyString_GET_SIZE(BASE(scope));
        if (strncmp(rest, PyString_AS_STRING(BASE(scope)), base_length) != 0)
            return NULL;
        rest += base_length;
        if (length && *rest++ != '.')
            return NULL;
    }
    return strncmp(rest, PyString_AS_STRING(WRITTEN(scope)), length) == 0 ? rest + length : NULL;
}

static bool is_named(const struct span *scope, PyObject *key, bool under_base, size_t length)
{
    const char *rest = after(scope, key, under_base, length);
    return rest && !*rest;
}

static void close_module(struct span *scope)
{
    struct span *module = STEPS(scope)->module;
    STEPS(scope)->module = NULL;
    if (module)
        module_close(module, false);
}

static void take_step(struct span *scope, PyObject *key, PyObject *value, const char *step)
{
    close_module(scope);
    if (!value)
        STEPS(scope)->module =
            module_open_for_step(scope, key, step, STEPS(scope)->phase == PHASE_ABSOLUTE_OR_TAIL);
}

static void follow_tail(struct span *scope, PyObject *key, PyObject *value)
{
    struct steps *steps = STEPS(scope);
    const char *name = PyString_AS_STRING(WRITTEN(scope));
    bool is_fromlist = !name[steps->done];
    size_t start = steps->done + (steps->done && !is_fromlist);
    size_t end = start + strcspn(name + start, ".");
    const char *rest = after(scope, key, steps->is_under_base, end);
    if (!rest || *rest != (is_fromlist ? '.' : '\0'))
        return;
    if (steps->phase == PHASE_ABSOLUTE_OR_TAIL)
        steps->relative = RELATIVE_FOUND;
    steps->phase = PHASE_TAIL;
    steps->done = end;
    take_step(scope, key, value,
              is_fromlist                                              ? STEP_FROMLIST
              : start || (steps->is_under_base && !steps->is_implicit) ? STEP_TAIL
                                                                       : STEP_HEAD);
}

static void follow(struct span *scope, PyObject *key, PyObject *value)
{
    struct steps *steps = STEPS(scope);
    size_t head = strcspn(PyString_AS_STRING(WRITTEN(scope)), ".");
    switch (steps->phase) {
    case PHASE_PARENT:
        /* If the parent is gone, Python warns and goes on as for an absolute import. */
        steps->is_under_base = value != NULL;
        steps->phase = steps->is_implicit && value && head ? PHASE_RELATIVE : PHASE_TAIL;
        return;
    case PHASE_RELATIVE:
        if (!is_named(scope, key, true, head))
            return;
        steps->done = head;
        steps->relative = !value             ? RELATIVE_MISSED
                          : value == Py_None ? RELATIVE_SKIPPED
                                             : RELATIVE_FOUND;
        steps->phase = !value             ? PHASE_ABSOLUTE_OR_TAIL
                       : value == Py_None ? PHASE_ABSOLUTE
                                          : PHASE_TAIL;
        take_step(scope, key, value, STEP_HEAD);
        return;
    case PHASE_ABSOLUTE_OR_TAIL:
    case PHASE_ABSOLUTE:
        if (is_named(scope, key, false, head) && !module_is_present(STEPS(scope)->module)) {
            steps->is_under_base = false;
            steps->phase = PHASE_MARK;
            take_step(scope, key, value, STEP_HEAD);
        } else if (steps->phase == PHASE_ABSOLUTE_OR_TAIL) {
            follow_tail(scope, key, value);
        }
        return;
    case PHASE_MARK:
        if (!is_named(scope, key, true, head))
            return;
        close_module(scope);
        if (steps->relative == RELATIVE_MISSED)
            steps->relative = RELATIVE_MARKED;
        steps->phase = PHASE_TAIL;
        return;
    case PHASE_TAIL:
        follow_tail(scope, key, value);
    }
}

void steps_on_lookup(struct span *top, PyObject *key, PyObject *value)
{
    if (top->kind->category == CATEGORY_LOCK) {
        struct span *wait = top;
        top = top->parent;
        span_close(wait);
    }
    struct span *scope = top;
    if (top->kind != &steps_scope) {
        if (!module_around(top) || module_on_lookup(top, key))
            return;
        scope = top->module->parent;
    }
    if (!span_is(scope, &steps_scope) || scope->anchor != top->anchor || !WRITTEN(scope))
        return;
    if (!STEPS(scope)->has_lock)
        import_lock_acquired();
    STEPS(scope)->has_lock = true;
    follow(scope, key, value);
}
