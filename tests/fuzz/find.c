/* A request to find a session. If it is a list, its filter then meets the label on the next line.
 */
#include "server/directory/filter.h"
#include "server/directory/find_request.h"
#include "tests/fuzz/script.h"

#include <string.h>

uint64_t target_accepted;

static void check_accepted(const find_request *wanted, const char *label_text)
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 2, 1);
    REQUIRE(text);
    memcpy(text, data, size);
    text[strcspn(text, "\n")] = '\0';

    find_request wanted;
    error problem;
    if (find_request_read(&wanted, text, &problem)) {
        check_accepted(&wanted, text + strlen(text) + 1);
        find_request_free(&wanted);
        target_accepted++;
    } else {
        for (const char *at = problem.text; *at; at++)
            REQUIRE((unsigned char)*at >= ' ');
    }
    free(text);
    return 0;
}

void target_make_seeds(seed_sink *emit)
{
    static const char *const seeds[] = {
        ("{\"list\":{\"a\":[1,\"x\"],\"b\":{\"min\":1,\"max\":2.5}},\"seats\":1,\"limit\":9,"
         "\"after\":\"a\"}\n{\"a\":\"x\",\"b\":2}"),
        "{\"session\":\"default\"}",
        "{\"code\":\"k7q-m2x\"}",
        "{\"create\":{\"map\":\"cave\",\"level\":3,\"hard\":true}}",
        ("{\"match\":{\"map\":\"cave\"},\"players\":4,\"min_players\":2,\"wait_seconds\":1.5,"
         "\"skill\":-3,\"skill_range\":50,\"party\":\"us\",\"party_size\":2}"),
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        emit(seeds[i], strlen(seeds[i]));
}
