/* Where an entry of sys.path came from. */
#include "analysis/doctor/facts/facts.h"

static const char *pth_file_naming(struct doctor *doctor, const struct search_path *path,
                                   const char *folder)
{
    for (size_t i = 0; i < path->count; i++) {
        const struct path_entry *site = &path->entries[i];
        for (size_t k = 0; site->names && k < site->names->count; k++) {
            if (strcmp(name_tail(site->names->items[k]), "pth") != 0)
                continue;
            const char *file = path_from(doctor->arena, site->folder, site->names->items[k]);
            const struct string_list *lines =
                doctor->file_system->read(doctor->file_system, QUERY_LINES, file);
            for (size_t n = 0; lines && n < lines->count; n++)
                if (*lines->items[n] &&
                    strcmp(path_from(doctor->arena, site->folder, lines->items[n]), folder) == 0)
                    return file;
        }
    }
    return NULL;
}

static size_t index_in(struct doctor *doctor, const struct args *record, const char *folder)
{
    const struct string_list *entries = arg_list(record, KEY_PATH);
    for (size_t i = 0; i < entries->count; i++)
        if (strcmp(path_from(doctor->arena, arg_text_or(record, KEY_CWD, "/"), entries->items[i]),
                   folder) == 0)
            return i;
    return SIZE_MAX;
}

const char *path_entry_source(struct doctor *doctor, const struct span *span, const char *folder)
{
    const struct process *process = process_of(span);
    for (size_t left = doctor->profile->process_count;
         left && process->parent && arg_flag(process->header, KEY_FORKED); left--)
        process = process->parent;
    const char *stdlib = arg_text(process->header, KEY_STDLIB), *script = main_file(doctor, span);
    /* The first record is from before Python adds the script's folder, unless tracing began late.
     * PYTHONPATH's entries then stand before the standard library. */
    const struct args *first = process->path_count ? process->paths[0].args : NULL;
    if (!stdlib || !first || arg_text(first, KEY_MAIN))
        return NULL;
    size_t index = index_in(doctor, first, folder), own = index_in(doctor, first, stdlib);
    if (own != SIZE_MAX && index < own)
        return "through PYTHONPATH";
    const char *pth = pth_file_naming(doctor, search_path_at(doctor, span), folder);
    if (pth)
        return FORMAT(doctor, "through %s", pth);
    if (index != SIZE_MAX || TEXT_IS_ONE_OF(basename(folder), "site-packages", "dist-packages"))
        return NULL;
    struct invocation invocation = invocation_of(doctor, process);
    if (invocation.module || !invocation.program || text_after(invocation.program, " -")) {
        if (arg_is(process->header, KEY_CWD, folder))
            return "as the working directory";
    } else if (script && strcmp(path_folder(doctor->arena, canonical_path(doctor, span, script)),
                                folder) == 0) {
        return "as the script's folder";
    }
    return "since code added it as the program ran";
}
