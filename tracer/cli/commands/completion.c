#include <string.h>

#include "cli/arguments.h"
#include "cli/completion/completion.h"

static int run_completion(const struct arguments *arguments)
{
    static const struct {
        const char *name;
        void (*write)(struct output *out);
    } shells[] = {{"bash", complete_in_bash}, {"zsh", complete_in_zsh}, {"fish", complete_in_fish}};
    for (size_t i = 0; i < COUNT_OF(shells); i++) {
        if (strcmp(shells[i].name, basename(arguments->operands[0])) != 0)
            continue;
        struct output out = output_to(stdout);
        shells[i].write(&out);
        return output_close(&out, STATUS_OK);
    }
    return usage_error(arguments->command, "there is no completion for '%s'",
                       arguments->operands[0]);
}

const struct command command_completion = {
    .name = "completion",
    .summary = "print a completion script for the shell",
    .operands = "bash|zsh|fish",
    .least_operands = 1,
    .description = "Prints a script that completes commands, options and their values.\n",
    .examples = "source <(importtrace completion bash)   # in ~/.bashrc\n"
                "source <(importtrace completion zsh)    # in ~/.zshrc, after compinit\n"
                "importtrace completion fish > ~/.config/fish/completions/importtrace.fish\n",
    .run = run_completion,
};
