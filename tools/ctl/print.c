#include "tools/ctl/print.h"

#include "common/base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { MAX_COLUMNS = 16, KEY_WIDTH = 24 };

typedef struct cell {
    char text[4096];
    int width; /* in characters */
} cell;

static cell cell_of_text(const char *text)
{
    cell result = { .width = 0 };
    text_copy_printable(result.text, sizeof result.text, text, strlen(text));
    for (const char *at = result.text; *at; at++)
        result.width += (*at & 0xc0) != 0x80;
    return result;
}

static cell cell_of(const json_t *value)
{
    if (json_is_string(value))
        return cell_of_text(json_string_value(value));
    if (json_is_boolean(value))
        return cell_of_text(json_is_true(value) ? "yes" : "no");
    if (!value || json_is_null(value))
        return cell_of_text("-");
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(9));
    cell result = cell_of_text(text ? text : "?");
    free(text);
    return result;
}

static void print_members(json_t *object, const char *prefix)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        char path[1024];
        snprintf(path, sizeof path, "%s%s%s", prefix, *prefix ? "." : "", key);
        if (json_object_size(value))
            print_members(value, strcmp(path, "components") == 0 ? "" : path);
        else
            printf("%-*s %s\n", KEY_WIDTH, cell_of_text(path).text, cell_of(value).text);
    }
}

void print_record(json_t *object)
{
    print_members(object, "");
}

typedef struct column {
    char key[32];
    int width;
} column;

static cell heading_of(const column *self)
{
    cell result = cell_of_text(self->key);
    for (char *at = result.text; *at; at++)
        *at = (char)toupper(*at);
    return result;
}

/* Without a row, prints the headings. */
static void print_row(const column *columns, int count, const json_t *row)
{
    for (int i = 0; i < count; i++) {
        cell shown = row ? cell_of(json_object_get(row, columns[i].key)) : heading_of(&columns[i]);
        bool is_last = i == count - 1;
        printf("%s%*s", shown.text, is_last ? 0 : columns[i].width - shown.width + 2, "");
    }
    putchar('\n');
}

void print_table(json_t *rows, const char *keys)
{
    column columns[MAX_COLUMNS];
    int count = 0;
    size_t at;
    json_t *row;
    for (int used; count < MAX_COLUMNS && sscanf(keys, "%31s%n", columns[count].key, &used) == 1;
         keys += used) {
        column *each = &columns[count++];
        each->width = (int)strlen(each->key);
        json_array_foreach (rows, at, row) {
            int width = cell_of(json_object_get(row, each->key)).width;
            each->width = width > each->width ? width : each->width;
        }
    }
    print_row(columns, count, NULL);
    json_array_foreach (rows, at, row)
        print_row(columns, count, row);
}
