#include "tools/bot/script/script.h"

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/cli/clock.h"
#include "tools/bot/script/watchdog.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>
#include <uv.h>

extern const char script_runtime_source[], script_binding_source[], script_pairs_source[];

/* The stack slots in which each state keeps what runtime.lua has returned. */
enum { SLOT_RESUME = 1, SLOT_END, SLOT_COUNT = SLOT_END };

struct script {
    script_config config;
    script_watchdog *watchdog;
    uv_mutex_t results_lock;
    lua_State *states[]; /* one for each thread */
};

/* The functions that runtime.lua calls. Those that record return nil, or an error message. */

static script *script_of(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

static int host_add_check(lua_State *lua)
{
    script *self = script_of(lua);
    const char *name = luaL_checkstring(lua, 1), *failure = luaL_optstring(lua, 2, NULL);
    error problem;
    uv_mutex_lock(&self->results_lock);
    bool added = script_results_add_check(self->config.results, name, failure, &problem);
    uv_mutex_unlock(&self->results_lock);
    lua_pushstring(lua, added ? NULL : problem.text);
    return 1;
}

static int host_add_timing(lua_State *lua)
{
    script *self = script_of(lua);
    const char *name = luaL_checkstring(lua, 1);
    double ms = luaL_checknumber(lua, 2);
    error problem;
    uv_mutex_lock(&self->results_lock);
    bool added = script_results_add_timing(self->config.results, name, ms, &problem);
    uv_mutex_unlock(&self->results_lock);
    lua_pushstring(lua, added ? NULL : problem.text);
    return 1;
}

static int host_now(lua_State *lua)
{
    lua_pushnumber(lua, clock_now_seconds());
    return 1;
}

static void push_host(script *self, lua_State *lua, uint32_t thread)
{
    static const luaL_Reg functions[] = {
        { "add_check", host_add_check },
        { "add_timing", host_add_timing },
        { "now", host_now },
        { NULL, NULL },
    };
    lua_newtable(lua);
    lua_pushlightuserdata(lua, self);
    luaL_setfuncs(lua, functions, 1);
    lua_pushstring(lua, self->config.path);
    lua_setfield(lua, -2, "path");
    lua_pushstring(lua, script_binding_source);
    lua_setfield(lua, -2, "binding");
    lua_pushnumber(lua, (uint32_t)random_mix(random_mix(self->config.seed) + thread));
    lua_setfield(lua, -2, "seed");
}

/* Calls into Lua. */

static bool take_error(lua_State *lua, error *problem)
{
    const char *message = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "an error without text";
    *problem = (error){ 0 };
    text_copy_printable(problem->text, sizeof problem->text, message, strcspn(message, "\n"));
    lua_pop(lua, 1);
    return false;
}

static bool open_state(script *self, uint32_t thread, error *problem)
{
    lua_State *lua = self->states[thread] = luaL_newstate();
    if (!lua)
        return error_fail(problem, "out of memory");
    luaL_openlibs(lua);
    if (luaL_dostring(lua, script_pairs_source) ||
        luaL_loadbuffer(lua, script_runtime_source, strlen(script_runtime_source), "=tickwire-bot"))
        return take_error(lua, problem);
    push_host(self, lua, thread);
    script_watchdog_enter(self->watchdog, thread, NULL);
    int status = lua_pcall(lua, 1, SLOT_COUNT, 0);
    script_watchdog_leave(self->watchdog, thread);
    return status == 0 || take_error(lua, problem);
}

script *script_open(const script_config *config, error *problem)
{
    script *self = allocate_or_fail(sizeof *self + config->threads * sizeof(lua_State *), problem);
    if (!self)
        return NULL;
    self->config = *config;
    uv_mutex_init(&self->results_lock); /* on Linux it cannot fail */
    self->watchdog = script_watchdog_start(config, problem);
    bool opened = self->watchdog;
    for (uint32_t thread = 0; opened && thread < config->threads; thread++)
        opened = open_state(self, thread, problem);
    if (!opened)
        script_close(self);
    return opened ? self : NULL;
}

void script_close(script *self)
{
    if (!self)
        return;
    for (uint32_t thread = 0; thread < self->config.threads && self->states[thread]; thread++)
        lua_close(self->states[thread]);
    script_watchdog_stop(self->watchdog);
    uv_mutex_destroy(&self->results_lock);
    free(self);
}

bool script_resume(script *self, script_player *player, tw_client *client, error *problem)
{
    uint32_t thread = player->index % self->config.threads;
    lua_State *lua = self->states[thread];
    lua_pushvalue(lua, SLOT_RESUME);
    lua_pushinteger(lua, player->index + 1);
    lua_pushlightuserdata(lua, client);
    script_watchdog_enter(self->watchdog, thread, player);
    int status = lua_pcall(lua, 2, 3, 0);
    script_watchdog_leave(self->watchdog, thread);
    if (status)
        return take_error(lua, problem);

    player->state = (script_state)lua_tointeger(lua, -3);
    player->wake_seconds = lua_tonumber(lua, -2);
    snprintf(player->waits_at, sizeof player->waits_at, "%s", lua_tostring(lua, -1));
    lua_settop(lua, SLOT_COUNT);
    return true;
}

void script_end(script *self, const script_player *player)
{
    lua_State *lua = self->states[player->index % self->config.threads];
    lua_pushvalue(lua, SLOT_END);
    lua_pushinteger(lua, player->index + 1);
    lua_pcall(lua, 1, 0, 0); /* it runs none of the script, and allocates nothing */
    lua_settop(lua, SLOT_COUNT);
}
