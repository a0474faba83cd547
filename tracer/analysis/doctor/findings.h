/* What is wrong with a program's imports, each with its evidence and its fix. */
#ifndef IMPORTTRACE_ANALYSIS_DOCTOR_FINDINGS_H
#define IMPORTTRACE_ANALYSIS_DOCTOR_FINDINGS_H

#include "analysis/analysis.h"
#include "analysis/doctor/file_system.h"
#include "analysis/doctor/table.h"
#include "base/notes.h"

#define ENUMERATOR(kind, ...) kind,
enum finding_kind {
    DIAGNOSES(ENUMERATOR, ENUMERATOR) FINDING_KIND_COUNT
};
#undef ENUMERATOR

/* The most serious comes first. */
enum severity {
    SEVERITY_ERROR,   /* an import failed, and took a module or the program with it */
    SEVERITY_WARNING, /* the program went on, but probably not as its author meant */
    SEVERITY_NOTE,    /* it costs time, or may be deliberate */
    SEVERITY_BENIGN,  /* shown only when asked for */
    SEVERITY_COUNT
};

extern const char *const finding_kind_names[FINDING_KIND_COUNT];
extern const char *const severity_names[SEVERITY_COUNT];

/* A line of evidence, or the new text of a line of source. */
struct finding_line {
    const char *file;     /* a file or folder, whole; or NULL */
    int64_t line;         /* or 0 */
    const char *location; /* the two, shortened for people: "app/cli.py:12"; or "" */
    const char *text;
};

struct finding_lines {
    struct finding_line *items;
    size_t count;
};

/* In the order in which they are shown. */
enum fact_topic {
    FACT_ASKED,
    FACT_DISTRIBUTION,
    FACT_ELSEWHERE,
    FACT_PATH,
    FACT_HISTORY,
    FACT_WARNING,
    FACT_TOPIC_COUNT
};

extern const char *const fact_topic_names[FACT_TOPIC_COUNT];

/* Something that is known about a failure, whatever its cause. */
struct finding_fact {
    enum fact_topic topic;
    size_t order; /* in which it was found */
    struct finding_line line;
};

/* A change to source, as a request to importtrace._source.advice. */
struct source_change {
    const char *action;
    const char *file; /* absolute */
    int64_t line;
    const char *module; /* that the statement there imports, or NULL */
    const char *from, *to;
    const char *package; /* for "absolute": the file's, as it is to be named */
    size_t depth;        /* and how many dots work as they are */

    /* For "cycle": the files that were running and their path entries, innermost first. */
    const char **running, **folders;
    size_t running_count, folder_count;
    bool summary_is_fix; /* the parser chooses the change, and so has the words for it */
};

struct finding {
    enum finding_kind kind;
    enum severity severity;
    const char *module;      /* never NULL */
    const char *message;     /* a sentence or two */
    const struct span *span; /* where a timeline shows it; never NULL */
    const struct span *site; /* the span whose `file` and `line` to look at first, or NULL */
    struct finding_lines evidence;

    /* The worst failure that it explains: of an import, or outside any. Both may be NULL. */
    const struct import_error *error;
    const struct args *exception;
    struct finding_fact *facts; /* about that failure, by topic */
    size_t fact_count;

    const char *fix;               /* in words; NULL if there is nothing to fix */
    struct finding_lines edits;    /* statements to write instead, without their indentation */
    struct source_change *changes; /* from which the parser makes `edits` and `patch` */
    size_t change_count;
    const char *patch;     /* the whole change as a diff, or NULL */
    bool shows_patch;      /* people read that better, as `edits` do more than respell imports */
    const char *unpatched; /* why the patch of all findings leaves it out, or NULL */
    const char *command;   /* for a POSIX shell in the process's working directory, or NULL */
    int64_t cost_ns;       /* the time that it wastes, or 0 if that is not the point */
    bool fatal;            /* it ended a process */
};

struct findings {
    struct finding **items; /* by severity, fatal ones first, and then in order of appearance */
    size_t count;
    size_t counts[SEVERITY_COUNT];
    struct notes notes; /* on what could not be examined */
    const char *patch;  /* of them all, if it was asked for; or NULL */
    struct arena arena;
    struct arena quoted; /* what the file system read, which findings point into */
};

/* Runs every diagnosis. The trace, and the texts that the file system read, must outlive the
 * result. */
struct findings findings_find(const struct analysis *analysis, struct file_system *file_system);

/* For the parser's answer to a finding's `changes`. The texts are copied. */
void finding_add_edit(struct findings *findings, struct finding *finding, const char *file,
                      int64_t line, const char *text);
void finding_set_patch(struct findings *findings, struct finding *finding, const char *summary,
                       const char *patch);
void finding_refuse_edit(struct findings *findings, struct finding *finding, const char *reason);

/* Drops each patch and set of edits that holds a string literal or a comment, and says so in the
 * evidence. With those blanked, it would be wrong to apply. */
void findings_withhold_literals(struct findings *findings);

void findings_free(struct findings *findings);

#endif
