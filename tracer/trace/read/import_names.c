#include "trace/read/import_names.h"

#include <string.h>
#include <sys/param.h>

#include "base/paths.h"
#include "base/text.h"
#include "trace/rows.h"

/* A name that is put together here has the same limit as one that was written whole. */
static const char *cut_to_limit(struct builder *builder, struct arena *scratch, const char *text)
{
    int bytes = 0;
    for (int characters = 0; text[bytes]; bytes++)
        if ((text[bytes] & 0xC0) != 0x80 && characters++ == TEXT_MOST_CHARACTERS)
            return builder_intern(builder, arena_printf(scratch, "%.*s…", bytes, text));
    return builder_intern(builder, text);
}

static const char *with_dots(struct builder *builder, struct arena *scratch,
                             const struct logged_import *import)
{
    size_t dots = (size_t)MIN(MAX(import->level, 0), TEXT_MOST_CHARACTERS + 1);
    size_t size = strlen(import->name) + 1;
    char *text = memset(arena_bytes(scratch, dots + size), '.', dots);
    memcpy(text + dots, import->name, size);
    return cut_to_limit(builder, scratch, text);
}

/* Each level after the first takes one part off the package. NULL if there are too few. */
static const char *base_of(struct builder *builder, const struct logged_import *import)
{
    const char *package = import->package;
    const char *end = package && *package ? package + strlen(package) : NULL;
    for (int64_t level = 1; end && level < import->level; level++)
        end = memrchr(package, '.', (size_t)(end - package));
    return end ? strings_intern(&builder->trace->strings, package, (size_t)(end - package)) : NULL;
}

/* Without a `source`, the recorder could not see the package, which says nothing of the import. */
static const char *reason_of(const struct logged_import *import)
{
    if (import->package_is_bad)
        return REASON_BAD_PACKAGE;
    if (!import->source)
        return NULL;
    return import->package && *import->package ? REASON_BEYOND_TOP_LEVEL : REASON_NO_PARENT;
}

static void set_text(struct builder *builder, enum key key, const char *text)
{
    if (text)
        builder_set(builder, (struct arg){key, ARG_TEXT, .text = text});
}

static void set_level(struct builder *builder, int64_t level)
{
    builder_set(builder, (struct arg){KEY_LEVEL, ARG_NUMBER, .number = (double)level});
}

/* Level -1 means the module in the package or the absolute one, as the import goes on to show. */
static void set_meaning(struct builder *builder, struct span *import, bool is_relative)
{
    struct span *resolve = import->first_child;
    const char *written = arg_text(import->args, KEY_WRITTEN);
    const char *base = arg_text(resolve->args, KEY_BASE);
    if (!written || !base || !arg_text(resolve->args, KEY_RESULT))
        return;
    struct arena scratch = {0};
    import->name = is_relative ? cut_to_limit(builder, &scratch,
                                              arena_printf(&scratch, "%s.%s", base, written))
                               : written;
    arena_free(&scratch);
    arg_replace_text((struct args *)resolve->args, KEY_RESULT, import->name);
}

static bool has_two_meanings(const struct span *import)
{
    return import && import->category == CATEGORY_IMPORT && import->first_child &&
           import->first_child->category == CATEGORY_RESOLVE &&
           arg_number(import->first_child->args, KEY_LEVEL) < 0;
}

void import_settle(struct builder *builder, struct span *span)
{
    if (has_two_meanings(span))
        set_meaning(builder, span, arg_is(span->args, KEY_RELATIVE, RELATIVE_FOUND));
}

/* For an import that never ends, its latest search is all that there is to go by. */
static void settle_by_search(struct builder *builder, struct span *import, const char *module)
{
    const char *written = arg_text_or(import->args, KEY_WRITTEN, "");
    const char *rest = text_after(module, arg_text_or(import->first_child->args, KEY_BASE, ""));
    set_meaning(builder, import,
                rest && *rest == '.' && strncmp(rest + 1, written, strcspn(written, ".")) == 0);
}

void import_begin(struct builder *builder, struct track *track, const struct logged_import *import,
                  int64_t time_ns, struct arena *scratch)
{
    set_level(builder, import->level);
    bool is_implicit = import->level < 0 && import->package && *import->package;
    if ((import->level <= 0 && !is_implicit) || !import->name) {
        set_text(builder, KEY_WRITTEN, import->name);
        builder_begin(builder, track, CATEGORY_IMPORT, import->absolute ?: import->name ?: "",
                      time_ns);
        return;
    }
    const char *written = with_dots(builder, scratch, import), *base = base_of(builder, import);
    const char *absolute = import->absolute ?: base;
    if (!import->absolute && base && *import->name)
        absolute =
            cut_to_limit(builder, scratch, arena_printf(scratch, "%s.%s", base, import->name));
    set_text(builder, KEY_WRITTEN, written);
    builder_begin(builder, track, CATEGORY_IMPORT, absolute ?: "", time_ns);

    set_level(builder, import->level);
    set_text(builder, KEY_PACKAGE, import->package);
    set_text(builder, KEY_SOURCE, import->source);
    set_text(builder, KEY_BASE, base);
    set_text(builder, KEY_RESULT, absolute);
    if (!absolute && reason_of(import))
        builder_text(builder, KEY_REASON, reason_of(import));
    builder_begin(builder, track, CATEGORY_RESOLVE, written, time_ns + RESOLVE_START_NS);
    builder_end(builder, track, time_ns + RESOLVE_END_NS);
}

void import_set_step(struct builder *builder, struct span *import, const char *module)
{
    if (has_two_meanings(import))
        settle_by_search(builder, import, module);
    const struct args *given = builder_take_args(builder);
    builder_share_args(builder, given);
    if (!*import->name || arg_text(given, KEY_STEP))
        return;
    builder_text(builder, KEY_STEP,
                 strlen(module) > strlen(import->name) ? STEP_FROMLIST
                 : strchr(module, '.')                 ? STEP_TAIL
                                                       : STEP_HEAD);
}
