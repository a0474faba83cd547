#include "analysis/callers.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/owner.h"

enum {
    ITEMS_PER_CALLER = 4
};

struct caller caller_at(const struct args *args, size_t index)
{
    const struct string_list *list = arg_list(args, KEY_CALLERS);
    if (index >= list->count / ITEMS_PER_CALLER)
        return (struct caller){0};
    const char *const *item = &list->items[index * ITEMS_PER_CALLER];
    char *rest;
    int64_t line = strtoll(item[3], &rest, 10);
    return (struct caller){item[0], item[1], item[2], line, strcmp(rest, " try") == 0};
}

bool caller_computes_attribute(struct caller caller)
{
    return caller.file &&
           TEXT_IS_ONE_OF(caller.function, "__getattr__", "__getattribute__", "__get__");
}

size_t caller_of_user(const struct process *process, const struct args *args, size_t first)
{
    for (struct caller caller; (caller = caller_at(args, first)).file; first++)
        if (owner_of(process, caller.module, caller.file) == OWNER_USER)
            break;
    return first;
}

struct asker asker_of(const struct span *span)
{
    struct caller site = caller_at(span->args, 0);
    /* If the user's own statement made the import, no other caller need be named. The exception is
     * a function such as __getattr__, which acts for its caller. */
    bool passes_on = caller_computes_attribute(site);
    size_t index = caller_of_user(span->track->process, span->args, passes_on);
    if (!index && span->category == CATEGORY_MODULE)
        return (struct asker){site, {0}};
    if (!caller_at(span->args, index).file)
        for (index = 1; caller_at(span->args, index).file &&
                        caller_at(span->args, index).module == site.module;)
            index++;
    struct asker asker = {caller_at(span->args, index), caller_at(span->args, index - 1)};
    /* The `-c` code that calls spawn_main in a worker looks like the user's, but multiprocessing
     * wrote it. */
    bool is_known =
        asker.caller.file && asker.callee.file && strcmp(asker.callee.function, "spawn_main") != 0;
    return is_known ? asker : (struct asker){0};
}
