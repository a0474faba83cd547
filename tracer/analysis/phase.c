#include "analysis/phase.h"

#include <string.h>
#include <sys/param.h>

const char *const phase_names[PHASE_COUNT] = {
    [PHASE_SEARCH] = "search",   [PHASE_READ] = "read",           [PHASE_UNMARSHAL] = "unmarshal",
    [PHASE_COMPILE] = "compile", [PHASE_EXTENSION] = "extension", [PHASE_BODY] = "body",
    [PHASE_CACHED] = "cached",   [PHASE_MACHINERY] = "machinery", [PHASE_STARTUP] = "startup",
    [PHASE_GC] = "gc",           [PHASE_LOCK] = "lock",           [PHASE_UNSPLIT] = "unsplit",
};

const char *const phase_labels[PHASE_COUNT] = {
    [PHASE_SEARCH] = "searching",
    [PHASE_READ] = "reading files",
    [PHASE_UNMARSHAL] = "unmarshalling",
    [PHASE_COMPILE] = "compiling",
    [PHASE_EXTENSION] = "loading extensions",
    [PHASE_BODY] = "running modules",
    [PHASE_CACHED] = "cached imports",
    [PHASE_MACHINERY] = "importlib itself",
    [PHASE_STARTUP] = ".pth files",
    [PHASE_GC] = "garbage collection",
    [PHASE_LOCK] = "waiting for locks",
    [PHASE_UNSPLIT] = "not split into steps",
};

static enum phase loader_phase(const struct span *span)
{
    static const struct {
        const char *step;
        enum phase phase;
    } steps[] = {{"body", PHASE_BODY},           {"read", PHASE_READ},
                 {"unmarshal", PHASE_UNMARSHAL}, {"compile", PHASE_COMPILE},
                 {"write", PHASE_COMPILE},       {"extension", PHASE_EXTENSION}};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (*span->name == *steps[i].step && strcmp(span->name, steps[i].step) == 0)
            return steps[i].phase;
    /* A loader call with no steps inside is where a built-in or custom module does its work. */
    for (const struct span *child = span->first_child; child; child = child->next_sibling)
        if (child->category == CATEGORY_LOADER)
            return PHASE_MACHINERY;
    const struct args *module = span->module ? span->module->args : NULL;
    if (arg_is(module, KEY_KIND, KIND_EXTENSION))
        return PHASE_EXTENSION;
    bool creating = strcmp(span->name, "create_module") == 0;
    return creating && !arg_is(module, KEY_KIND, KIND_BUILTIN) ? PHASE_MACHINERY : PHASE_BODY;
}

bool process_has_steps(const struct process *process)
{
    return !process_is_log(process) && !arg_is(process->header, KEY_DETAIL, DETAIL_MODULES);
}

enum phase phase_of(const struct span *span)
{
    while (span->category == CATEGORY_SYSCALL && span->parent)
        span = span->parent;
    switch (span->category) {
    case CATEGORY_FINDER:
        return PHASE_SEARCH;
    case CATEGORY_LOADER:
        return loader_phase(span);
    case CATEGORY_IMPORT:
        return arg_is(span->args, KEY_RESULT, RESULT_HIT) ? PHASE_CACHED : PHASE_MACHINERY;
    case CATEGORY_MODULE:
        return process_has_steps(span->track->process) ? PHASE_MACHINERY : PHASE_UNSPLIT;
    case CATEGORY_STARTUP:
        return PHASE_STARTUP;
    case CATEGORY_GC:
        return PHASE_GC;
    case CATEGORY_LOCK:
        return PHASE_LOCK;
    default:
        return PHASE_MACHINERY;
    }
}

int64_t span_compile_ns(const struct span *span)
{
    int64_t time_us =
        span->category == CATEGORY_MODULE ? arg_number(span->args, KEY_COMPILE_US) : 0;
    if (time_us <= 0)
        return 0;
    /* It was timed on the clock, so it holds its share of the module's waits for a core. */
    int64_t time_ns = span_exclusive(span), elapsed_ns = span_own_elapsed(span);
    if (time_us > elapsed_ns / 1000 || !time_ns)
        return time_ns;
    return MIN(time_ns,
               (int64_t)((double)(1000 * time_us) * ((double)time_ns / (double)elapsed_ns)));
}

bool phase_is_self_time(enum phase phase)
{
    return phase != PHASE_GC && phase != PHASE_LOCK;
}

struct phases module_phases(const struct span *module)
{
    struct phases phases = {0};
    phases.ns[PHASE_COMPILE] = span_compile_ns(module);
    phases.ns[phase_of(module)] = -phases.ns[PHASE_COMPILE];
    for (const struct span *span = module; span;) {
        bool own = span == module || span->category != CATEGORY_MODULE;
        if (own)
            phases.ns[phase_of(span)] += span_exclusive(span);
        span = span_next_within(module, span, own);
    }
    return phases;
}

int64_t module_self_ns(const struct span *module)
{
    struct phases phases = module_phases(module);
    int64_t self_ns = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        self_ns += phase_is_self_time(phase) ? phases.ns[phase] : 0;
    return self_ns;
}
