#include "common/cli/ini.h"

#include "common/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOT_UTF8 "this is not UTF-8; save the file as that"
#define WRONG_COMMENT "start a comment after a value with ';', or quote the value"

/* White space includes two characters that an editor does not show: the no-break space of text that
 * was copied from a web page, and the byte order mark. */
static char *skip_space(char *at)
{
    for (;;) {
        if (isspace((unsigned char)*at))
            at++;
        else if (strncmp(at, "\xc2\xa0", 2) == 0)
            at += 2;
        else if (strncmp(at, "\xef\xbb\xbf", 3) == 0)
            at += 3;
        else
            return at;
    }
}

/* Cuts the text at `end`, and removes the white space around what is left. */
static char *trim(char *text, char *end)
{
    *end = '\0';
    text = end = skip_space(text);
    for (char *at = text; *at; at = skip_space(at))
        end = ++at;
    *end = '\0';
    return text;
}

/* The first `mark` that follows white space, or else the end of the text. */
static char *find_comment(char *at, char mark)
{
    while (*at) {
        char *next = skip_space(at);
        if (next > at && *next == mark)
            return next;
        at = next > at ? next : at + 1;
    }
    return at;
}

/* A value may hold its own kind of quote, so only one that ends the line or comes before a comment
 * closes it. A comment that is set off by white space is preferred. NULL if there is none. */
static char *find_closing_quote(char *opening)
{
    char *found = NULL;
    for (char *quote = opening; (quote = strchr(quote + 1, *opening));) {
        const char *next = skip_space(quote + 1);
        if (!*next || (*next == ';' && next > quote + 1))
            return quote;
        if (*next == ';' && !found)
            found = quote;
    }
    return found;
}

/* Text that only starts with a quote, such as 'tis or "Bob" the builder, is not a quoted value. */
static bool read_value(char *text, const char **value, error *problem)
{
    char *start = skip_space(text);
    if (*start == '"' || *start == '\'') {
        char *second = strchr(start + 1, *start), *closing = find_closing_quote(start);
        if (!second && *start == '"')
            return error_fail(problem, "the value has no closing quote");
        if (second && second[1] != '#' && *skip_space(second + 1) == '#')
            return error_fail(problem, WRONG_COMMENT);
        if (closing) {
            *closing = '\0';
            *value = start + 1;
            return true;
        }
    }
    *value = start = trim(text, find_comment(text, ';'));
    return !*find_comment(start, '#') || error_fail(problem, WRONG_COMMENT);
}

static bool is_utf8(const char *text)
{
    return text_valid_length(text, strlen(text)) == strlen(text);
}

static bool read_entry(char *line, ini_entry *entry, error *problem)
{
    char *separator = line + strcspn(line, "=:");
    if (separator == line || separator >= find_comment(line, ';'))
        return error_fail(problem, is_utf8(line) ? "expected KEY = VALUE, a [SECTION] or a comment"
                                                 : NOT_UTF8);
    entry->key = trim(line, separator);
    return read_value(separator + 1, &entry->value, problem) &&
           ((is_utf8(entry->key) && is_utf8(entry->value)) || error_fail(problem, NOT_UTF8));
}

static bool is_comment_or_empty(const char *text)
{
    return !*text || *text == ';' || *text == '#';
}

static bool read_section(char *line, ini_entry *entry, error *problem)
{
    char *closing = strchr(line, ']');
    if (!closing)
        return error_fail(problem, "the section's name has no ']'");
    entry->section = trim(line + 1, closing);
    return is_comment_or_empty(skip_space(closing + 1)) ||
           error_fail(problem, "only a comment may follow [%.64s] on its line", entry->section);
}

static bool read_line(char *line, ini_entry *entry, ini_handler *handler, void *context,
                      error *problem)
{
    /* An editor may show these as the end of a line, and so of a comment. */
    if (strstr(line, "\xc2\x85") || strstr(line, "\xe2\x80\xa8") || strstr(line, "\xe2\x80\xa9"))
        return error_fail(problem, "this holds a Unicode line break; end lines with LF or CRLF");
    line = skip_space(line);
    if (*line == '[')
        return read_section(line, entry, problem);
    return is_comment_or_empty(line) ||
           (read_entry(line, entry, problem) && handler(context, entry, problem));
}

static bool read_lines(char *text, size_t size, ini_entry *entry, ini_handler *handler,
                       void *context, error *problem)
{
    for (char *line = text, *next; line < text + size; line = next) {
        entry->line++;
        char *end = line + strcspn(line, "\r\n");
        if (!*end && end < text + size)
            return error_fail(problem, NOT_UTF8);
        next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1);
        *end = '\0';
        if (!read_line(line, entry, handler, context, problem))
            return false;
    }
    return true;
}

static bool load(const char *path, char *text, size_t *size, error *problem)
{
    FILE *file = fopen(path, "rb");
    *size = file ? fread(text, 1, INI_MAX_BYTES + 1, file) : 0;
    bool loaded = (file && !ferror(file)) || error_fail(problem, "%s", strerror(errno));
    if (file)
        fclose(file);
    return loaded && (*size <= INI_MAX_BYTES ||
                      error_fail(problem, "it is larger than %d MiB", INI_MAX_BYTES >> 20));
}

bool ini_read(const char *path, ini_handler *handler, void *context, int *line, error *problem)
{
    ini_entry entry = { .section = "" };
    size_t size;
    char *text = allocate_or_fail(INI_MAX_BYTES + 1, problem);
    bool read = text && load(path, text, &size, problem) &&
                read_lines(text, size, &entry, handler, context, problem);
    free(text);
    *line = entry.line;
    return read;
}
