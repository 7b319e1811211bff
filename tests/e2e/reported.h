/* Reads the bot's JSON report. */
#ifndef TESTS_E2E_REPORTED_H
#define TESTS_E2E_REPORTED_H

#include "tests/support/process.h"

/* A number in the JSON that a bot has printed. Each dot in `key` looks into an object. */
double reported(process *bot, const char *key);

#endif
