#include "render/export/export.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/describe.h"
#include "analysis/ranking.h"
#include "render/colours.h"
#include "render/page/assets.h"

/* Pixels. Text is monospaced, so its width is known without the font. */
enum {
    WIDTH = 1000,
    MARGIN = 14,
    GRAPH_TOP = 58,
    ROW = 19,
    CHARACTER = 7,
    LINE_CHARACTERS = (WIDTH - 2 * MARGIN) / CHARACTER,
    MOST_ROWS = 32,
    MOST_KEY_CHARACTERS = 18
};

struct drawing {
    struct output *out;
    const struct analysis *analysis;
    struct colours colours;
    double scale; /* pixels for a nanosecond */
};

/* The bytes that the first `most` characters take. */
static size_t prefix_length(const char *text, size_t most)
{
    size_t length = 0;
    for (; text[length]; length++)
        if ((text[length] & 0xC0) != 0x80 && !most--)
            break;
    return length;
}

static bool fits(const char *text, size_t room)
{
    return !text[prefix_length(text, room)];
}

static const char *shortened(struct output *out, const char *text, size_t room)
{
    if (fits(text, room))
        return text;
    return arena_printf(&out->arena, "%.*s…", (int)prefix_length(text, room - 1), text);
}

/* `print` spells out the characters that XML forbids. */
static void write_text(struct output *out, const char *text)
{
    while (*text) {
        size_t plain = strcspn(text, "&<>");
        print(out, STYLE_PLAIN, "%.*s", (int)plain, text);
        text += plain;
        if (*text)
            fprintf(out->stream, "&#%d;", *text++);
    }
}

static void write_line(struct output *out, const char *style, int x, int y, const char *text)
{
    fprintf(out->stream, "<text class=\"%s\" x=\"%d\" y=\"%d\">", style, x, y);
    write_text(out, text);
    fputs("</text>\n", out->stream);
}

static bool is_wide_enough(const struct drawing *drawing, const struct frame *frame)
{
    return (double)frame->time_ns * drawing->scale >= 1;
}

/* The last parts of a module's name say the most. */
static const char *label_of(struct output *out, const struct frame *frame, size_t room)
{
    const char *name = frame->name;
    const char *full =
        arena_printf(&out->arena, "%s %s", name, words_time(&out->arena, frame->time_ns));
    if (fits(full, room))
        return full;
    while (frame->module && !fits(name, room) && strchr(name + 1, '.'))
        name = strchr(name + 1, '.');
    return shortened(out, name, room);
}

static void write_box(struct drawing *drawing, const struct frame *frame, double x)
{
    struct output *out = drawing->out;
    double width = (double)frame->time_ns * drawing->scale;
    double drawn = width > 2 ? width - 1 : width / 2;
    int y = GRAPH_TOP + (int)frame->depth * ROW;
    bool troubled = frame->module && frame->state != MODULE_LOADED;
    fprintf(out->stream, "<g class=\"%s\"><title>", colour_of_frame(&drawing->colours, frame));
    write_text(out, arena_printf(&out->arena, "%s: %s%s%s", frame->name,
                                 words_time(&out->arena, frame->time_ns), troubled ? ", " : "",
                                 troubled ? module_state_names[frame->state] : ""));
    fprintf(out->stream, "</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"%s/>", x, y,
            drawn, ROW - 1, frame->state == MODULE_UNFINISHED ? " class=\"unfinished\"" : "");
    if (width >= 6 + 4 * CHARACTER) {
        /* The inner svg clips characters that are wider than the rest. */
        fprintf(out->stream, "<svg x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\">", x, y, drawn,
                ROW);
        write_line(out, "label", 4, 13, label_of(out, frame, (size_t)(width - 6) / CHARACTER));
        fputs("</svg>", out->stream);
    }
    fputs("</g>\n", out->stream);
    for (const struct frame *child = frame->first_child;
         child && child->depth < MOST_ROWS && is_wide_enough(drawing, child);
         child = child->next_sibling) {
        write_box(drawing, child, x);
        x += (double)child->time_ns * drawing->scale;
    }
}

/* Returns where the next one starts. */
static int write_key(struct output *out, int x, int y, const char *colour, const char *name)
{
    name = shortened(out, name, MOST_KEY_CHARACTERS);
    int next = x + 30 + CHARACTER * (int)strlen(name);
    if (next > WIDTH)
        return x;
    fprintf(out->stream,
            "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"10\" height=\"10\" rx=\"3\"/>", colour, x,
            y - 9);
    write_line(out, "guide", x + 15, y, name);
    return next;
}

