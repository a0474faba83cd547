#include <locale.h>
#include <malloc.h>
#include <string.h>

#include "base/near_names.h"
#include "base/output.h"
#include "cli/arguments.h"
#include "cli/help.h"

static const struct command *find_command(const char *name)
{
    struct near_names near = {.wanted = name};
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
        near_names_offer(&near, commands[i]->name);
    }
    if (near.count)
        fail("unknown command '%s'; did you mean '%s'?", name, near.names[0]);
    else
        fail("unknown %s '%s'; try 'importtrace --help'", name[0] == '-' ? "option" : "command",
             name);
    return NULL;
}

int main(int argc, char **argv)
{
    /* Traces are UTF-8 whatever the user's locale is. */
    setlocale(LC_CTYPE, "C.UTF-8");
#ifdef M_MMAP_THRESHOLD
    /* Left to itself, glibc comes to keep large arrays in the heap, where growing one copies it
     * and freeing one gives nothing back. */
    mallopt(M_MMAP_THRESHOLD, 1024 * 1024);
#endif
    if (argc < 2) {
        help_print_overview(stderr);
        return STATUS_BAD_INPUT;
    }
    bool help = is_help_option(argv[1]) || strcmp(argv[1], "help") == 0;
    bool version = strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0;
    if (version || (help && argc == 2)) {
        struct output out = output_to(stdout);
        if (version)
            print_line(&out, STYLE_PLAIN, "importtrace " IMPORTTRACE_VERSION);
        else
            help_print_overview(out.stream);
        return output_close(&out, STATUS_OK);
    }
    const struct command *command = find_command(argv[help ? 2 : 1]);
    if (!command)
        return STATUS_BAD_INPUT;
    return help ? help_command(command) : command_main(command, argc - 1, argv + 1);
}
