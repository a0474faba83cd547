#include "cli/fix/trial.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "cli/fix/guard.h"
#include "cli/run/destination.h"
#include "cli/source_call.h"
#include "trace/read/reader.h"

static const char *const side_names[] = {"before", "after", "fast"};

/* For nftw, whose callback has no context. */
static const char *sharing_from, *sharing_to;

static const char *inside(const struct session *session, enum side side, const char *name)
{
    return arena_printf(command_arena, "%s%s/%s", session->folder, side_names[side], name);
}

bool trial_open(struct session *session)
{
    if (!site_shim_open(&session->site_shim))
        return session_fail(session, "there is nowhere to try edits");
    if (!session->site_shim.site)
        return session_fail(session, "this command is apart from its Python package");
    session->folder = temporary_directory(session->site_shim.directory);
    const char *startup =
        arena_printf(command_arena, "%simporttrace/_trial/startup.py", session->site_shim.site);
    bool made =
        session->folder &&
        symlink(startup, arena_printf(command_arena, "%ssitecustomize.py", session->folder)) == 0;
    for (enum side side = BEFORE; made && side < SIDE_COUNT; side++)
        made = mkdir(inside(session, side, ""), S_IRWXU) == 0 &&
               write_text(inside(session, side, "edited"), "");
    return made || session_fail(session, "cannot make a temporary folder: %s", strerror(errno));
}

void trial_close(struct session *session)
{
    site_shim_close(&session->site_shim);
    strings_free(&session->created);
}

static int share_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)place;
    const char *twin = arena_printf(command_arena, "%s%s", sharing_to, path + strlen(sharing_from));
    return type == FTW_D ? mkdir(twin, S_IRWXU) : link(path, twin);
}

static void share_bytecode(const struct session *session, enum side side)
{
    sharing_from = inside(session, BEFORE, "bytecode");
    sharing_to = inside(session, side, "bytecode");
    nftw(sharing_from, share_entry, 8, FTW_PHYS);
}

void trial_share_bytecode(const struct session *session)
{
    share_bytecode(session, AFTER);
}

/* As the program's import spelled it, and as it really is. */
static void spell(const struct session *session, const cJSON *file, const char *spellings[2])
{
    spellings[0] = text_of(file, "file");
    spellings[1] = path_from(command_arena, session->root, text_of(file, "path"));
}

/* All of it: pytest keeps rewritten modules there too, by the time of the unedited source. */
static void remove_bytecode(const struct session *session, enum side side, const cJSON *patch)
{
    const cJSON *file;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(patch, "files"))
    {
        const char *spellings[2];
        spell(session, file, spellings);
        for (size_t i = 0; i < 2; i++) {
            const char *dot = strrchr(basename(spellings[i]), '.');
            const char *stem =
                arena_printf(command_arena, "%s%.*s", inside(session, side, "bytecode"),
                             dot ? (int)(dot - spellings[i]) : INT_MAX, spellings[i]);
            glob_t found = {0};
            glob(arena_printf(command_arena, "%s.*pyc", backslashed(command_arena, stem, "*?[\\")),
                 0, NULL, &found);
            for (size_t j = 0; j < found.gl_pathc; j++)
                unlink(found.gl_pathv[j]);
            globfree(&found);
        }
    }
}

/* Writes the copies and their list, and adds each file to those that must be compiled. */
static bool write_copies(const struct session *session, enum side side, const cJSON *patch,
                         cJSON *compiled)
{
    FILE *list = fopen(inside(session, side, "edited"), "we");
    bool written = list;
    size_t number = 0;
    const cJSON *file;
    cJSON_ArrayForEach(file, cJSON_GetObjectItem(patch, "files"))
    {
        const char *spellings[2], *source = text_of(file, "source");
        const char *copy = inside(session, side, arena_printf(command_arena, "%zu.py", number++));
        spell(session, file, spellings);
        written = written && fprintf(list, "%s%c", spellings[1], 0) > 0 && write_text(copy, source);
        for (size_t i = strcmp(spellings[0], spellings[1]) == 0; i < 2; i++) {
            cJSON *item = cJSON_CreateObject();
            cJSON_AddStringToObject(item, "file", spellings[i]);
            cJSON_AddStringToObject(item, "source", source);
            cJSON_AddItemToArray(compiled, item);
        }
    }
    return list && fclose(list) == 0 && written;
}

static bool compile(struct session *session, enum side side, const cJSON *patch)
{
    remove_bytecode(session, side, patch);
    cJSON *request = cJSON_CreateObject(), *reply = NULL;
    cJSON_AddStringToObject(request, "request", "compile");
    cJSON_AddStringToObject(request, "prefix", inside(session, side, "bytecode"));
    const char *why = NULL;
    if (write_copies(session, side, patch, cJSON_AddArrayToObject(request, "files")))
        reply = source_call(command_arena, session->python, request, &why);
    else
        why = strerror(errno);
    bool applied = reply || session_fail(session, "cannot try the edits: %s", why);
    cJSON_Delete(request);
    cJSON_Delete(reply);
    return applied;
}

