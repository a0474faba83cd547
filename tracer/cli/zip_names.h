/* The names of a zip file's members. */
#ifndef IMPORTTRACE_CLI_ZIP_NAMES_H
#define IMPORTTRACE_CLI_ZIP_NAMES_H

#include "cli/shared_library.h"

/* False, with nothing to free, unless `image` ends in a zip directory of the 32-bit kind. */
bool zip_names_read(const void *image, size_t size, struct arena *arena, struct found_names *found);

#endif