static void write_legend(struct drawing *drawing, int y)
{
    size_t count, owned[OWNER_COUNT] = {0};
    const struct package **packages =
        rank_packages(&drawing->out->arena, &drawing->analysis->profile, MEASURE_TOTAL, &count);
    for (size_t i = 0; i < count; i++)
        owned[packages[i]->owner]++;
    int x = MARGIN;
    bool has_others = false;
    if (owned[OWNER_USER])
        x = write_key(drawing->out, x, y, "user-0", "your code");
    if (owned[OWNER_STDLIB])
        x = write_key(drawing->out, x, y, "stdlib-0", "standard library");
    for (size_t i = 0; i < count; i++) {
        const char *colour = colour_of_package(&drawing->colours, packages[i]);
        if (strstr(colour, "installed") == colour)
            x = write_key(drawing->out, x, y, colour, packages[i]->name);
        has_others |= strcmp(colour, "other-0") == 0;
    }
    if (has_others)
        write_key(drawing->out, x, y, "other-0", "other packages");
}

struct lines {
    const char **items;
    size_t count;
};

static void add_wrapped(struct lines *lines, struct arena *arena, const char *text)
{
    while (*text) {
        size_t length = prefix_length(text, LINE_CHARACTERS);
        const char *space = text[length] ? memrchr(text, ' ', length) : NULL;
        if (space)
            length = (size_t)(space - text) + 1;
        APPEND(lines->items, lines->count, arena_printf(arena, "%.*s", (int)length, text));
        text += length;
    }
}

static void write_heading(struct drawing *drawing, int height, bool retained)
{
    struct output *out = drawing->out;
    const struct profile *profile = &drawing->analysis->profile;
    const char *total =
        arena_printf(&out->arena, "%s importing %s", words_time(&out->arena, profile->total_ns),
                     words_count(&out->arena, profile->loaded_count, "module"));
    if (profile->process_count > 1)
        total = arena_printf(&out->arena, "%s, summed over %zu processes", total,
                             profile->process_count);
    fprintf(out->stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\">\n<style>\n%s"
            "text { fill: currentColor; font: 11.5px Menlo, Consolas, monospace }\n"
            "text.canvas { font: bold 17px system-ui, sans-serif }\n"
            "text.guide, text.canvas { fill: currentColor }\n"
            ".unfinished { stroke: #d4372d; stroke-dasharray: 4 3 }\n"
            "</style>\n<rect class=\"canvas\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n",
            WIDTH, height, WIDTH, height, viewer_palette, WIDTH, height);
    write_line(out, "canvas", MARGIN, 28, total);
    const char *command = words_command_line(&out->arena, profile->processes[0]);
    write_line(out, "guide", MARGIN, 47,
               arena_printf(&out->arena, "%s · each module under the one that %s",
                            shortened(out, command, LINE_CHARACTERS - 52),
                            retained ? "retains it" : "imported it first"));
}

void export_svg(struct output *out, const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    bool retained = report->order == MEASURE_RETAINED;
    struct flame flame = retained ? flame_of_retention(analysis) : flame_of_nesting(analysis);
    int64_t total_ns = flame.frames[0]->time_ns;
    struct drawing drawing = {out, analysis, colours_choose(&analysis->profile),
                              total_ns ? (WIDTH - 2 * MARGIN) / (double)total_ns : 0};
    int rows = 0;
    for (size_t i = 0; i < flame.count; i++)
        if (is_wide_enough(&drawing, flame.frames[i]) && (int)flame.frames[i]->depth >= rows)
            rows = (int)flame.frames[i]->depth + 1;
    struct lines notes = {0};
    const struct alerts *alerts = &analysis->evidence.alerts;
    for (size_t i = 0; i < alerts->count; i++)
        add_wrapped(&notes, &out->arena, alert_headline(&out->arena, alerts->items[i]));
    if (rows > MOST_ROWS) {
        add_wrapped(&notes, &out->arena,
                    arena_printf(&out->arena, "Only the first %d of %d levels are drawn.",
                                 MOST_ROWS, rows));
        rows = MOST_ROWS;
    }
    for (size_t i = 0; i < analysis->notes.count; i++)
        add_wrapped(&notes, &out->arena, analysis->notes.items[i]);

    int legend_y = GRAPH_TOP + (rows + 1) * ROW;
    write_heading(&drawing, legend_y + (int)notes.count * ROW + MARGIN, retained);
    if (total_ns)
        write_box(&drawing, flame.frames[0], MARGIN);
    write_legend(&drawing, legend_y);
    for (size_t i = 0; i < notes.count; i++)
        write_line(out, "guide", MARGIN, legend_y + (int)(i + 1) * ROW, notes.items[i]);
    fputs("</svg>\n", out->stream);
    free(notes.items);
    colours_free(&drawing.colours);
    flame_free(&flame);
}
