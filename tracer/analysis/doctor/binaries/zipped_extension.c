/* An extension inside a zip file, from which Python imports only source and bytecode. */
#include "analysis/doctor/binaries/binaries.h"

/* `entry` is an archive, or a folder inside one. Sets the archive, and gives the member. */
static const char *member_for(struct doctor *doctor, const char *entry, const char *tail,
                              const char **archive)
{
    struct file_head head;
    for (*archive = entry; !doctor->file_system->head(*archive, &head);
         *archive = path_folder(doctor->arena, *archive))
        if (names_in(doctor, *archive) || strcmp(*archive, "/") == 0)
            return NULL;
    const char *stem = path_below(*archive, FORMAT(doctor, "%s/%s.", entry, tail));
    const struct string_list *members = library_table(doctor, *archive, QUERY_MEMBERS);
    for (size_t i = 0; stem && i < members->count; i++)
        if (text_after(members->items[i], stem) && strcmp(name_tail(members->items[i]), "so") == 0)
            return members->items[i];
    return NULL;
}

static struct finding *explain(struct doctor *doctor, const struct absence *absence)
{
    const char *archive = NULL, *member = NULL;
    for (size_t i = 0; !member && absence->kind != ABSENT_ATTRIBUTE && i < absence->searched->count;
         i++)
        member = member_for(doctor, absence->searched->entries[i].folder, absence->tail, &archive);
    if (!member)
        return NULL;
    struct finding *finding =
        absence_report(doctor, absence, FINDING_ZIPPED_EXTENSION, absence->whole);
    finding->message =
        FORMAT(doctor, "%s is in %s, but Python cannot load an extension from a zip archive.",
               member, short_path(absence->span, archive));
    finding->fix = FORMAT(doctor,
                          "Unpack the archive and use the folder instead, or leave %s out of "
                          "it and install that.",
                          name_head(doctor->arena, absence->whole));
    struct invocation invocation = invocation_of(doctor, process_of(absence->span));
    const char *folder = FORMAT(doctor, "%s.unpacked", archive);
    const char *packed = invocation_path(doctor, &invocation, archive),
               *unpacked = invocation_path(doctor, &invocation, folder);
    const char *main = main_file(doctor, absence->span);
    if (main && path_below(archive, main) && !invocation.module) {
        invocation.program = FORMAT(doctor, " %s", unpacked);
        const char *command = invocation_command(doctor, &invocation);
        if (command)
            finding->command = FORMAT(doctor, "%s -m zipfile -e %s %s && %s", invocation.python,
                                      packed, unpacked, command);
    }
    return finding;
}

const struct diagnosis zipped_extension_diagnosis = {.explain_absence = explain};
