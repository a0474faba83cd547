#include "ebpf/session/live.h"

#include <poll.h>

#include "base/paths.h"
#include "base/words.h"
#include "ebpf/spans/track.h"

enum {
    NAME_COLUMNS = 44,
    MOST_INDENT = 20
};

/* Waiting for a pager or a stopped terminal would stall the governor too. */
static bool is_writable(const struct live *live)
{
    struct pollfd output = {fileno(live->out.stream), POLLOUT, 0};
    return poll(&output, 1, 0) > 0;
}

static void print_site(struct output *out, const struct target *target, const struct site *site)
{
    const char *file = below_site_packages(site->file);
    file = file ?: path_below(target->header.stdlib, site->file);
    file = file ?: path_below(target->header.cwd, site->file) ?: site->file;
    print(out, STYLE_PLAIN, "  %s", file);
    if (site->line)
        print(out, STYLE_PLAIN, ":%d", site->line);
    if (site->function)
        print(out, STYLE_DIM, " in %s", site->function);
}

void live_print(struct live *live, const struct target *target, const struct open_track *track)
{
    const struct open_span *module = track_top(track);
    /* `from package import name` may search for a submodule of that name. Finding none is not worth
     * printing. */
    if (module->result == RESULT_NOT_FOUND && module->module.part == STEP_FROMLIST)
        return;
    if (!is_writable(live)) {
        live->skipped++;
        return;
    }
    struct output *out = &live->out;
    int indent = 0;
    for (const struct open_span *span = track->spans; span < module; span++)
        indent += span->category == CATEGORY_MODULE && indent < MOST_INDENT ? 2 : 0;
    if (live->shows_pids)
        print(out, STYLE_DIM, "%7d ", target->python.pid);
    print(out, STYLE_PLAIN, "%9s  ",
          words_time(&out->arena, (int64_t)(track->latest_ns - module->start_ns)));
    print(out, STYLE_NAME, "%*s%-*s", indent, "", NAME_COLUMNS - indent, module->name);
    const struct open_span *import = module > track->spans ? module - 1 : NULL;
    if (import && import->import.site.file)
        print_site(out, target, &import->import.site);
    if (module->result == RESULT_NOT_FOUND)
        print(out, STYLE_WARNING, "  not found");
    else if (module->result == RESULT_RAISED)
        print(out, STYLE_ERROR, "  raised %s", module->failure.error ?: "an exception");
    print_newline(out);
    fflush(out->stream);
    arena_reset(&out->arena);
}

void live_finish(struct live *live)
{
    if (live->skipped)
        print_line(&live->out, STYLE_WARNING, "The output was blocked, so only the trace has %s.",
                   words_count(&live->out.arena, live->skipped, "more load"));
}
