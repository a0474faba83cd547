#include "cli/run/site_shim.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "cli/globs.h"
#include "cli/run/destination.h"
#include "cli/run/rebuild.h"

#define SHIM_SOURCE "importtrace/_site_shim.py"

static const char *folder_of(const char *path)
{
    return arena_printf(command_arena, "%.*s", (int)(basename(path) - path), path);
}

static const char *own_folder(void)
{
    char path[PATH_MAX];
    return folder_of(realpath("/proc/self/exe", path) ? path : "./");
}

/* Outside a virtual environment, one prefix can hold several versions. */
bool site_shim_is_needless(const char *python)
{
    char real[PATH_MAX];
    bool virtual = access(arena_printf(command_arena, "%s../pyvenv.cfg", folder_of(python)),
                          F_OK) == 0;
    if (!virtual && realpath(python, real))
        python = real;
    glob_t found = globs_find(command_arena, folder_of(python), GLOBS("../lib/", "../local/lib/"),
                              arena_printf(command_arena, "%s/*-packages/*importtrace.pth",
                                           virtual ? "python3*" : basename(python)));
    bool installed = found.gl_pathc > 0;
    globfree(&found);
    return installed;
}

static const char *path_in_shim(struct site_shim *site_shim, const char *name)
{
    return arena_printf(command_arena, "%s%s", site_shim->directory, name);
}

static bool link_to(struct site_shim *site_shim, const char *target, const char *name)
{
    char absolute[PATH_MAX];
    return realpath(target, absolute) &&
           (symlink(absolute, path_in_shim(site_shim, name)) == 0 || errno == EEXIST);
}

static bool link_builds(struct site_shim *site_shim, const char *folder)
{
    glob_t builds = globs_find(command_arena, folder, SITE_GLOBS, "_importtrace.*.so");
    bool linked = true;
    for (size_t i = 0; linked && i < builds.gl_pathc; i++)
        linked = link_to(site_shim, builds.gl_pathv[i],
                         arena_printf(command_arena, "builds/%s", basename(builds.gl_pathv[i])));
    globfree(&builds);
    return linked;
}

/* Links, so that other versions of Python leave no bytecode in the install. */
static bool link_recorder_files(struct site_shim *site_shim, const char *own)
{
    const char *borrower = arena_printf(command_arena, "%s" SHIM_SOURCE, site_shim->site);
    return mkdir(path_in_shim(site_shim, "builds"), S_IRWXU) == 0 &&
           link_to(site_shim, borrower, "sitecustomize.py") &&
           link_to(site_shim, borrower, "_importtrace.py") && link_builds(site_shim, own);
}

/* A descendant that outlives us keeps the shim's name on its PYTHONPATH. Directly in /tmp, another
 * user could then create that directory and have their code run. */
static const char *private_directory(void)
{
    const char *parent =
        arena_printf(command_arena, "%s/importtrace-user-%u", temporary_root(), geteuid());
    struct stat status;
    if ((mkdir(parent, S_IRWXU) != 0 && errno != EEXIST) || lstat(parent, &status) != 0)
        fail("cannot create %s: %s; set TMPDIR", parent, strerror(errno));
    else if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
             status.st_mode & (S_IWGRP | S_IWOTH))
        fail("%s is not a private directory of yours; remove it, or set TMPDIR", parent);
    else if (strchr(parent, ':'))
        fail("PYTHONPATH cannot name %s, because of its colon; set TMPDIR", parent);
    else
        return temporary_directory(parent);
    return NULL;
}

bool site_shim_open(struct site_shim *site_shim)
{
    const char *own = own_folder();
    glob_t found = globs_find(command_arena, own, SITE_GLOBS, SHIM_SOURCE);
    if (found.gl_pathc)
        site_shim->site =
            arena_printf(command_arena, "%.*s",
                         (int)(strlen(found.gl_pathv[0]) - strlen(SHIM_SOURCE)), found.gl_pathv[0]);
    globfree(&found);
    if (!site_shim->site) {
        notes_add(
            &site_shim->notes,
            "This command is apart from its Python package, so it traces only interpreters that "
            "have importtrace installed.");
        return true;
    }
    site_shim->directory = private_directory();
    if (site_shim->directory && !link_recorder_files(site_shim, own))
        return fail_false("cannot fill %s: %s", site_shim->directory, strerror(errno));
    return site_shim->directory != NULL;
}

void site_shim_offer(const struct site_shim *site_shim)
{
    if (site_shim->directory)
        setenv("IMPORTTRACE_LOAN",
               arena_printf(command_arena, "%.*s", (int)strlen(site_shim->directory) - 1,
                            site_shim->directory),
               1);
}

void site_shim_export(const struct site_shim *site_shim)
{
    if (!site_shim->directory)
        return;
    const char *theirs = getenv("PYTHONPATH");
    bool more = theirs && *theirs;
    setenv("PYTHONPATH",
           arena_printf(command_arena, "%.*s%s%s", (int)strlen(site_shim->directory) - 1,
                        site_shim->directory, more ? ":" : "", more ? theirs : ""),
           1);
}

/* A line is the outcome, the interpreter, its version and a detail, with tabs between. */
static const char *sentence_for(struct site_shim *site_shim, char *line)
{
    const char *outcome = strsep(&line, "\t"), *python = strsep(&line, "\t");
    const char *version = strsep(&line, "\t"), *detail = strsep(&line, "\n");
    if (!detail)
        return NULL;
    if (strcmp(outcome, "borrowed") == 0)
        return arena_printf(command_arena,
                            "%s does not have importtrace installed, so tracing began after its "
                            ".pth files, and what they import counts as preloaded.",
                            python);
    if (strcmp(outcome, "unsupported") == 0)
        return arena_printf(command_arena,
                            "%s was not traced: it is %s, and the recorder needs %s.", python,
                            version, detail);
    return arena_printf(command_arena,
                        "%s was not traced: it is another interpreter, %s, and %s. %s", python,
                        version, detail, rebuild_advice(own_folder(), site_shim->site, python));
}

void site_shim_collect(struct site_shim *site_shim)
{
    FILE *file = site_shim->directory ? fopen(path_in_shim(site_shim, "outcomes"), "re") : NULL;
    if (!file)
        return;
    struct strings seen = {0};
    for (char line[2 * PATH_MAX]; fgets(line, sizeof line, file);) {
        size_t before = seen.count;
        strings_intern(&seen, line, strlen(line));
        const char *sentence = seen.count > before ? sentence_for(site_shim, line) : NULL;
        if (sentence)
            notes_add(&site_shim->notes, "%s", sentence);
    }
    strings_free(&seen);
    fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void site_shim_close(struct site_shim *site_shim)
{
    if (site_shim->directory)
        nftw(site_shim->directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    notes_free(&site_shim->notes);
}
