#include "trace/schema.h"

#include <string.h>

#define AS_NAME(id, name) name,
#define AS_KEY_NAME(id, name, ...) name,
#define AS_DEFINITION(id, text) const char id[] = text;

const char *const category_names[] = {TRACE_CATEGORIES(AS_NAME)};
const char *const metadata_names[] = {TRACE_METADATA(AS_NAME)};
const char *const key_names[] = {TRACE_KEYS(AS_KEY_NAME)};
const char *const via_names[] = {NULL, TRACE_VIAS(AS_NAME)};

TRACE_VALUES(AS_DEFINITION)

unsigned schema_find(const char *const *names, unsigned count, const char *name, unsigned length)
{
    for (unsigned i = 0; i < count; i++)
        if (names[i][0] == name[0] && strncmp(names[i], name, length) == 0 && !names[i][length])
            return i;
    return count;
}

const char *kind_of_loader(const char *type_name)
{
    static const struct {
        const char *loader, *kind;
    } kinds[] = {
        {"SourceFileLoader", KIND_SOURCE},       {"SourcelessFileLoader", KIND_BYTECODE},
        {"ExtensionFileLoader", KIND_EXTENSION}, {"BuiltinImporter", KIND_BUILTIN},
        {"FrozenImporter", KIND_FROZEN},         {"NamespaceLoader", KIND_NAMESPACE},
        {"_NamespaceLoader", KIND_NAMESPACE},    {"zipimporter", KIND_ZIP},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(type_name, kinds[i].loader) == 0)
            return kinds[i].kind;
    return KIND_CUSTOM;
}
