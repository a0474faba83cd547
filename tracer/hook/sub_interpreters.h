/* Notices sub-interpreters that the recorder never reached. It gets into one through its .pth
 * file, which does nothing when tracing was started from code. */
#ifndef IMPORTTRACE_HOOK_SUB_INTERPRETERS_H
#define IMPORTTRACE_HOOK_SUB_INTERPRETERS_H

#include <stdbool.h>

/* The hooks are now set in the current interpreter, which is the `first` of this trace or not. */
void sub_interpreters_add_traced(bool first);

/* Writes a note if any other has been alive since the trace began. */
void sub_interpreters_note_untraced(void);

#endif
