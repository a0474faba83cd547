#include "render/json/plan.h"

#include "render/json/parts.h"

static void write_statements(struct json *json, const struct savings_answer *answer)
{
    json_array(json, "statements");
    for (size_t i = 0; i < answer->plan.whole.statement_count; i++) {
        const struct plan_row *row = &answer->plan_rows[i];
        const struct plan_edit *edit = answer->plan.edits[answer->plan.whole.labels[i]];
        json_object(json, NULL);
        json_statement(json, answer->plan.whole.statements[i]);
        json_judgement(json, &edit->judgement);
        json_string(json, "with", edit->with);
        json_strings(json, "names", edit->names, edit->name_count);
        json_strings(json, "keep", row->keep, row->keep_count);
        json_end(json);
    }
    json_end(json);
}

void json_plan(struct json *json, const struct savings_answer *answer)
{
    const struct plan *plan = &answer->plan;
    json_object(json, "plan");
    json_saving_figures(json, &plan->whole);
    json_boolean(json, "own", plan->own_step_count == plan->step_count);
    json_boolean(json, "upper_bound", plan->whole.judgement.verdict != VERDICT_DEFERRABLE);
    json_string(json, "command", answer->command);
    json_string(json, "folder", answer->folder);
    json_string(json, "fix_command", answer->fix.text);
    json_strings(json, "fix_notes", answer->fix.notes, answer->fix.note_count);
    write_statements(json, answer);
    json_array(json, "steps");
    for (size_t i = 0; i < plan->step_count; i++) {
        json_object(json, NULL);
        const struct saving *saving = &plan->steps[i].saving;
        json_saving_figures(json, saving);
        json_statements(json, "statements", saving->statements, saving->statement_count);
        json_microseconds(json, "total_saved_us", plan->steps[i].total.time_ns);
        json_boolean(json, "own", i < plan->own_step_count);
        json_end(json);
    }
    json_end(json);
    json_end(json);
}
