#include "tools/ctl/positionals.h"

#include <string.h>

typedef struct argv_reader {
    int argc;
    char **argv;
    int at;
    bool past_options; /* after "--" */
} argv_reader;

static bool takes_value(const char *option)
{
    return !strchr(option, '=') && strcmp(option, "--json") != 0;
}

static const char *next_positional(argv_reader *self)
{
    while (++self->at < self->argc) {
        const char *text = self->argv[self->at];
        if (self->past_options || text[0] != '-')
            return text;
        self->past_options = strcmp(text, "--") == 0;
        self->at += !self->past_options && takes_value(text);
    }
    return NULL;
}

int positionals_find_first(int argc, char **argv)
{
    argv_reader reader = { .argc = argc, .argv = argv };
    return next_positional(&reader) ? reader.at : argc - 1;
}

/* Session names, event names and entity ids never start with '{'. */
static bool is_object(const char *word)
{
    return word[strspn(word, " \t\r\n")] == '{';
}

bool positionals_omit_session(const command *cmd, int argc, char **argv)
{
    int required = 0, given = 0;
    bool takes_json = false;
    for (const argument *each = cmd->args; each < cmd->args + COMMAND_MAX_POSITIONALS; each++) {
        required += each->key && !each->preset;
        takes_json |= each->kind == ARGUMENT_JSON;
    }

    argv_reader reader = { .argc = argc, .argv = argv };
    const char *word;
    while ((word = next_positional(&reader)) && !(takes_json && is_object(word)))
        given++;
    return cmd->args[0].preset && given == required && (given || word);
}
