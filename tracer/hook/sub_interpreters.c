#include "hook/sub_interpreters.h"

#include "hook/peek.h"
#include "hook/recorder.h"

#define TRACED_KEY "importtrace.traced"

/* Of all that were ever created: those that are traced, gone before the trace, or noted. */
static _Atomic int64_t accounted;

void sub_interpreters_add_traced(bool first)
{
    bool is_new = !interpreter_data(TRACED_KEY) && interpreter_add_data(TRACED_KEY, 1, NULL);
    if (!first) {
        accounted += is_new;
        return;
    }
    int64_t alive = 0;
    for (PyInterpreterState *each = PyInterpreterState_Head(); each;
         each = PyInterpreterState_Next(each))
        alive++;
    accounted = interpreters_created() - alive + 1;
}

void sub_interpreters_note_untraced(void)
{
    int64_t created = interpreters_created(), missed = created - accounted;
    struct writer *writer = missed > 0 && recorder_has_file() ? recorder_acquire() : NULL;
    if (!writer)
        return;
    accounted = created;
    struct track_clock track = {(uint32_t)writer->pid, writer->latest_ns};
    writer_metadata(writer, METADATA_NOTE, &track, writer_now_ns());
    writer_string(writer, KEY_KIND, NOTE_LOST_EVENTS);
    writer_integer(writer, KEY_COUNT, missed);
    writer_string(writer, KEY_MESSAGE,
                  "A sub-interpreter ran without the recorder, so its imports are missing. "
                  "'importtrace run' and -X importtrace follow sub-interpreters.");
    writer_done(writer);
    recorder_release();
}
