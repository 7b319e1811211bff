#include "server/directory/code.h"

#include <string.h>

/* Without 0, O, 1, I and L, which are taken for each other. */
static const char alphabet[] = "23456789ABCDEFGHJKMNPQRSTUVWXYZ";
enum { LETTERS = sizeof alphabet - 1 };

void code_make(uint64_t random, char code[CODE_LENGTH + 1])
{
    for (int i = 0; i < CODE_LENGTH; i++, random /= LETTERS)
        code[i] = alphabet[random % LETTERS];
    code[CODE_LENGTH] = '\0';
}

bool code_read(const char *typed, char code[CODE_LENGTH + 1])
{
    size_t length = 0;
    for (; *typed; typed++) {
        int letter = *typed >= 'a' && *typed <= 'z' ? *typed - 'a' + 'A' : *typed;
        if (strchr(" -\t\r\n", letter))
            continue;
        if (length == CODE_LENGTH || !strchr(alphabet, letter))
            return false;
        code[length++] = (char)letter;
    }
    code[length] = '\0';
    return length == CODE_LENGTH;
}
