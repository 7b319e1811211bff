#include "tools/ctl/words.h"

#include <string.h>

typedef struct word_reader {
    int argc;
    char **argv;
    int at;
    bool past_options; /* after "--" */
} word_reader;

static bool takes_value(const char *option)
{
    return !strchr(option, '=') && strcmp(option, "--json") != 0;
}

static const char *next_word(word_reader *self)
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

int words_find_first(int argc, char **argv)
{
    word_reader reader = { .argc = argc, .argv = argv };
    return next_word(&reader) ? reader.at : argc - 1;
}

/* No name of a session or an event, and no entity's id, begins as an object does. */
static bool is_object(const char *word)
{
    return word[strspn(word, " \t\r\n")] == '{';
}

bool words_skip_session(const command *chosen, int argc, char **argv)
{
    int required = 0, given = 0;
    bool takes_json = false;
    for (const argument *each = chosen->words; each < chosen->words + COMMAND_MAX_WORDS; each++) {
        required += each->key && !each->preset;
        takes_json |= each->kind == ARGUMENT_JSON;
    }

    word_reader reader = { .argc = argc, .argv = argv };
    const char *word;
    while ((word = next_word(&reader)) && !(takes_json && is_object(word)))
        given++;
    return chosen->words[0].preset && given == required && (given || word);
}
