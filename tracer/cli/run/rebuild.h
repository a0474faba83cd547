/* The command that installs this copy again, with a recorder for one more interpreter. */
#ifndef IMPORTTRACE_CLI_RUN_REBUILD_H
#define IMPORTTRACE_CLI_RUN_REBUILD_H

/* A sentence, a newline and the command. `bin` and `site` are this install's folders, and end in a
 * slash. */
const char *rebuild_advice(const char *bin, const char *site, const char *python);

#endif
