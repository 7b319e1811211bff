/* Replaces the rest of this folder in a build with TICKWIRE_WEB off. */
#include "server/web/web.h"

bool web_check(const web_config *config, const char *const *secrets, size_t secret_count,
               error *problem)
{
    (void)config, (void)secrets, (void)secret_count;
    return error_fail(problem, "this program was built without TICKWIRE_WEB, so it has no --web");
}

bool web_open(web **opened, const web_config *config, net *players, error *problem)
{
    (void)players;
    *opened = NULL;
    return web_check(config, NULL, 0, problem);
}

uint16_t web_port(const web *self)
{
    (void)self;
    return 0;
}

void web_close(web *self)
{
    (void)self;
}
