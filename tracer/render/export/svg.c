#include "render/export/export.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/describe.h"
#include "render/colours.h"
#include "render/page/assets.h"

/* Pixels. Text is monospaced, so its width is known without the font. */
enum {
    WIDTH = 1000,
    MARGIN = 14,
    HEADING = 58,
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
    bool retained, by_memory;
    double scale; /* pixels for a nanosecond or a KB */
    int top;      /* of the graph */
};

struct legend {
    struct legend_key {
        const char *colour, *name;
        int x, row;
    } * keys;
    size_t count;
    int next_x, rows;
};

static bool fits(const char *text, size_t room)
{
    return !text[utf8_prefix_length(text, room)];
}

static const char *shortened(struct output *out, const char *text, size_t room)
{
    if (fits(text, room))
        return text;
    return arena_printf(&out->arena, "%.*s…", utf8_prefix_length(text, room - 1), text);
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

static int64_t size_of(const struct drawing *drawing, const struct frame *frame)
{
    return drawing->by_memory ? frame->memory_kb : frame->time_ns;
}

static const char *size_words(const struct drawing *drawing, const struct frame *frame)
{
    return (drawing->by_memory ? words_memory : words_time)(&drawing->out->arena,
                                                            size_of(drawing, frame));
}

static double width_of(const struct drawing *drawing, const struct frame *frame)
{
    return (double)size_of(drawing, frame) * drawing->scale;
}

static bool is_drawn(const struct drawing *drawing, const struct frame *frame)
{
    return frame->depth < MOST_ROWS && width_of(drawing, frame) >= 1;
}

/* The last parts of a module's name say the most. */
static const char *label_of(const struct drawing *drawing, const struct frame *frame, size_t room)
{
    struct output *out = drawing->out;
    const char *name = frame->name;
    const char *full = arena_printf(&out->arena, "%s %s", name, size_words(drawing, frame));
    if (fits(full, room))
        return full;
    while (frame->module && !fits(name, room) && strchr(name + 1, '.'))
        name = strchr(name + 1, '.');
    return shortened(out, name, room);
}

static void write_box(struct drawing *drawing, const struct frame *frame, double x)
{
    struct output *out = drawing->out;
    double width = width_of(drawing, frame);
    double drawn = width > 2 ? width - 1 : width / 2;
    int y = drawing->top + (int)frame->depth * ROW;
    bool troubled = frame->module && frame->state != MODULE_LOADED;
    fprintf(out->stream, "<g class=\"%s\"><title>", colour_of_frame(&drawing->colours, frame));
    write_text(out, arena_printf(&out->arena, "%s: %s%s%s", frame->name, size_words(drawing, frame),
                                 troubled ? ", " : "",
                                 troubled ? module_state_names[frame->state] : ""));
    fprintf(out->stream, "</title><rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\"%s/>", x, y,
            drawn, ROW - 1, frame->state == MODULE_UNFINISHED ? " class=\"unfinished\"" : "");
    if (width >= 6 + 4 * CHARACTER) {
        /* The inner svg clips characters that are wider than the rest. */
        fprintf(out->stream, "<svg x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\">", x, y, drawn,
                ROW);
        write_line(out, "label", 4, 13, label_of(drawing, frame, (size_t)(width - 6) / CHARACTER));
        fputs("</svg>", out->stream);
    }
    fputs("</g>\n", out->stream);
    for (const struct frame *child = frame->first_child; child && is_drawn(drawing, child);
         child = child->next_sibling) {
        write_box(drawing, child, x);
        x += width_of(drawing, child);
    }
}

static void add_key(struct legend *legend, struct output *out, const char *colour, const char *name)
{
    name = shortened(out, name, MOST_KEY_CHARACTERS);
    int width = 30 + CHARACTER * (int)strlen(name);
    if (!legend->rows || legend->next_x + width > WIDTH) {
        legend->rows++;
        legend->next_x = MARGIN;
    }
    ARENA_APPEND(&out->arena, legend->keys, legend->count,
                 (struct legend_key){colour, name, legend->next_x, legend->rows - 1});
    legend->next_x += width;
}

/* Whether a box is drawn whose class starts so. */
static bool shows(const struct drawing *drawing, const struct flame *flame, const char *prefix)
{
    for (size_t i = 0; i < flame->count; i++) {
        const struct frame *frame = flame->frames[i];
        if (is_drawn(drawing, frame) &&
            (strncmp(colour_of_frame(&drawing->colours, frame), prefix, strlen(prefix)) == 0 ||
             (frame->state == MODULE_UNFINISHED && strcmp(prefix, "unfinished") == 0)))
            return true;
    }
    return false;
}

static struct legend legend_of(const struct drawing *drawing, const struct flame_answer *answer)
{
    static const struct {
        const char *prefix, *colour, *name;
    } kinds[] = {{"other", "other-0", "other packages"},
                 {"stdlib", "stdlib-0", "standard library"},
                 {"pause", "pause", "not a module"},
                 {"failed", "failed", "failed"},
                 {"unfinished", "plain unfinished", "unfinished"}};
    struct output *out = drawing->out;
    const struct flame *flame = &answer->flame;
    struct legend legend = {0};
    if (shows(drawing, flame, "user"))
        add_key(&legend, out, "user-0", "your code");
    for (size_t i = 0; i < answer->package_count; i++) {
        const char *colour = colour_of_package(&drawing->colours, answer->packages[i]);
        if (strstr(colour, "installed") == colour && shows(drawing, flame, colour))
            add_key(&legend, out, colour, answer->packages[i]->name);
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (shows(drawing, flame, kinds[i].prefix))
            add_key(&legend, out, kinds[i].colour, kinds[i].name);
    return legend;
}

static void write_legend(struct output *out, const struct legend *legend, int top)
{
    for (size_t i = 0; i < legend->count; i++) {
        const struct legend_key *key = &legend->keys[i];
        int y = top + key->row * ROW;
        fprintf(out->stream,
                "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"10\" height=\"10\" rx=\"3\"/>",
                key->colour, key->x, y - 9);
        write_line(out, "guide", key->x + 15, y, key->name);
    }
}

struct lines {
    const char **items;
    size_t count;
};

static void add_wrapped(struct lines *lines, struct arena *arena, const char *text)
{
    while (*text) {
        size_t length = (size_t)utf8_prefix_length(text, LINE_CHARACTERS);
        const char *space = text[length] ? memrchr(text, ' ', length) : NULL;
        if (space)
            length = (size_t)(space - text) + 1;
        APPEND(lines->items, lines->count, arena_printf(arena, "%.*s", (int)length, text));
        text += length;
    }
}

static void write_lines(struct output *out, const char *style, int top, struct lines lines)
{
    for (size_t i = 0; i < lines.count; i++)
        write_line(out, style, MARGIN, top + (int)i * ROW, lines.items[i]);
    free(lines.items);
}

static void write_heading(struct drawing *drawing, int height)
{
    struct output *out = drawing->out;
    const struct profile *profile = &drawing->analysis->profile;
    const char *total =
        arena_printf(&out->arena, "%s importing %s",
                     drawing->by_memory ? words_memory(&out->arena, profile->memory_kb)
                                        : words_time(&out->arena, profile->total_ns),
                     words_count(&out->arena, profile->loaded_count, "module"));
    if (profile->process_count > 1)
        total = arena_printf(&out->arena, "%s, %s", total, profile->basis);
    fprintf(out->stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\">\n<style>\n%s"
            "text { fill: currentColor; font: 11.5px Menlo, Consolas, monospace }\n"
            "text.canvas { font: bold 17px system-ui, sans-serif }\n"
            "text.guide, text.canvas { fill: currentColor }\n"
            "text.alert { fill: #d4372d; font-weight: bold }\n"
            ".unfinished { stroke: #d4372d; stroke-dasharray: 4 3 }\n"
            "</style>\n<rect class=\"canvas\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n",
            WIDTH, height, WIDTH, height, viewer_palette, WIDTH, height);
    write_line(out, "canvas", MARGIN, 28, total);
    const char *command = words_command_line(&out->arena, profile->processes[0]);
    write_line(out, "guide", MARGIN, 47,
               arena_printf(&out->arena, "%s · each module under the one that %s",
                            shortened(out, command, LINE_CHARACTERS - 52),
                            drawing->retained ? "retains it" : "imported it first"));
}

static int count_levels(const struct drawing *drawing, const struct flame *flame)
{
    int levels = 0;
    for (size_t i = 0; i < flame->count; i++)
        if (width_of(drawing, flame->frames[i]) >= 1 && (int)flame->frames[i]->depth >= levels)
            levels = (int)flame->frames[i]->depth + 1;
    return levels;
}

void export_svg(struct output *out, const struct flame_answer *answer)
{
    const struct analysis *analysis = answer->analysis;
    struct arena *arena = &out->arena;
    struct drawing drawing = {out, analysis,
                              colours_choose(answer->packages, answer->package_count),
                              .retained = answer->retained, .by_memory = answer->by_memory};
    const struct flame *flame = &answer->flame;
    int64_t whole = size_of(&drawing, flame->frames[0]);
    drawing.scale = whole > 0 ? (WIDTH - 2 * MARGIN) / (double)whole : 0;

    struct lines alerts = {0}, notes = {0};
    for (size_t i = 0; i < analysis->evidence.alerts.count; i++)
        add_wrapped(&alerts, arena, alert_headline(arena, analysis->evidence.alerts.items[i]));
    int rows = count_levels(&drawing, flame);
    if (rows > MOST_ROWS) {
        add_wrapped(
            &notes, arena,
            arena_printf(arena, "Only the first %d of %d levels are drawn.", MOST_ROWS, rows));
        rows = MOST_ROWS;
    }
    if (drawing.by_memory && whole <= 0)
        add_wrapped(&notes, arena, "No memory growth was recorded.");
    else if (drawing.by_memory && whole != analysis->profile.memory_kb)
        add_wrapped(&notes, arena,
                    "The boxes show growth only. The heading also counts what was freed.");
    for (size_t i = 0; i < analysis->notes.count; i++)
        add_wrapped(&notes, arena, analysis->notes.items[i]);

    struct legend legend = legend_of(&drawing, answer);
    drawing.top = HEADING + (int)alerts.count * ROW;
    int legend_top = drawing.top + (rows + 1) * ROW, notes_top = legend_top + legend.rows * ROW;
    write_heading(&drawing, notes_top + ((int)notes.count - 1) * ROW + MARGIN);
    write_lines(out, "alert", HEADING + 8, alerts);
    if (whole > 0)
        write_box(&drawing, flame->frames[0], MARGIN);
    write_legend(out, &legend, legend_top);
    write_lines(out, "guide", notes_top, notes);
    fputs("</svg>\n", out->stream);
    colours_free(&drawing.colours);
}
