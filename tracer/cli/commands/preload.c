#include "render/text/preload.h"

#include "cli/request.h"

static int answer(struct request *request)
{
    if (!request_open_output_for_project(request))
        return STATUS_BAD_INPUT;
    struct preload preload = preload_build(request->input.analysis);
    print_preload(&request->out, request->input.analysis, &preload);
    preload_free(&preload);
    return STATUS_OK;
}

static int run_preload(const struct arguments *arguments)
{
    return request_run(arguments, answer);
}

const struct command command_preload = {
    .name = "preload",
    .summary = "print a module that loads the late imports ahead of time",
    .operands = "TRACE",
    .least_operands = 1,
    .description =
        "Prints a Python module for a server's master to import before it forks. It loads\n"
        "what came after importtrace.mark(\"ready\") or in a forked worker, except for\n"
        "modules that start threads or open sockets, which a fork would break.\n",
    .examples = "importtrace preload trace/ -o preload.py\n",
    .options = OPTIONS(&option_process, &option_output),
    .run = run_preload,
};