bool trial_apply(struct session *session, cJSON *patch)
{
    remove_bytecode(session, AFTER, session->patch);
    cJSON_Delete(session->patch);
    session->patch = patch;
    return compile(session, AFTER, patch);
}

bool trial_apply_fast(struct session *session, const cJSON *patch)
{
    share_bytecode(session, FAST);
    remove_bytecode(session, FAST, session->fast_patch);
    cJSON_Delete(session->fast_patch);
    session->fast_patch = cJSON_Duplicate(patch, true);
    return compile(session, FAST, patch);
}

struct setting {
    struct guard guard;
    struct trial trial;
};

static void before_write(void *setting, const char *path)
{
    guard_before_write(&((struct setting *)setting)->guard, path);
}

static void before_act(void *setting, const struct act *act)
{
    exit_acts_add(((struct setting *)setting)->trial.acts, act);
}

static void set_environment(const void *context)
{
    const struct session *session = ((const struct setting *)context)->guard.session;
    struct trial trial = ((const struct setting *)context)->trial;
    site_shim_export(&(struct site_shim){.directory = session->folder});
    setenv("IMPORTTRACE_TRIAL", inside(session, trial.side, ""), 1);
    setenv("PYTHONPYCACHEPREFIX", inside(session, trial.side, "bytecode"), 1);
    unsetenv("PYTHONDONTWRITEBYTECODE");
    setenv("IMPORTTRACE_CHECK", trial.is_test ? "test" : trial.check ? trial.check : "", 1);
    if (trial.is_test)
        return;
    setenv("PYTHONHASHSEED", "0", 0);
    if (session->until)
        setenv("PYTHONUNBUFFERED", "1", 1);
    unsetenv("IMPORTTRACE");
    if (!trial.trace)
        return;
    setenv("IMPORTTRACE", trial.trace, 1);
    setenv("IMPORTTRACE_USES", trial.uses ? "1" : "0", 1);
    unsetenv("IMPORTTRACE_HITS");
    site_shim_export(&session->site_shim);
}

struct outcome trial_run(struct session *session, struct trial trial)
{
    struct setting setting = {
        {.session = session, .patch = trial.side == FAST ? session->fast_patch : session->patch},
        trial};
    const char *test[] = {"/bin/sh", "-c", session->test, NULL};
    struct launch launch = {.words = test,
                            .prepare = set_environment,
                            .listeners = {before_write, trial.acts ? before_act : NULL, &setting},
                            .limit_ns = trial.limit_ns};
    if (!trial.is_test) {
        launch.words = session->command;
        launch.until = session->until;
        /* Being watched makes it slower. */
        launch.limit_ns = session->limit_ns * (trial.check ? 10 : trial.trace ? 2 : 1);
    }
    if (trial.check)
        launch.awaited = arena_printf(command_arena, "%srequest.reply", session->folder);
    struct outcome outcome = process_run(&launch);
    guard_finish(&setting.guard, unlink(inside(session, trial.side, "read")) == 0);
    if (!outcome.is_watched && outcome.end != RUN_NOT_STARTED)
        session_tell(session,
                     "This system does not let fix watch what its commands write (seccomp), so "
                     "anything that they did to your files has not been undone.");
    process_obey_interrupt();
    return outcome;
}

bool trial_was_loaded(const struct session *session, size_t number)
{
    return unlink(inside(session, AFTER, arena_printf(command_arena, "%zu.py.loaded", number))) ==
           0;
}

bool trial_succeeded(const struct session *session, const struct outcome *outcome)
{
    return outcome->end == (session->until ? RUN_READY : RUN_EXITED) && !outcome->status;
}

struct analysis *trial_trace(struct session *session, struct trial trial, struct outcome *outcome)
{
    trial.trace =
        arena_printf(command_arena, "%strace-%zu/", session->folder, session->trace_count++);
    mkdir(trial.trace, S_IRWXU);
    /* A server is killed, so its uses must be recorded before that. */
    if (trial.uses && session->until)
        trial.check = "ready";
    *outcome = trial_run(session, trial);
    struct read_error error;
    struct trace *trace = trace_read(trial.trace, &error);
    return trace ? analysis_build(trace, NULL) : NULL;
}

void trial_forget(struct analysis *analysis)
{
    if (!analysis)
        return;
    struct trace *trace = (struct trace *)analysis->trace;
    analysis_free(analysis);
    trace_free(trace);
}
