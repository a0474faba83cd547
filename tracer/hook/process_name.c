#include "hook/process_name.h"

#include <sys/prctl.h>

#include "hook/hits.h"
#include "hook/peek.h"
#include "trace/write/private_text.h"

enum {
    NAME_BYTES = 128
};

static char first_title[NAME_BYTES], written[NAME_BYTES];
static unsigned written_in;
static const char *title;

/* setproctitle and its like overwrite argv[0] where it lies. */
__attribute__((constructor)) static void remember_title(void)
{
    title = program_invocation_name;
    snprintf(first_title, sizeof first_title, "%s", title);
}

static bool name_from_multiprocessing(char name[NAME_BYTES])
{
    OWNED module = peek_module("multiprocessing.process");
    OWNED process = dict_item(peek_namespace(module), NAME("_current_process"));
    OWNED given = peek_attribute(process, NAME("_name"));
    if (!is_string(given) || peek_equals(given, TEXT("MainProcess")))
        return false;
    OWNED bytes = PyUnicode_AsUTF8String(given);
    PyErr_Clear();
    return bytes && snprintf(name, NAME_BYTES, "%s", PyBytes_AS_STRING(bytes)) > 0;
}

/* The kernel keeps a name for each thread, and the first thread's is the process's. */
static bool name_from_kernel(char name[NAME_BYTES])
{
    return gettid() == getpid() && prctl(PR_GET_NAME, name) == 0 &&
           strncmp(name, "python", strlen("python")) != 0;
}

void process_name_write(struct writer *writer, unsigned generation)
{
    SET_EXCEPTION_ASIDE(pending);
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%s", title);
    bool has_title = strcmp(name, first_title) != 0;
    if (!has_title && !name_from_multiprocessing(name) && !name_from_kernel(name))
        return;
    if (written_in == generation && strcmp(name, written) == 0)
        return;
    written_in = generation;
    memcpy(written, name, sizeof written);
    writer_metadata(writer, METADATA_PROCESS_NAME, &threadless_track, writer_now_ns());
    private_text_write(writer, KEY_NAME, has_title ? redact_title : redact_message,
                       text_from_string(name));
    writer_done(writer);
}
