#include "analysis/doctor/binaries/binaries.h"

#include <elf.h>

enum {
    MOST_LIBRARIES = 200,
    MACHINE_OFFSET = 18
};

bool link_error_of(struct doctor *doctor, const struct import_error *error, const char *words,
                   struct link_error *link)
{
    const char *message = error->raised ? error_message(error) : NULL;
    const char *end = message ? strstr(message, FORMAT(doctor, ": %s", words)) : NULL;
    if (!end)
        return false;
    /* A module may quote the linker inside a message of its own. */
    bool is_extension = arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION);
    const char *start = end;
    while (start > message && start[-1] != '\n' && (start[-1] != ' ' || *message == '/'))
        start--;
    *link = (struct link_error){
        .error = error,
        .extension =
            is_extension ? absolute_at(doctor, error->root, origin_of(error->raised)) : NULL,
        .subject = FORMAT(doctor, "%.*s", (int)(end - start), start),
        .detail = text_before(doctor->arena, end + strlen(": ") + strlen(words), "\n")};
    if (strchr(link->subject, '/'))
        link->subject = absolute_at(doctor, error->root, link->subject);
    return link->subject && *link->subject;
}

struct finding *link_error_report(struct doctor *doctor, const struct link_error *link,
                                  enum finding_kind kind)
{
    return error_report(doctor, link->error, kind, link->error->name);
}

const struct string_list *library_table(struct doctor *doctor, const char *file,
                                        enum path_query query)
{
    static const struct string_list none;
    const struct string_list *table =
        file ? doctor->file_system->read(doctor->file_system, query, file) : NULL;
    return table ? table : &none;
}

static const char *on_run_path(struct doctor *doctor, const char *file, const char *name)
{
    const struct string_list *paths = library_table(doctor, file, QUERY_RUN_PATH);
    for (size_t i = 0; i < paths->count; i++) {
        for (const char *rest = paths->items[i]; *rest; rest += strspn(rest, ":")) {
            const char *folder = text_before(doctor->arena, rest, ":");
            rest += strlen(folder);
            const char *below = text_after(folder, "$ORIGIN");
            below = below ? below : text_after(folder, "${ORIGIN}");
            if (below)
                folder = FORMAT(doctor, "%s%s", path_folder(doctor->arena, file), below);
            folder = path_from(doctor->arena, "/", folder);
            if (folder_has(doctor, folder, name))
                return path_from(doctor->arena, folder, name);
        }
    }
    return NULL;
}

struct library *libraries_needed(struct doctor *doctor, const char *file, size_t *count)
{
    struct library *found = NULL;
    *count = 0;
    for (size_t next = 0; next <= *count && *count < MOST_LIBRARIES; next++) {
        const char *asker = next ? found[next - 1].file : file;
        const struct string_list *names = library_table(doctor, asker, QUERY_NEEDED);
        for (size_t i = 0; i < names->count && *count < MOST_LIBRARIES; i++) {
            size_t k = 0;
            while (k < *count && strcmp(found[k].name, names->items[i]) != 0)
                k++;
            if (k < *count)
                continue;
            const char *path = on_run_path(doctor, asker, names->items[i]);
            struct library library = {FORMAT(doctor, "%s", names->items[i]),
                                      path ? path : on_run_path(doctor, file, names->items[i])};
            ARENA_APPEND(doctor->arena, found, *count, library);
        }
    }
    return found;
}

const char *elf_machine(const struct file_head *head)
{
    static const struct {
        unsigned number;
        const char *name;
    } machines[] = {{EM_386, "i686"},   {EM_X86_64, "x86_64"},   {EM_ARM, "32-bit arm"},
                    {EM_S390, "s390x"}, {EM_AARCH64, "aarch64"}, {EM_PPC64, "ppc64"},
                    {EM_RISCV, "riscv"}};
    bool big = head->bytes[EI_DATA] == ELFDATA2MSB;
    unsigned number =
        head->bytes[MACHINE_OFFSET + big] | (unsigned)head->bytes[MACHINE_OFFSET + !big] << 8;
    for (size_t i = 0; memcmp(head->bytes, ELFMAG, SELFMAG) == 0 && i < COUNT_OF(machines); i++)
        if (machines[i].number == number)
            return machines[i].name;
    return NULL;
}

const char *python_machine(struct doctor *doctor, const struct span *span)
{
    struct file_head head;
    const char *file = arg_text(process_of(span)->header, KEY_EXECUTABLE);
    return file && doctor->file_system->head(file, &head) ? elf_machine(&head) : NULL;
}

const char *project_words(struct doctor *doctor, const struct span *module)
{
    const struct distribution *owner = distribution_of_module(doctor, module);
    return owner ? owner->title : name_head(doctor->arena, module->name);
}

const char *command_preloading(struct doctor *doctor, const struct span *span, const char *library)
{
    struct invocation invocation = invocation_of(doctor, process_of(span));
    invocation.prefix = FORMAT(doctor, "%sLD_PRELOAD=%s ", invocation.prefix,
                               words_shell_quoted(doctor->arena, library));
    return invocation_command(doctor, &invocation);
}

void suggest_own_build(struct doctor *doctor, struct finding *finding,
                       const struct distribution *owner)
{
    finding->fix = FORMAT(doctor,
                          "Install or build %s with this Python, on this kind of machine. A copy "
                          "of another's files will not do.",
                          owner ? owner->title : "it");
    finding->command = command_reinstall(doctor, finding->span, owner);
}
