/* An editable install that does not supply its module: it moved, is out of date, or is hidden. */
#include "analysis/doctor/installed/distributions.h"

struct editable {
    const struct distribution *distribution; /* or NULL */
    const char *pointer;                     /* the .pth file, or setuptools' finder */
    const char *target; /* a folder for sys.path, or for a finder the module's own; or NULL */
    bool is_finder;
};

/* The folder that it was installed from, or NULL. */
static const char *project_of(const struct distribution *distribution)
{
    return distribution ? distribution->folder : NULL;
}

static bool holds(struct doctor *doctor, const char *project, const char *top)
{
    return project && (module_file_in(doctor, project, top) ||
                       module_file_in(doctor, path_from(doctor->arena, project, "src"), top));
}

/* Whether the name of the project, or of its .pth file, has the module's in it. */
static bool is_named_for(const char *name, const char *top)
{
    size_t length = strlen(top);
    for (const char *at = name; (at = strcasestr(at, top)); at++)
        if ((at == name || strchr("-_.", at[-1])) && strchr("-_.", at[length]))
            return true;
    return false;
}

/* `setup.py develop` lists every project in one .pth file, and names each in an .egg-link. */
static bool has_egg_link(struct doctor *doctor, const char *pointer, const char *top,
                         const char *line)
{
    const char *folder = path_folder(doctor->arena, pointer);
    const struct string_list *names = names_in(doctor, folder);
    for (size_t i = 0; names && i < names->count; i++) {
        const char *name = names->items[i];
        const struct string_list *link =
            strcmp(name_tail(name), "egg-link") == 0 && is_named_for(name, top)
                ? doctor->file_system->read(doctor->file_system, QUERY_LINES,
                                            path_from(doctor->arena, folder, name))
                : NULL;
        if (link && string_list_has(link, line))
            return true;
    }
    return false;
}

static bool read_pointer(struct doctor *doctor, const struct span *span, const char *top,
                         struct editable *editable)
{
    const struct string_list *lines =
        doctor->file_system->read(doctor->file_system, QUERY_LINES, editable->pointer);
    const struct distribution *owner = editable->distribution =
        distribution_of(doctor, span, editable->pointer);
    bool is_its = is_named_for(basename(editable->pointer), top) ||
                  (owner && string_list_has(owner->top_level, top));
    for (size_t i = 0; lines && i < lines->count; i++) {
        const char *line = lines->items[i];
        if (editable->is_finder && text_after(line, "MAPPING")) {
            editable->target = text_quoted(doctor->arena, line, FORMAT(doctor, "'%s': '", top));
            return editable->target || holds(doctor, project_of(owner), top);
        }
        if (editable->is_finder || !*line || *line == '#' || text_after(line, "import"))
            continue;
        editable->target =
            path_from(doctor->arena, path_folder(doctor->arena, editable->pointer), line);
        if (names_in(doctor, editable->target)
                ? module_file_in(doctor, editable->target, top) ||
                      holds(doctor, project_of(owner), top)
                : is_its || is_named_for(basename(editable->target), top) ||
                      has_egg_link(doctor, editable->pointer, top, line))
            return true;
    }
    return false;
}

static bool find_editable(struct doctor *doctor, const struct span *span, const char *top,
                          struct editable *editable)
{
    const struct search_path *path = search_path_at(doctor, span);
    for (size_t i = 0; i < path->count; i++) {
        const struct string_list *names = path->entries[i].names;
        for (size_t k = 0; names && k < names->count; k++) {
            const char *name = names->items[k];
            bool is_finder = text_after(name, "__editable___") && strstr(name, "_finder.py");
            if (!is_finder && strcmp(name_tail(name), "pth") != 0)
                continue;
            *editable = (struct editable){
                .pointer = path_from(doctor->arena, path->entries[i].folder, name),
                .is_finder = is_finder};
            if (read_pointer(doctor, span, top, editable))
                return true;
        }
    }
    return false;
}

static struct finding *report(struct doctor *doctor, const struct absence *absence,
                              const struct editable *editable, const char *top, const char *trouble)
{
    struct finding *finding = absence_report(doctor, absence, FINDING_EDITABLE, top);
    finding->message =
        FORMAT(doctor, "%s is installed editable, but %s.",
               editable->distribution ? editable->distribution->title : top, trouble);
    add_evidence_at(doctor, finding, editable->pointer, 0,
                    editable->target ? FORMAT(doctor, "points to %s", editable->target)
                                     : FORMAT(doctor, "has no entry for %s", top));
    return finding;
}

