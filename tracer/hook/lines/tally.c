#include "hook/lines/tally.h"

enum {
    FIRST_CAPACITY = 32,
    CALLEES_TO_SEARCH = 32,
    NUMBERS_BYTES = 4 * 21
};

/* Gives the array with room for one more, or NULL. */
static void *with_room(void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    size_t wanted = count ? 2 * count : FIRST_CAPACITY;
    int program_errno = errno;
    items = realloc(items, wanted * size);
    errno = program_errno;
    if (items)
        *capacity = wanted;
    return items;
}

static void add(struct elapsed *sum, struct elapsed more)
{
    *sum = elapsed_sum(*sum, more);
}

struct timed_statement *tally_running(const struct tally *tally)
{
    return tally->count ? &tally->statements[tally->count - 1] : NULL;
}

bool tally_enter_line(struct tally *tally, int line)
{
    struct timed_statement *running = tally_running(tally);
    if (!running || line > running->last) {
        struct timed_statement *all =
            with_room(tally->statements, tally->count, &tally->capacity, sizeof *all);
        if (all) {
            tally->statements = all;
            all[tally->count++] = (struct timed_statement){.first = line, .last = line};
        }
        return all;
    }
    for (; tally->count > 1 && running[-1].last >= line; running--, tally->count--) {
        running[-1].last = running->last;
        add(&running[-1].elapsed, running->elapsed);
        running[-1].is_fast_loop |= running->is_fast_loop;
    }
    running->first = Py_MIN(running->first, line);
    tally->first_unwritten = Py_MIN(tally->first_unwritten, tally->count - 1);
    return true;
}

void tally_add_time(struct tally *tally, struct elapsed elapsed)
{
    add(&tally_running(tally)->elapsed, elapsed);
    tally->unwritten_ns += elapsed.time_ns;
}

bool tally_add_call(struct tally *tally, const struct callee_name *name, struct elapsed elapsed)
{
    int line = tally_running(tally)->first;
    for (size_t back = 1; back <= tally->callee_count && back <= CALLEES_TO_SEARCH; back++) {
        struct timed_callee *callee = &tally->callees[tally->callee_count - back];
        if (callee->line < line)
            break;
        if (callee->name.length == name->length &&
            memcmp(callee->name.bytes, name->bytes, name->length) == 0) {
            callee->count++;
            add(&callee->elapsed, elapsed);
            return true;
        }
    }
    struct timed_callee *all =
        with_room(tally->callees, tally->callee_count, &tally->callee_capacity, sizeof *all);
    if (all) {
        tally->callees = all;
        all[tally->callee_count++] = (struct timed_callee){line, 1, elapsed, *name};
    }
    return all;
}

static char *number_before(char *end, uint64_t number, char separator)
{
    *--end = separator;
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

/* snprintf would be most of what this switch costs. */
static void write_item(struct writer *writer, int line, uint64_t number, struct elapsed elapsed,
                       const char *rest, unsigned length)
{
    char item[NUMBERS_BYTES + sizeof(struct callee_name)];
    char *start = item + NUMBERS_BYTES, *end = length ? start + length : start - 1;
    if (length)
        memcpy(start, rest, length);
    if (elapsed.queued_ns)
        start = number_before(start, elapsed.queued_ns, ' ');
    start = number_before(start, elapsed.time_ns, elapsed.queued_ns ? '/' : ' ');
    start = number_before(number_before(start, number, ' '), (uint64_t)line, ' ');
    writer_item(writer, (struct text){start, (unsigned)(end - start), TEXT_UTF8});
}

void tally_write(struct tally *tally, struct writer *writer)
{
    writer_list(writer, KEY_LINES);
    for (size_t i = tally->first_unwritten; i < tally->count; i++) {
        const struct timed_statement *each = &tally->statements[i];
        write_item(writer, each->first, (uint64_t)each->last, each->elapsed, "+",
                   each->is_fast_loop);
    }
    writer_list_done(writer);
    if (tally->callee_count) {
        writer_list(writer, KEY_CALLEES);
        for (size_t i = 0; i < tally->callee_count; i++) {
            const struct timed_callee *each = &tally->callees[i];
            write_item(writer, each->line, each->count, each->elapsed, each->name.bytes,
                       each->name.length);
        }
        writer_list_done(writer);
    }
    tally_forget_times(tally);
}

void tally_forget_times(struct tally *tally)
{
    for (size_t i = tally->first_unwritten; i < tally->count; i++)
        tally->statements[i].elapsed = (struct elapsed){0};
    tally->first_unwritten = tally->count ? tally->count - 1 : 0;
    tally->callee_count = 0;
    tally->unwritten_ns = 0;
}

void tally_free(struct tally *tally)
{
    free(tally->statements);
    free(tally->callees);
}
