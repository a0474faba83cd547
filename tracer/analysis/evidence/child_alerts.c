#include "analysis/evidence/child_alerts.h"

#include <inttypes.h>

#include "analysis/describe.h"

/* With a space before it, or empty. */
static const char *option_of(const struct args *start)
{
    return arg_is(start, KEY_REASON, REASON_NO_SITE)        ? " -S"
           : arg_is(start, KEY_REASON, REASON_ISOLATED)     ? " -I"
           : arg_is(start, KEY_REASON, REASON_NO_VARIABLES) ? " -E"
                                                            : "";
}

static const char *advice_for(struct arena *arena, const struct args *start)
{
    const char *reason = arg_text(start, KEY_REASON);
    if (!reason)
        return "If this is one file of several, record into a directory and give that. If that "
               "Python lacks importtrace, 'importtrace run --other-pythons' lends it a recorder, "
               "through PYTHONPATH.";
    if (arg_is(start, KEY_REASON, REASON_NO_SITE))
        return "It has -S, which skips the recorder. Leave that out, or use 'importtrace run "
               "--ebpf'.";
    if (arg_is(start, KEY_REASON, REASON_ELSEWHERE))
        return "Its own IMPORTTRACE or -X importtrace sends its trace elsewhere. Give it this "
               "run's directory, as an absolute path.";
    if (arg_is(start, KEY_REASON, REASON_SWITCHED_OFF))
        return "It was started with tracing switched off. Leave IMPORTTRACE as it is.";
    if (arg_is(start, KEY_REASON, REASON_NO_SWITCH))
        return "Its environment has no IMPORTTRACE. Record with 'importtrace run', and pass "
               "IMPORTTRACE on to it (pass_env, in tox).";
    return arena_printf(arena,
                        "It has%s, which ignores IMPORTTRACE. Leave that out (in tox: "
                        "install_command and list_dependencies_command), or install importtrace "
                        "there and add -X importtrace=DIRECTORY/, or use 'importtrace run --ebpf'.",
                        option_of(start));
}

struct alert alert_about_untraced(struct arena *arena, const struct process_ending *ending,
                                  const struct args *start)
{
    const char *python = words_path(ending->process, arg_text(start, KEY_EXECUTABLE));
    const char *script = arg_text(start, KEY_MAIN), *module = arg_text(start, KEY_MODULE);
    const char *job = module   ? arena_printf(arena, " -m %s", module)
                      : script ? arena_printf(arena, " %s", words_path(ending->process, script))
                               : "";
    const char *doubt =
        arg_flag(start, KEY_GUARDED)
            ? arena_printf(arena, "It is among the commands of %s, which may not have reached it. ",
                           words_path(ending->process, arg_text_or(start, KEY_TARGET, "a shell")))
            : "";
    return (struct alert){ALERT_GAP, .incomplete = true,
                          .clause = arena_printf(arena, "a Python child left no trace here: %s%s%s",
                                                 python, option_of(start), job),
                          .detail = arena_printf(arena, "%s%s", doubt, advice_for(arena, start))};
}

struct alert alert_about_running(struct arena *arena, const struct process_ending *ending)
{
    int64_t pid = ending->children.running_pid;
    if (!pid)
        return (struct alert){0};
    return (struct alert){
        ALERT_GAP, .incomplete = true, .clause = "a child process is still running",
        .detail = arena_printf(arena,
                               "Process %" PRId64 " may import more. Wait until it has ended, or "
                               "give 'check' --allow-incomplete to judge what it has done so far.",
                               pid)};
}
