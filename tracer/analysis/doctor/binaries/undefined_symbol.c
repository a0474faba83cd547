/* An extension that uses a symbol which nothing in the process defines. */
#include "analysis/doctor/binaries/binaries.h"

enum {
    MOST_LIBRARIES_READ = 500
};

static bool is_system_library(const char *name)
{
    return TEXT_IS_ONE_OF(name, "libc.so.6", "libdl.so.2", "libgcc_s.so.1", "libm.so.6",
                          "libpthread.so.0", "librt.so.1", "libstdc++.so.6") ||
           text_after(name, "ld-linux");
}

/* Another distribution that holds a library which the extension needs, or NULL. */
static const struct distribution *supplier(struct doctor *doctor, const struct span *module,
                                           const struct library *library)
{
    const struct distributions *all = distributions_at(doctor, module);
    const struct distribution *own = distribution_of_module(doctor, module);
    for (size_t i = 0; i < all->count; i++)
        for (size_t k = 0; &all->items[i] != own && k < all->items[i].file_count; k++)
            if (strcmp(basename(all->items[i].files[k].path), library->name) == 0)
                return &all->items[i];
    return NULL;
}

/* An extension that is not linked to a library counts on its package to have loaded it. */
static bool suggest_definer(struct doctor *doctor, struct finding *finding, const char *symbol)
{
    const struct distributions *all = distributions_at(doctor, finding->span);
    size_t left = finding->fatal ? MOST_LIBRARIES_READ : 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct distribution *owner = &all->items[i];
        for (size_t k = 0; left && k < owner->file_count; k++) {
            const char *path = owner->files[k].path;
            if (strcmp(name_tail(path), "so") != 0 && !strstr(path, ".so."))
                continue;
            left--;
            const char *file = path_from(doctor->arena, owner->root, path);
            if (!string_list_has(library_table(doctor, file, QUERY_EXPORTS), symbol))
                continue;
            const char *package = text_before(doctor->arena, path, "/.");
            EXTEND(doctor, finding->message,
                   "%s, of %s, has it, but had not been loaded for all "
                   "to use.",
                   short_path(finding->span, file), owner->title);
            finding->fix = "Link the extension to that library, or load that first.";
            if (name_is_importable(package) &&
                !find_module_span(doctor, process_of(finding->span), package))
                EXTEND(doctor, finding->fix,
                       "Importing %s first is enough if it loads it with RTLD_GLOBAL.", package);
            finding->command = command_preloading(doctor, finding->span, file);
            return true;
        }
    }
    return false;
}

static void suggest(struct doctor *doctor, struct finding *finding, const struct link_error *link,
                    const char *symbol)
{
    const struct span *module = link->error->raised;
    const char *project = project_words(doctor, module), **names = NULL;
    const struct distribution *other = NULL;
    size_t count, named = 0;
    const struct string_list *direct = library_table(doctor, link->subject, QUERY_NEEDED);
    const struct library *needed = libraries_needed(doctor, link->subject, &count);
    for (size_t i = 0; i < count && i < direct->count; i++) {
        if (is_system_library(needed[i].name))
            continue;
        ARENA_APPEND(doctor->arena, names, named, needed[i].name);
        other = other ? other : supplier(doctor, module, &needed[i]);
    }
    if (named)
        EXTEND(doctor, finding->message, "It is linked to %s.",
               words_list(doctor->arena, names, named, "and"));
    if (!other && suggest_definer(doctor, finding, symbol))
        return;
    if (other)
        finding->fix = FORMAT(doctor,
                              "It uses libraries of %s. Install versions of the two that were "
                              "built together, or build %s against that one, without pip's cache.",
                              other->title, project);
    else if (named)
        finding->fix = FORMAT(doctor,
                              "Build %s against the libraries that are here, or install the "
                              "versions that it was built with.",
                              project);
    else
        finding->fix = FORMAT(doctor,
                              "Build %s again, linked to the source file or library that "
                              "defines it. Between C and C++, check for extern \"C\".",
                              project);
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct link_error link;
    if (!link_error_of(doctor, error, "undefined symbol: ", &link))
        return false;
    const char *symbol = text_before(doctor->arena, link.detail, ", ");
    struct finding *finding = link_error_report(doctor, &link, FINDING_UNDEFINED_SYMBOL);
    finding->message = FORMAT(doctor, "%s uses %s, which nothing in the process defines.",
                              short_path(error->root, link.subject), symbol);
    if (text_after(symbol + (*symbol == '_'), "Py")) {
        EXTEND(doctor, finding->message,
               "That is a name in Python's C API which 3.%ld does not export, so it was built or "
               "written for another version.",
               python_minor(process_of(error->root)));
        finding->fix = FORMAT(doctor,
                              "Install a version of %s that supports this Python, or build "
                              "it again with this one.",
                              project_words(doctor, error->raised));
    } else {
        suggest(doctor, finding, &link, symbol);
    }
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis undefined_symbol_diagnosis = {.explain = explain};
