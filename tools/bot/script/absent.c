/* Replaces script.c in a build without LuaJIT. */
#include "tools/bot/script/script.h"

script *script_open(const script_config *config, error *problem)
{
    error_set(problem, "this program was built without LuaJIT, so it cannot run %s", config->path);
    return NULL;
}

void script_close(script *self)
{
    (void)self;
}

bool script_resume(script *self, script_player *player, tw_client *client, error *problem)
{
    (void)self, (void)player, (void)client;
    return error_fail(problem, "this program was built without LuaJIT");
}

void script_end(script *self, const script_player *player)
{
    (void)self, (void)player;
}
