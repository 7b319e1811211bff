#include "common/base/array.h"
#include "server/web/origins.h"

#include <criterion/criterion.h>

Test(origins, any_is_allowed_unless_some_are_listed)
{
    cr_assert(origin_is_allowed(&(web_config){ .origins = (const char *[]){ NULL } }, "null"));
}

Test(origins, only_the_whole_of_a_listed_one_matches)
{
    const web_config config = {
        .origins = (const char *[]){ "https://Game.example:443/", "http://localhost:5173", NULL },
    };
    cr_assert(origin_is_allowed(&config, "https://game.example"));
    cr_assert(origin_is_allowed(&config, "http://localhost:5173"));
    cr_assert(origin_is_allowed(&config, NULL));
    const char *others[] = { "",
                             "null",
                             "http://game.example",
                             "https://game.example.org",
                             "https://game.example:8443",
                             "http://localhost",
                             "http://localhost:51730" };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_assert_not(origin_is_allowed(&config, others[i]), "%s", others[i]);
}

Test(origins, what_no_browser_sends_cannot_be_listed)
{
    error problem;
    cr_assert(origin_check("https://example.com/", &problem));
    cr_assert(origin_check("http://[::1]:8080", &problem));
    const char *bad[] = {
        "", "*", "example.com", "https://", "https://*.a.com", "https://a.com/x"
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(origin_check(bad[i], &problem), "%s", bad[i]);
}
