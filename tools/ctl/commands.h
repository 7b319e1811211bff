/* What tickwire-ctl can ask of a daemon: a table of commands, each one request to its admin API. */
#ifndef TOOLS_CTL_COMMANDS_H
#define TOOLS_CTL_COMMANDS_H

#include <jansson.h>
#include <stdbool.h>

enum { COMMAND_MAX_WORDS = 3, COMMAND_MAX_FLAGS = 8, COMMAND_MAX_LISTS = 2 };

typedef enum argument_kind {
    ARGUMENT_TEXT,
    ARGUMENT_FLAG,
    ARGUMENT_JSON,
    ARGUMENT_SETTINGS, /* KEY=VALUE, repeated */
} argument_kind;

/* Its value goes into the path, if that has {key}, and else into the query or the body. */
typedef struct argument {
    const char *key;
    const char *placeholder;
    const char *help;
    const char *preset;
    argument_kind kind;
    const char *flag; /* by default the key */
} argument;

/* One array of an answer, shown as a table. */
typedef struct listing {
    const char *key;
    const char *columns;
} listing;

typedef struct command {
    const char *name;
    const char *help;
    const char *method, *path;         /* NULL for `ticket`, which asks no daemon */
    argument words[COMMAND_MAX_WORDS]; /* given by their place */
    argument flags[COMMAND_MAX_FLAGS];
    listing lists[COMMAND_MAX_LISTS]; /* without any, the answer is shown as a record */
    const char *done;                 /* said in place of an answer that is empty */
    bool for_each_session;            /* if none is named */
} command;

/* Ended by one without a name. */
extern const command commands[];

#endif
