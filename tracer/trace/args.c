#include "trace/args.h"

#include <math.h>
#include <string.h>

const struct arg *arg_find(const struct args *args, enum key key)
{
    for (size_t i = 0; args && i < args->count; i++)
        if (args->items[i].key == key)
            return &args->items[i];
    return NULL;
}

const char *arg_text_or(const struct args *args, enum key key, const char *otherwise)
{
    const struct arg *arg = arg_find(args, key);
    return arg && arg->type == ARG_TEXT ? arg->text : otherwise;
}

const char *arg_text(const struct args *args, enum key key)
{
    return arg_text_or(args, key, NULL);
}

bool arg_is(const struct args *args, enum key key, const char *text)
{
    const char *value = arg_text(args, key);
    return value && *value == *text && strcmp(value, text) == 0;
}

bool arg_flag(const struct args *args, enum key key)
{
    const struct arg *arg = arg_find(args, key);
    return arg && arg->type == ARG_FLAG && arg->flag;
}

const struct string_list *arg_list(const struct args *args, enum key key)
{
    static const struct string_list empty;
    const struct arg *arg = arg_find(args, key);
    return arg && arg->type == ARG_LIST ? arg->list : &empty;
}

int64_t arg_number(const struct args *args, enum key key)
{
    const struct arg *arg = arg_find(args, key);
    double number = arg && arg->type == ARG_NUMBER ? arg->number : 0;
    number = number > 0x1p37 ? 0x1p37 : number >= -0x1p37 ? number : -0x1p37;
    return (int64_t)(number + copysign(0.5, number));
}

bool string_list_has(const struct string_list *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}
