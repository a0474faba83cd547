#include "cli/request.h"

#include "cli/editor.h"
#include "cli/file_system.h"
#include "cli/output_file.h"
#include "cli/source_uses.h"
#include "render/page/page.h"

int request_run(const struct arguments *arguments, int (*answer)(struct request *request))
{
    struct request request = {arguments, .rows = arguments_count(arguments, &option_top),
                              .json = arguments_flag(arguments, &option_json)};
    if (!input_open(&request.input, arguments->operands[arguments->operand_count - 1],
                    arguments_value(arguments, &option_process)))
        return STATUS_BAD_INPUT;
    int status = answer(&request);
    input_close(&request.input);
    return request.out.stream ? output_close(&request.out, status) : status;
}

bool request_open_output(struct request *request)
{
    return output_open(&request->out, arguments_value(request->arguments, &option_output));
}

bool request_open_output_for_project(struct request *request)
{
    return output_open_for_project(&request->out,
                                   arguments_value(request->arguments, &option_output));
}

void write_html(struct output *out, const struct input *input)
{
    uses_read_for_ranking(input->analysis, source_uses_read);
    struct findings findings = diagnose_for_page(input->analysis, input->path);
    struct page_answer answer = page_answer(input->analysis, &findings, NULL, editor_for_plan);
    page_write(out, &answer);
    page_answer_free(&answer);
    findings_free(&findings);
}
