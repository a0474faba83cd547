#include "cli/labels.h"

#include <string.h>

#include "trace/write/labels.h"

const struct command_option option_label = {
    .name = "label", .value = "KEY=VALUE", .help = "such as service=shop; repeatable"};

bool labels_export(const struct arguments *arguments)
{
    const char *label;
    for (size_t i = 0; (label = arguments_nth(arguments, &option_label, i)); i++) {
        const char *earlier = getenv(LABELS_VARIABLE);
        const char *all = earlier ? arena_printf(command_arena, "%s,%s", earlier, label) : label;
        if (!*label || !labels_are_valid(all)) {
            usage_error(arguments->command,
                        "labels are " LABELS_RULE ", in up to %d bytes; not '%s'",
                        LABELS_MOST_BYTES, all);
            return false;
        }
        setenv(LABELS_VARIABLE, all, 1);
    }
    return true;
}
