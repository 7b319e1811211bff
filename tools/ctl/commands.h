/* The table of tickwire-ctl's commands. Most commands are one request to the admin API. */
#ifndef TOOLS_CTL_COMMANDS_H
#define TOOLS_CTL_COMMANDS_H

#include <jansson.h>
#include <stdbool.h>

enum { COMMAND_MAX_POSITIONALS = 3, COMMAND_MAX_FLAGS = 8, COMMAND_MAX_TABLES = 2 };

typedef enum argument_kind {
    ARGUMENT_TEXT,
    ARGUMENT_FLAG,
    ARGUMENT_JSON,
    ARGUMENT_SETTINGS, /* KEY=VALUE, repeated */
} argument_kind;

/* The value goes into the path if that contains {key}, and otherwise into the query or the body. */
typedef struct argument {
    const char *key;
    const char *placeholder;
    const char *help;
    const char *preset;
    argument_kind kind;
    const char *flag; /* by default the key */
} argument;

/* An array in the response, printed as a table. */
typedef struct table_spec {
    const char *key;
    const char *columns;
} table_spec;

typedef struct command {
    const char *name;
    const char *help;
    const char *method, *path; /* NULL for a command that has code of its own */
    argument args[COMMAND_MAX_POSITIONALS];
    argument flags[COMMAND_MAX_FLAGS];
    table_spec tables[COMMAND_MAX_TABLES]; /* with none, the response is printed as a record */
    const char *done;                      /* printed instead of an empty response */
    bool for_each_session;                 /* if no session is named */
} command;

/* Ended by one without a name. */
extern const command commands[];

#endif
