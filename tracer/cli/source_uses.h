/* Asks Python's parser when the names of import statements are used. */
#ifndef IMPORTTRACE_CLI_SOURCE_USES_H
#define IMPORTTRACE_CLI_SOURCE_USES_H

#include "analysis/uses/reading.h"

source_reader source_uses_read;

#endif
