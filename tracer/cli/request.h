/* The steps that the commands which read one TRACE share. */
#ifndef IMPORTTRACE_CLI_REQUEST_H
#define IMPORTTRACE_CLI_REQUEST_H

#include "cli/arguments.h"
#include "cli/input.h"

struct request {
    const struct arguments *arguments;
    struct input input;
    struct output out; /* after request_open_output */
    size_t rows;       /* --top, or 0 */
    bool json;
};

/* Opens the last operand, has `answer` give the exit status, and closes all that is open. */
int request_run(const struct arguments *arguments, int (*answer)(struct request *request));

/* Opens -o. See output_file.h for the difference. */
bool request_open_output(struct request *request);
bool request_open_output_for_project(struct request *request);

/* The page, with the doctor's findings. */
void write_html(struct output *out, const struct input *input);

#endif
