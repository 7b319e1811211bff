/* A code is a session's name that is short enough to read aloud. */
#ifndef SERVER_DIRECTORY_CODE_H
#define SERVER_DIRECTORY_CODE_H

#include <stdbool.h>
#include <stdint.h>

enum { CODE_LENGTH = 6 };

void code_make(uint64_t random, char code[CODE_LENGTH + 1]);

/* Reads one as a player types it: in any case, and with spaces or dashes. */
bool code_read(const char *typed, char code[CODE_LENGTH + 1]);

#endif
