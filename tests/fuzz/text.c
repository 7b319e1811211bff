/* The parsers of short texts and files: a request to find a session, the config file and its
 * values, the files of secrets and of used tickets, and the URLs of a game's calls. */
#include "common/cli/ini.h"
#include "common/cli/options.h"
#include "common/tickets/ticket.h"
#include "server/directory/filter.h"
#include "server/directory/find_request.h"
#include "server/net/ticket_file.h"
#include "server/services/http_secrets.h"
#include "server/services/http_syntax.h"
#include "tests/fuzz/script.h"

#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

enum { FIND, CONFIG, SECRETS, USED_TICKETS, URL, VERBS };
enum { NOW = 1700000000 };

/* Ends the text at its first line end, and returns what follows. */
static const char *split_first_line(char *text)
{
    char *rest = text + strcspn(text, "\n");
    if (*rest)
        *rest++ = '\0';
    return rest;
}

/* Requests to find a session. */

static void check_request(const find_request *wanted, const char *label_text)
{
    json_t *label = document_read(label_text, strlen(label_text), &(error){ 0 });
    if (wanted->kind == FIND_LIST && filter_accepts(wanted->filter, label))
        REQUIRE(json_object_size(label) >= json_object_size(wanted->filter));
    json_decref(label);

    if (wanted->kind == FIND_MATCH)
        REQUIRE(wanted->party_size >= 1 && wanted->party_size <= wanted->players &&
                wanted->min_players <= wanted->players && wanted->players <= FIND_MAX_PLAYERS);
    if (find_request_check_settings(wanted, (const char *[]){ "map=cave", NULL }, &(error){ 0 }))
        REQUIRE(!wanted->settings[0] ||
                (!wanted->settings[1] && strcmp(wanted->settings[0], "map=cave") == 0));
}

/* If it is a list, its filter then meets the label on the next line. */
static bool read_request(const command *input)
{
    const char *label = split_first_line(input->text);
    find_request wanted;
    error problem;
    if (!find_request_read(&wanted, input->text, &problem)) {
        for (const char *at = problem.text; *at; at++)
            REQUIRE((unsigned char)*at >= ' ');
        return false;
    }
    check_request(&wanted, label);
    find_request_free(&wanted);
    return true;
}

/* Files. */

/* Tries the value as each kind of option. */
static bool on_entry(void *context, const ini_entry *entry, error *problem)
{
    (void)context;
    uint32_t count = 1, choice = 0;
    double number = 1;
    option_span span = { 1, 1 };
    const option_spec options[] = {
        { .flag = &(bool){ false } },
        { .wide = &(uint64_t){ 0 } },
        { .address = &(host_port){ .port = 0 } },
        { .count = &count, .min = 1, .max = 9 },
        { .number = &number, .min = 1, .max = 9 },
        { .span = &span, .min = 1, .max = 9 },
        { .choice = &choice, .choices = (const char *[]){ "text", "json", NULL } },
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (!option_assign(&options[i], entry->value, problem))
            REQUIRE(*problem->text);
    REQUIRE(entry->line > 0 && *entry->key && !strchr(entry->value, '\n'));
    return true;
}

static bool read_config(const command *input)
{
    const char *path = script_write_file("config", input->data, input->size);
    return ini_read(path, on_entry, NULL, &(int){ 0 }, &(error){ 0 });
}

static bool read_secrets(const command *input)
{
    const char *path = script_write_file("secrets", input->data, input->size);
    http_secrets headers = { 0 };
    bool has_headers = http_secrets_read(&headers, path, &(error){ 0 });
    for (uint32_t i = 0; has_headers && i < headers.count; i++) {
        const http_secret *each = &headers.items[i];
        REQUIRE(http_is_token(each->name) && !strpbrk(each->value, "\r\n"));
        http_secret_applies(each, "https://example.com:443/a");
    }
    http_secrets_free(&headers);

    ticket_secret secret;
    bool has_secret = ticket_secret_read(&secret, path, &(error){ 0 });
    REQUIRE(!has_secret || (secret.size >= TICKET_MIN_SECRET && secret.size <= input->size));
    return has_headers || has_secret;
}

/* The bytes are read as a file, and then as changes that have passed their checksums. */
static bool read_used_tickets(const command *input)
{
    char *path = strdup(script_write_file("used-tickets", input->data, input->size));
    int folder = open(dirname(path), O_RDONLY);
    used_tickets set = { 0 };
    uint32_t damaged;
    REQUIRE(ticket_file_read(folder, &set, NOW, &damaged, &(error){ 0 }));
    for (size_t at = 0; at + sizeof(used_ticket) <= input->size; at += sizeof(used_ticket)) {
        used_ticket change;
        memcpy(&change, input->data + at, sizeof change);
        REQUIRE(!change.key || used_tickets_replay(&set, change, NOW));
    }
    used_tickets_free(&set);
    close(folder);
    free(path);
    return true;
}

/* A pattern, and on the next line a player's text for it. */
static bool fill_url(const command *input)
{
    static char url[HTTP_MAX_URL + 1];
    const char *const arguments[] = { split_first_line(input->text), NULL };
    error problem;
    if (!http_url_fill(url, input->text, arguments, &problem))
        return false;
    char *canonical = http_url_canonical(url, &problem);
    REQUIRE(!canonical || (strncmp(canonical, "http", 4) == 0 && !strpbrk(canonical, "\r\n")));
    free(canonical);
    return canonical != NULL;
}

static void execute(void *context, const command *next)
{
    static bool (*const parsers[VERBS])(const command *) = {
        [FIND] = read_request,    [CONFIG] = read_config,
        [SECRETS] = read_secrets, [USED_TICKETS] = read_used_tickets,
        [URL] = fill_url,
    };
    (void)context;
    target_accepted += parsers[next->verb](next);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    script_run(data, size, VERBS, execute, NULL);
    return 0;
}

void target_make_seeds(seed_sink *emit)
{
    static const struct {
        uint8_t verb;
        const char *text;
    } seeds[] = {
        { FIND, "{\"list\":{\"a\":[1,\"x\"],\"b\":{\"min\":1,\"max\":2.5}},\"seats\":1,\"limit\":9,"
                "\"after\":\"a\"}\n{\"a\":\"x\",\"b\":2}" },
        { FIND, "{\"session\":\"default\"}" },
        { FIND, "{\"code\":\"k7q-m2x\"}" },
        { FIND, "{\"create\":{\"map\":\"cave\",\"level\":3,\"hard\":true}}" },
        { FIND,
          "{\"match\":{\"map\":\"cave\"},\"players\":4,\"min_players\":2,\"wait_seconds\":1.5,"
          "\"skill\":-3,\"skill_range\":50,\"party\":\"us\",\"party_size\":2}" },
        { CONFIG, "\xEF\xBB\xBF# a comment\r\n[tickwired]\r\nlisten = [::1]:80 ; another\r\n"
                  "watch = yes\nlatency = 2-8.5\n\n[set]\nname = \"a b\"\nformat = json\n" },
        { SECRETS, "[https://example.com/a]\nAuthorization = Bearer b\n" },
        { SECRETS, " no secret, as this is only a test \r\n" },
        { USED_TICKETS, "sixteen bytes...are one record.." },
        { URL, "HTTPS://[::1]:443/a/../{}?b=%20#c\n../\xC3\xA9 &" },
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        script seed = { 0 };
        script_add_text(&seed, seeds[i].verb, seeds[i].text);
        script_emit(&seed, emit);
    }
}
