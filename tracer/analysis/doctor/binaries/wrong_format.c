/* A file that has the name of a shared library for this machine, and is something else. */
#include "analysis/doctor/binaries/binaries.h"

static bool starts(const struct file_head *head, const char *magic)
{
    return memcmp(head->bytes, magic, strlen(magic)) == 0;
}

static bool is_linker_script(const struct file_head *head)
{
    return starts(head, "/* GNU ld script") || starts(head, "INPUT(") || starts(head, "GROUP");
}

/* What is wrong with it, or NULL. */
static const char *fault_of(struct doctor *doctor, const struct span *span,
                            const struct file_head *head)
{
    if (starts(head, "\xCF\xFA\xED\xFE") || starts(head, "\xCA\xFE\xBA\xBE"))
        return "was built for macOS, and this is Linux";
    if (is_linker_script(head))
        return "is a script for the compiler's linker, not a library";
    if (starts(head, "MZ"))
        return "was built for Windows, and this is Linux";
    if (!starts(head, "\177ELF"))
        return head->size ? "is not a shared library" : "is empty";
    const char *machine = elf_machine(head), *own = python_machine(doctor, span);
    if (machine && own && machine != own)
        return FORMAT(doctor, "was built for %s, and this Python is for %s", machine, own);
    return head->size < (int64_t)sizeof head->bytes
               ? FORMAT(doctor, "is cut short, at %s",
                        words_count(doctor->arena, head->size, "byte"))
               : NULL;
}

/* pybind11 checks for itself, since a file called x.so says nothing of its Python. */
static bool explain_other_python(struct doctor *doctor, const struct import_error *error)
{
    static const char words[] = "module was compiled for ";
    const char *said = error->raised && error->message ? strstr(error->message, words) : NULL;
    if (!said || !arg_is(error->raised->args, KEY_KIND, KIND_EXTENSION))
        return false;
    struct finding *finding = error_report(doctor, error, FINDING_WRONG_FORMAT, error->name);
    finding->message = FORMAT(doctor, "%s was built for %s, and this is Python 3.%ld.", error->name,
                              text_before(doctor->arena, said + strlen(words), ","),
                              python_minor(process_of(error->root)));
    suggest_own_build(doctor, finding, distribution_of_module(doctor, error->raised));
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

static void suggest_versioned(struct doctor *doctor, struct finding *finding, const char *script)
{
    const char *library = names_starting(names_in(doctor, path_folder(doctor->arena, script)),
                                         FORMAT(doctor, "%s.", basename(script)));
    finding->fix = FORMAT(doctor, "Open the library by its versioned name%s%s.",
                          library ? ", " : "", library ? library : "");
}

static bool explain(struct doctor *doctor, const struct import_error *error)
{
    if (explain_other_python(doctor, error))
        return true;
    struct link_error link;
    struct file_head head;
    if (!link_error_of(doctor, error, "", &link))
        return false;
    /* The linker says that it cannot find a library of another machine. */
    size_t count;
    const struct library *needed = libraries_needed(doctor, link.extension, &count);
    for (size_t i = 0; i < count; i++)
        if (needed[i].file && strcmp(needed[i].name, link.subject) == 0)
            link.subject = needed[i].file;
    const char *fault =
        strstr(basename(link.subject), ".so") && doctor->file_system->head(link.subject, &head)
            ? fault_of(doctor, error->root, &head)
            : NULL;
    if (!fault)
        return false;
    struct finding *finding = link_error_report(doctor, &link, FINDING_WRONG_FORMAT);
    bool is_pointer = starts(&head, "version https://git-lfs");
    finding->message = FORMAT(doctor, "%s %s.", short_path(error->root, link.subject),
                              is_pointer ? "is a Git LFS pointer, not the library itself" : fault);
    const struct distribution *owner = distribution_of(doctor, error->root, link.subject);
    if (is_pointer)
        finding->fix = "Run `git lfs pull` in the repository that it came from.";
    else if (is_linker_script(&head))
        suggest_versioned(doctor, finding, link.subject);
    else
        suggest_own_build(doctor, finding, owner);
    mark_if_swallowed(doctor, finding, error, false);
    return true;
}

const struct diagnosis wrong_format_diagnosis = {.explain = explain};
