/* An __init__.py in one part of a namespace package, which cuts the other parts off. */
#include "analysis/doctor/installed/distributions.h"

static bool is_empty(struct doctor *doctor, const struct string_list *lines)
{
    return lines && (!lines->count || syntax_of(doctor, lines)->is_empty);
}

static void suggest(struct doctor *doctor, struct finding *finding, const char *init,
                    const char *other)
{
    const struct distribution *owner = distribution_of(doctor, finding->span, init);
    const char *other_init = FORMAT(doctor, "%s/__init__.py", other);
    bool both = folder_has(doctor, other, "__init__.py");
    bool empty = is_empty(doctor, source_lines(doctor, finding->span, init)) &&
                 (!both || is_empty(doctor, source_lines(doctor, finding->span, other_init)));
    if (owner)
        add_evidence_at(doctor, finding, init, 0, FORMAT(doctor, "comes from %s", owner->title));
    finding->fix =
        FORMAT(doctor, "%s %s%s.", empty ? "Remove" : "Move any code elsewhere, and remove", init,
               both ? FORMAT(doctor, " and %s", other_init) : "");
    if (owner)
        EXTEND(doctor, finding->fix, "Build %s without it, or the next install brings it back.",
               owner->name);
    struct invocation invocation = invocation_of(doctor, process_of(finding->span));
    if (empty)
        finding->command =
            FORMAT(doctor, "rm %s%s%s", invocation_path(doctor, &invocation, init), both ? " " : "",
                   both ? invocation_path(doctor, &invocation, other_init) : "");
}

/* `package` is a `module` that is, or is above, the one that lacks something. */
static struct finding *explain_at(struct doctor *doctor, const struct absence *absence,
                                  const struct span *package)
{
    const char *init = package ? absolute_at(doctor, package, origin_of(package)) : NULL;
    if (!init || strcmp(basename(init), "__init__.py") != 0 ||
        origin_owner(package) == OWNER_STDLIB)
        return NULL;
    const struct string_list *lines = source_lines(doctor, package, init);
    if (!lines || source_mentions(lines, "__path__"))
        return NULL;
    const struct search_path *path = search_path_at(doctor, package);
    const char *asked = absence->kind == ABSENT_MODULE && absence->error->import
                            ? absence->error->name
                            : absence->whole;
    for (size_t i = 0; i < path->count; i++) {
        const char *root = path->entries[i].folder, *other = root;
        if (strcmp(root, module_root(doctor, package)) == 0 ||
            !(module_file_in(doctor, root, absence->whole) || module_file_in(doctor, root, asked)))
            continue;
        for (const char *name = package->name; *name; name += strspn(name, ".")) {
            other = path_from(doctor->arena, other, name_head(doctor->arena, name));
            name += strcspn(name, ".");
        }
        /* Otherwise they are two packages that happen to share a name, and one hides the other. */
        bool is_users = owner_of(process_of(package), NULL, other) == OWNER_USER;
        if (folder_has(doctor, other, "__init__.py")
                ? !is_empty(doctor, lines) ||
                      !is_empty(doctor, source_lines(doctor, package,
                                                     FORMAT(doctor, "%s/__init__.py", other)))
                : is_users && !is_empty(doctor, lines) &&
                      strcmp(root, absolute_at(doctor, package, ".")) == 0)
            continue;
        struct finding *finding = absence_report(doctor, absence, FINDING_NAMESPACE, package->name);
        finding->message =
            FORMAT(doctor,
                   "%s is in %s, and %s is on sys.path. But %s makes %s a regular package with one "
                   "folder, where it needs to be a namespace package with several.",
                   absence->whole, other, root, init, package->name);
        suggest(doctor, finding, init, other);
        return finding;
    }
    return NULL;
}

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    struct finding *finding = NULL;
    for (const char *name = absence->parent; !finding && *name && absence->kind != ABSENT_ATTRIBUTE;
         name = name_parent(doctor->arena, name))
        finding =
            explain_at(doctor, absence, find_module_span(doctor, process_of(absence->span), name));
    return finding;
}

const struct diagnosis namespace_diagnosis = {.explain_absence = explain};
