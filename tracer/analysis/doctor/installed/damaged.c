/* An installed file that is gone, or is no longer what the installer wrote. */
#include <inttypes.h>

#include "analysis/doctor/installed/distributions.h"

/* The file of the module `name` in `folder` that RECORD lists and that cannot be read, or NULL. */
static const char *lost_file(struct doctor *doctor, const struct distribution *distribution,
                             const char *folder, const char *name)
{
    const char *stem = path_below(distribution->root, FORMAT(doctor, "%s/%s", folder, name));
    for (size_t i = 0; stem && i < distribution->file_count; i++) {
        const char *rest = text_after(distribution->files[i].path, stem);
        if (!rest || !(TEXT_IS_ONE_OF(rest, ".py", "/__init__.py") ||
                       (*rest == '.' && !strchr(rest, '/') && strcmp(name_tail(rest), "so") == 0)))
            continue;
        const char *file =
            path_from(doctor->arena, distribution->root, distribution->files[i].path);
        struct file_head head;
        if (!doctor->file_system->head(file, &head))
            return file;
    }
    return NULL;
}

static void suggest(struct doctor *doctor, struct finding *finding,
                    const struct distribution *distribution)
{
    add_evidence_at(doctor, finding, FORMAT(doctor, "%s/RECORD", distribution->info), 0,
                    "lists what was installed");
    finding->fix = FORMAT(doctor, "Install %s again.", distribution->title);
    add_source_to_fix(doctor, finding, distribution);
    finding->command = command_reinstall(doctor, finding->span, distribution);
}

/* The words for a `module` whose file is not what RECORD describes, or NULL. */
static const char *alteration_of(struct doctor *doctor, const struct span *module,
                                 const struct distribution *owner)
{
    struct file_head head;
    const char *file = owner && module ? absolute_at(doctor, module, origin_of(module)) : NULL;
    const struct installed_file *entry = file ? record_entry(owner, file) : NULL;
    if (!entry || !doctor->file_system->head(file, &head))
        return NULL;
    if (head.size && !head.bytes[0])
        return FORMAT(doctor, "%s, of %s, starts with zeros, as after a crash or a full disk.",
                      short_path(module, file), owner->title);
    /* Packagers strip and patch files without renewing RECORD, so only a cut is telling. */
    const char *message = arg_text_or(module->args, KEY_MESSAGE, "");
    if (head.size >= entry->size || !TEXT_IS_ONE_OF(owner->installer, "pip", "uv") ||
        (head.size && !arg_is(module->args, KEY_KIND, KIND_SOURCE) &&
         !strstr(message, "cannot read file data")))
        return NULL;
    return FORMAT(doctor, "%s has %s, but %s installed it with %" PRId64 ".",
                  short_path(module, file), words_count(doctor->arena, head.size, "byte"),
                  owner->title, entry->size);
}

static struct finding *explain_absence(struct doctor *doctor, const struct absence *absence)
{
    const struct distributions *all = distributions_at(doctor, absence->span);
    bool is_bare = absence->holder && !origin_of(absence->holder);
    const struct distribution *owner = NULL;
    const char *message = NULL;
    for (size_t i = 0; !message && i < all->count; i++) {
        owner = &all->items[i];
        for (size_t k = 0; !message && k < absence->searched->count; k++) {
            const char *folder = absence->searched->entries[k].folder;
            const char *file = is_bare ? lost_file(doctor, owner, folder, "__init__") : NULL;
            file = file ? file : lost_file(doctor, owner, folder, absence->tail);
            if (file && folder_has(doctor, path_folder(doctor->arena, file), basename(file)))
                message = FORMAT(doctor,
                                 "%s installed %s, but it cannot be read: it is a link to a file "
                                 "that is gone, or this user lacks permission.",
                                 owner->title, short_path(absence->span, file));
            else if (file)
                message = FORMAT(doctor,
                                 "%s installed %s, but the file is gone. Uninstalling another "
                                 "project that shares the folder does that, and so does pruning.",
                                 owner->title, short_path(absence->span, file));
        }
    }
    if (!message && absence->kind != ABSENT_MODULE) {
        owner = distribution_of_module(doctor, absence->holder);
        message = alteration_of(doctor, absence->holder, owner);
    }
    if (!message)
        return NULL;
    struct finding *finding =
        absence_report(doctor, absence, FINDING_DAMAGED,
                       absence->kind == ABSENT_MODULE ? absence->whole : absence->parent);
    finding->message = message;
    suggest(doctor, finding, owner);
    return finding;
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (!error->raised || error->outcome == OUTCOME_CAUGHT)
        return false;
    const struct distribution *owner = distribution_of_module(doctor, error->raised);
    const char *message = alteration_of(doctor, error->raised, owner);
    if (!message)
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_DAMAGED, error->name);
    finding->message = message;
    suggest(doctor, finding, owner);
    return true;
}

const struct diagnosis damaged_diagnosis = {.explain = explain, .explain_absence = explain_absence};
