#include "cli/command.h"

#define ENTRY(name) extern const struct command command_##name;
#include "commands.inc"
#undef ENTRY

#define ENTRY(name) &command_##name,
const struct command *const commands[] = {
#include "commands.inc"
    NULL};
#undef ENTRY

struct arena *const command_arena = &(struct arena){0};

const struct command_option option_json = {.name = "json", .help = "write JSON, for scripts"};
const struct command_option option_output = {
    .name = "output", .letter = 'o', .value = "FILE", .help = "write to FILE"};
const struct command_option option_process = {
    .name = "process", .value = "PID", .help = "look at one process, not at all of them merged"};

const struct command_option option_top = {.name = "top",
                                          .letter = 'n',
                                          .value = "N",
                                          .help = "show up to N rows of each list",
                                          .counts = true};
