/* The sentences about a run that both the terminal and the HTML page show, one line at a time. */
#ifndef TOOLS_BOT_OUTPUT_SUMMARY_H
#define TOOLS_BOT_OUTPUT_SUMMARY_H

#include "tools/bot/outcome.h"

typedef void line_writer(void *context, const char *line);

/* Rejoins, resumes, events sent and stalls. */
void summary_list_activity(const report *last, line_writer *write, void *context);

/* Failures, failed checks, broken thresholds, mismatches, and anything that makes the metrics
 * unreliable. */
void summary_list_problems(const outcome *result, line_writer *write, void *context);

#endif
