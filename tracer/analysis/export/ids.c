#include "analysis/export/ids.h"

#include <inttypes.h>
#include <stdio.h>

/* 128-bit FNV-1a. Users store these ids, so what goes into one must never change. */
typedef unsigned __int128 digest;

#define FNV_OFFSET ((digest)0x6C62272E07BB0142 << 64 | 0x62B821756295C58D)
#define FNV_PRIME ((digest)1 << 88 | 0x13B)

static digest with_text(digest sum, const char *text)
{
    do
        sum = (sum ^ (unsigned char)*text) * FNV_PRIME;
    while (*text++);
    return sum;
}

static digest with_number(digest sum, int64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    return with_text(sum, text);
}

static struct id id_of(digest sum)
{
    struct id id;
    /* Samplers take a trace id for random, and FNV barely spreads its last bytes. */
    sum = (sum ^ sum >> 64) * FNV_OFFSET;
    uint64_t high = (uint64_t)(sum >> 64);
    snprintf(id.text, sizeof id.text, "%016" PRIx64 "%016" PRIx64, high, (uint64_t)sum ^ high);
    return id;
}

struct id id_of_process(const struct process *process)
{
    digest sum = with_text(FNV_OFFSET, arg_text_or(process->header, KEY_IDENTITY, ""));
    sum = with_number(sum, arg_number(process->header, KEY_START_TIME));
    sum = with_number(with_number(sum, process->pid), process->start_ns);
    /* A log has no pid and no clock: only its figures tell it from another. */
    for (size_t i = 0; process_is_log(process) && i < process->span_count; i++)
        sum = with_number(with_text(sum, process->spans[i]->name), process->spans[i]->end_ns);
    return id_of(sum);
}

struct id id_of_module(const struct id *process, const char *name)
{
    return id_of(with_text(with_text(FNV_OFFSET, process->text), name));
}

struct id id_of_span(const struct id *process, const struct span *span)
{
    digest sum = with_text(with_text(FNV_OFFSET, process->text), span->name);
    return id_of(with_number(with_number(sum, span->track->id), span->start_ns));
}
