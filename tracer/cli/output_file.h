/* The file that an output option names. An earlier file stays as it is until output_close finds the
 * new one whole, with a status other than STATUS_BAD_INPUT. Only one may be open at a time. */
#ifndef IMPORTTRACE_CLI_OUTPUT_FILE_H
#define IMPORTTRACE_CLI_OUTPUT_FILE_H

#include "base/output.h"

/* For a page, picture, report or export, which is as private as a trace. NULL and "-" mean standard
 * output, which cannot fail. Otherwise prints the error. It never replaces a trace or a log. */
bool output_open(struct output *out, const char *path);

/* The same for a file that is meant for the project. It has the usual mode, or that of the file
 * which it replaces. */
bool output_open_for_project(struct output *out, const char *path);

/* A private file with a name of our choosing, which is then `out->path`: STEM.EXTENSION, or else
 * STEM-2.EXTENSION and so on. It follows no link, and replaces only a file of this user's whose
 * first bytes satisfy `is_ours`. */
bool output_open_unnamed(struct output *out, const char *stem, const char *extension,
                         bool (*is_ours)(const char *start));

#endif
