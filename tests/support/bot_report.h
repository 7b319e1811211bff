/* Reads the bot's JSON report. */
#ifndef TESTS_SUPPORT_BOT_REPORT_H
#define TESTS_SUPPORT_BOT_REPORT_H

#include "tests/support/process.h"

/* A number in the JSON that a bot has printed. Each dot in `key` looks into an object. */
double reported(process *bot, const char *key);

#endif
