#include <string.h>

#include "cli/baseline.h"
#include "cli/input.h"
#include "cli/output_file.h"
#include "cli/rule_names.h"
#include "cli/rules.h"
#include "cli/siblings.h"
#include "render/json/commands.h"
#include "render/text/commands.h"

static const struct command_option option_write_baseline = {
    .name = "write-baseline", .value = "FILE", .help = "list the trace's modules in FILE"};

static int judge(const struct arguments *arguments, const struct run_set *run_set,
                 const struct rules *rules)
{
    struct output out;
    if (!output_open(&out, arguments_value(arguments, &option_output)))
        return STATUS_BAD_INPUT;
    struct check check;
    check_build(&check, run_set, rules);
    if (arguments_flag(arguments, &option_json))
        json_check(&(struct json){.stream = out.stream}, NULL, &check);
    else if (check.count)
        print_check(&out, &check, arguments_count(arguments, &option_top));
    int status = check.failures ? STATUS_CHECK_FAILED : STATUS_OK;
    check_free(&check);
    return output_close(&out, status);
}

static bool write_baseline(const struct run_set *run_set, const struct rules *rules,
                           const char *path)
{
    if (!run_set->gap || rules->allow_incomplete)
        return baseline_write(run_set, path);
    return fail_false(
        "%s: %s, so a baseline could lack modules; --allow-incomplete writes it all the same",
        run_set->path, run_set->gap);
}

static bool read_baseline(const struct rules *rules, const char *path)
{
    if (!baseline_read(rules->baseline, path))
        return false;
    return !rules->baseline->gap || rules->allow_incomplete ||
           fail_false("%s: %s, so it is no baseline; --allow-incomplete takes it all the same",
                      path, rules->baseline->gap);
}

/* The baseline is written before it is read, so that one command can update it and check. */
static int run_check(const struct arguments *arguments)
{
    const char *target = arguments_value(arguments, &option_write_baseline);
    struct rule_set rule_set;
    if (!rule_set_read(&rule_set, arguments))
        return STATUS_BAD_INPUT;
    if (rule_set_is_empty(&rule_set) && !target)
        return usage_error(arguments->command, "there is nothing to check: give a rule, such as "
                                               "--forbid, --baseline, --max-modules or --max-ms");
    struct run_set run_set;
    struct baseline baseline = {0};
    struct rules rules = rule_set.rules;
    rules.baseline = rule_set.baseline_path ? &baseline : NULL;
    int status = STATUS_BAD_INPUT;
    bool opened = run_set_open(&run_set, arguments->operands[0]);
    const char *child = opened && !run_set.gap ? siblings_find_child(&run_set) : NULL;
    if (child)
        run_set_add_doubt(
            &run_set,
            arena_printf(command_arena,
                         "a child's trace is in %s, and only a directory is read as one run",
                         child));
    if (opened && rule_names_resolve(&rules, &run_set) &&
        (!target || write_baseline(&run_set, &rules, target)) &&
        (!rules.baseline || read_baseline(&rules, rule_set.baseline_path)))
        status = judge(arguments, &run_set, &rules);
    strings_free(&baseline.names);
    run_set_free(&run_set);
    return status;
}

const struct command command_check = {
    .name = "check",
    .summary = "fail a CI job when imports break a rule",
    .operands = "TRACE",
    .least_operands = 1,
    .description = "Exits with 1 if the trace breaks a rule, and shows the imports responsible.\n"
                   "Prefer rules on modules, which are the same from run to run. Times are not:\n"
                   "record with 'run --repeat' for --max-ms. A MODULE may hold * and ?.\n",
    .examples = "importtrace check trace/ --forbid pandas --forbid 'scipy.*'\n"
                "importtrace check trace/ --write-baseline imports.baseline\n"
                "importtrace check trace/ --baseline imports.baseline --max-ms 250\n"
                "importtrace check trace/ --rules imports.rules\n",
    .options =
        OPTIONS(&option_forbid, &option_baseline, &option_allow, &option_max_modules,
                &option_max_ms, &option_forbid_late, &option_max_late_ms, &option_allow_incomplete,
                &option_rules, &option_write_baseline, &option_top, &option_json, &option_output),
    .run = run_check,
};
