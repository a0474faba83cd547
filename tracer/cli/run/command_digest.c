#include "cli/run/command_digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/command.h"

static uint64_t rotate(uint64_t value, int bits)
{
    return value << bits | value >> (64 - bits);
}

static void mix(uint64_t v[4], int rounds)
{
    while (rounds-- > 0) {
        v[0] += v[1];
        v[1] = rotate(v[1], 13) ^ v[0];
        v[2] += v[3];
        v[3] = rotate(v[3], 16) ^ v[2];
        v[0] = rotate(v[0], 32) + v[3];
        v[3] = rotate(v[3], 21) ^ v[0];
        v[2] += v[1];
        v[1] = rotate(v[1], 17) ^ v[2];
        v[2] = rotate(v[2], 32);
    }
}

uint64_t siphash(const uint64_t key[2], const void *data, size_t length)
{
    uint64_t v[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                     key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
    for (size_t start = 0; start <= length; start += 8) {
        uint64_t word = length - start < 8 ? (uint64_t)length << 56 : 0;
        for (size_t i = 0; i < 8 && start + i < length; i++)
            word |= (uint64_t)((const uint8_t *)data)[start + i] << 8 * i;
        v[3] ^= word;
        mix(v, 2);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    mix(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

/* The key of the digest. Most containers have no machine id, so the boot id stands in, and lasts
 * until the host restarts. A machine id that comes with a public image is not secret, so the key
 * includes the time at which its file was unpacked. */
static const char *machine_secret(void)
{
    static const char *const paths[] = {"/etc/machine-id", "/proc/sys/kernel/random/boot_id"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char id[64] = "";
        struct stat status = {0};
        FILE *file = fopen(paths[i], "re");
        if (!file)
            continue;
        bool has_id = fgets(id, sizeof id, file) && strlen(id) >= 32;
        if (i == 0)
            fstat(fileno(file), &status);
        fclose(file);
        if (has_id)
            return arena_printf(command_arena, "%s %lld.%ld", id, (long long)status.st_ctim.tv_sec,
                                status.st_ctim.tv_nsec);
    }
    return "";
}

const char *command_digest(char *const *words)
{
    const char *secret = machine_secret();
    uint64_t key[2] = {siphash((uint64_t[]){0, 0}, secret, strlen(secret)),
                       siphash((uint64_t[]){0, 1}, secret, strlen(secret))};
    char *here = getcwd(NULL, 0);
    uint64_t digest = 0;
    for (const char *word = here ?: ""; word; word = *words++)
        digest = siphash((uint64_t[]){key[0] ^ digest, key[1]}, word, strlen(word));
    free(here);
    return arena_printf(command_arena, "%016" PRIx64, digest);
}
