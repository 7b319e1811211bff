/* The words of a command line: what is neither an option nor an option's value. The parser needs
 * its table first, and which table that is depends on them. */
#ifndef TOOLS_CTL_WORDS_H
#define TOOLS_CTL_WORDS_H

#include "tools/ctl/commands.h"

/* The index of the first, or of the last argument if there is none. */
int words_find_first(int argc, char **argv);

/* Whether they begin at the command's second word, because its [SESSION] is left out. */
bool words_skip_session(const command *chosen, int argc, char **argv);

#endif
