/* A shared library that an extension needs, and the dynamic linker does not find. */
#include "analysis/doctor/binaries/binaries.h"

/* Debian's packages for what wheels most often expect of a small image. */
static const char *package_of(const char *library)
{
    static const char *const packages[][2] = {{"libEGL.so.1", "libegl1"},
                                              {"libGL.so.1", "libgl1"},
                                              {"libSM.so.6", "libsm6"},
                                              {"libXext.so.6", "libxext6"},
                                              {"libXrender.so.1", "libxrender1"},
                                              {"libexpat.so.1", "libexpat1"},
                                              {"libglib-2.0.so.0", "libglib2.0-0"},
                                              {"libgomp.so.1", "libgomp1"},
                                              {"libgthread-2.0.so.0", "libglib2.0-0"},
                                              {"libmariadb.so.3", "libmariadb3"},
                                              {"libodbc.so.2", "libodbc2"},
                                              {"libpq.so.5", "libpq5"},
                                              {"libstdc++.so.6", "libstdc++6"},
                                              {"libxcb.so.1", "libxcb1"}};
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (strcmp(packages[i][0], library) == 0)
            return packages[i][1];
    return NULL;
}

/* Looks in what is installed, beside the module, and in the environment's own lib. */
static const char *copy_of(struct doctor *doctor, const struct link_error *link, const char *name,
                           bool present)
{
    const struct span *span = link->error->root;
    const struct distributions *all = distributions_at(doctor, span);
    for (size_t i = 0; i < all->count; i++) {
        const struct distribution *owner = &all->items[i];
        for (size_t k = 0; k < owner->file_count; k++) {
            if (strcmp(basename(owner->files[k].path), name) != 0)
                continue;
            const char *file = path_from(doctor->arena, owner->root, owner->files[k].path);
            if (folder_has(doctor, path_folder(doctor->arena, file), name) == present)
                return file;
        }
    }
    const char *const files[] = {absolute_at(doctor, span, origin_of(link->error->raised)),
                                 arg_text(process_of(span)->header, KEY_EXECUTABLE)};
    static const char *const places[] = {"..", "../lib", "../../lib"};
    for (size_t i = 0; present && i < COUNT_OF(files) * COUNT_OF(places); i++) {
        const char *file = files[i / COUNT_OF(places)];
        const char *folder =
            file ? path_from(doctor->arena, file, places[i % COUNT_OF(places)]) : "";
        if (folder_has(doctor, folder, name))
            return path_from(doctor->arena, folder, name);
    }
    return NULL;
}

/* libssl.so.3, where libssl.so.1.1 is wanted. */
static const char *other_version_of(struct doctor *doctor, const struct span *span,
                                    const char *name)
{
    const char *suffix = strstr(name, ".so."), *machine = python_machine(doctor, span);
    const char *const folders[] = {FORMAT(doctor, "/usr/lib/%s-linux-gnu", machine ? machine : ""),
                                   "/usr/lib64", "/usr/lib"};
    for (size_t i = 0; suffix && i < COUNT_OF(folders); i++) {
        const char *other = names_starting(names_in(doctor, folders[i]),
                                           FORMAT(doctor, "%.*s.so.", (int)(suffix - name), name));
        if (other && !folder_has(doctor, folders[i], name))
            return path_from(doctor->arena, folders[i], other);
    }
    return NULL;
}

static void suggest_path(struct doctor *doctor, struct finding *finding, const char *copy)
{
    struct invocation invocation = invocation_of(doctor, process_of(finding->span));
    invocation.prefix = FORMAT(doctor, "%sLD_LIBRARY_PATH=%s${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ",
                               invocation.prefix,
                               words_shell_quoted(doctor->arena, path_folder(doctor->arena, copy)));
    EXTEND(doctor, finding->message, "There is %s, but the linker does not look there.", copy);
    finding->fix = "Put its folder on LD_LIBRARY_PATH before Python starts, or on the extension's "
                   "run path when you build it.";
    finding->command = invocation_command(doctor, &invocation);
}

static void suggest(struct doctor *doctor, struct finding *finding, const struct link_error *link)
{
    const struct span *module = link->error->raised;
    const char *name = basename(link->subject), *file;
    if (text_after(name, "libc.musl") || text_after(name, "ld-musl") ||
        text_after(name, "ld-linux") || text_after(name, "libpython")) {
        EXTEND(doctor, finding->message, "So it was built for %s.",
               strstr(name, "musl")    ? "Linux with musl, such as Alpine"
               : strstr(name, "linux") ? "Linux with glibc"
                                       : "another installation of Python");
        suggest_own_build(doctor, finding, distribution_of_module(doctor, module));
    } else if (!strchr(link->subject, '/') && (file = copy_of(doctor, link, name, true))) {
        suggest_path(doctor, finding, file);
    } else if ((file = copy_of(doctor, link, name, false))) {
        const struct distribution *owner = distribution_of(doctor, module, file);
        EXTEND(doctor, finding->message, "It was installed as %s, which is gone.", file);
        finding->fix = FORMAT(doctor, "Install %s again.", owner ? owner->title : "it");
        finding->command = command_reinstall(doctor, module, owner);
    } else if ((file = other_version_of(doctor, module, name))) {
        EXTEND(doctor, finding->message, "This system has another version, %s.", file);
        finding->fix = FORMAT(doctor,
                              "Build %s again on this system, or install that version of "
                              "the library. A link from one to the other is not safe.",
                              project_words(doctor, module));
    } else {
        finding->fix = FORMAT(
            doctor, "Install the system library %s%s, or put its folder on LD_LIBRARY_PATH.", name,
            package_of(name) ? FORMAT(doctor, " (%s on Debian and Ubuntu)", package_of(name)) : "");
    }
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    struct link_error link;
    if (!link_error_of(doctor, error, "cannot open shared object file: No such", &link) &&
        !(link_error_of(doctor, error, "No such file or directory (needed by", &link)))
        return false;
    struct finding *finding = link_error_report(doctor, &link, FINDING_MISSING_LIBRARY);
    finding->message = FORMAT(doctor, "%s needs the shared library %s, which was not found.",
                              error->name, link.subject);
    suggest(doctor, finding, &link);
    mark_if_swallowed(doctor, finding, error, !link.extension);
    return true;
}

const struct diagnosis missing_library_diagnosis = {.explain = explain};