static struct finding *explain_out_of_date(struct doctor *doctor, const struct absence *absence,
                                           const struct editable *editable, bool moved)
{
    const char *top = name_head(doctor->arena, absence->whole);
    const char *project = project_of(editable->distribution);
    struct finding *finding = report(
        doctor, absence, editable, top,
        moved ? FORMAT(doctor, "from %s, which no longer exists", editable->target)
              : FORMAT(doctor, "the install does not lead to %s, which is in %s", top, project));
    if (!holds(doctor, project, top)) {
        finding->fix = "Install it again from where the project is now, with `pip install -e`.";
        return finding;
    }
    finding->fix = FORMAT(doctor,
                          "An editable install keeps the layout that it found. Check that the "
                          "project's build settings include %s, and install it again.",
                          top);
    finding->command = command_reinstall(doctor, absence->span, editable->distribution);
    return finding;
}

static struct finding *explain_unread(struct doctor *doctor, const struct absence *absence,
                                      const struct editable *editable, const char *top)
{
    const char *folder = path_folder(doctor->arena, editable->pointer);
    const char *name = basename(editable->pointer);
    struct finding *finding =
        report(doctor, absence, editable, top, "Python did not act on its .pth file");
    if (*name == '.') {
        finding->fix = "Python skips a .pth file whose name starts with a dot. Rename it.";
        finding->command = invocation_rename(doctor, absence->span, editable->pointer,
                                             FORMAT(doctor, "%s/%s", folder, name + 1));
    } else {
        finding->fix = FORMAT(doctor,
                              "Python reads .pth files only in its own site-packages, not in "
                              "folders from PYTHONPATH or sys.path, and not under -S. Run the "
                              "Python that it was installed for, or call site.addsitedir('%s').",
                              folder);
    }
    return finding;
}

/* Something else answered to the name: `top` is its `module`. */
static struct finding *explain_hidden(struct doctor *doctor, const struct absence *absence,
                                      const struct editable *editable, const struct span *top)
{
    const char *root =
        editable->is_finder ? path_folder(doctor->arena, editable->target) : editable->target;
    const char *origin = absolute_at(doctor, top, origin_of(top));
    const struct search_path *folders = package_path(doctor, top, top->name);
    const char *winner = folders->count ? folders->entries[0].folder : origin;
    const char *file = module_file_in(doctor, root, absence->parent);
    if (!winner || !file || origin_owner(top) == OWNER_STDLIB ||
        strcmp(path_folder(doctor->arena, winner), root) == 0 ||
        !(module_file_in(doctor, root, absence->whole) ||
          source_binding_line(doctor, source_lines(doctor, top, file), absence->tail, 0)))
        return NULL;
    struct finding *finding =
        report(doctor, absence, editable, top->name,
               FORMAT(doctor, "%s%s is found first, and has no %s", winner,
                      origin ? "" : ", a folder without __init__.py,", absence->whole));
    const struct distribution *owner = distribution_of(doctor, top, winner);
    if (owner && owner != editable->distribution) {
        finding->fix = FORMAT(doctor, "Uninstall %s, which owns that copy.", owner->title);
    } else if (below_site_packages(winner)) {
        finding->fix = "That copy is left from an earlier install. Move it away.";
        finding->command =
            invocation_rename(doctor, top, winner, FORMAT(doctor, "%s.leftover", winner));
    } else {
        struct invocation invocation = invocation_of(doctor, process_of(top));
        invocation_add_path(doctor, &invocation, root, NULL);
        finding->fix = origin
                           ? "Rename that one, or run the program from another folder."
                           : "Run the program from another folder, or put the source on the path.";
        finding->command =
            origin || invocation.isolated ? NULL : invocation_command(doctor, &invocation);
    }
    return finding;
}

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    const char *name = name_head(doctor->arena, absence->whole);
    const struct span *top = find_module_span(doctor, process_of(absence->span), name);
    struct editable editable;
    if (!find_editable(doctor, absence->span, name, &editable))
        return NULL;
    const char *target = editable.target;
    bool is_there =
        target && (editable.is_finder ? module_file_in(doctor, path_folder(doctor->arena, target),
                                                       basename(target))
                                      : module_file_in(doctor, target, name));
    if (*absence->parent && top && is_there)
        return explain_hidden(doctor, absence, &editable, top);
    if (*absence->parent && (!top || origin_of(top)))
        return NULL;
    if (!is_there)
        return explain_out_of_date(doctor, absence, &editable, target && !names_in(doctor, target));
    const struct search_path *path = search_path_at(doctor, absence->span);
    bool was_read =
        editable.is_finder
            ? profile_module(doctor->profile,
                             name_head(doctor->arena, basename(editable.pointer))) != NULL
            : search_path_index(path, target) < path->count;
    return was_read ? NULL : explain_unread(doctor, absence, &editable, name);
}

const struct diagnosis editable_diagnosis = {.explain_absence = explain};
