/* Recognises a command that is run again, though its words may hold secrets. */
#ifndef IMPORTTRACE_CLI_RUN_COMMAND_DIGEST_H
#define IMPORTTRACE_CLI_RUN_COMMAND_DIGEST_H

#include <stddef.h>
#include <stdint.h>

/* Equal for the same words in the same directory on the same machine. Its key is in no trace, so
 * whoever is sent one cannot test guesses at a password against it. */
const char *command_digest(char *const *words);

/* SipHash-2-4, which libc and zlib lack. */
uint64_t siphash(const uint64_t key[2], const void *data, size_t length);

#endif
