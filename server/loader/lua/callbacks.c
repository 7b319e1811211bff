/* Calls from C into Lua: the game's callbacks, its systems and its observers. */
#include "server/loader/lua/internal.h"

#include <assert.h>
#include <string.h>

void vm_warn(const script_vm *self, const char *text)
{
    for (size_t length; self->log && *text; text += length + (text[length] == '\n')) {
        error line;
        length = strcspn(text, "\n");
        error_set(&line, "%.*s", (int)length, text);
        self->log(self->log_context, SESSION_WARNING, line.text);
    }
}

bool vm_call(script_vm *self, uintptr_t handler, error *problem)
{
    lua_State *lua = self->running;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, self->handlers);
    int handlers = lua_gettop(lua);
    lua_rawgeti(lua, handlers, TW_ON_ERROR);
    lua_rawgeti(lua, handlers, (int)handler);
    assert(lua_isfunction(lua, -1));
    int status = lua_pcall(lua, 0, 0, handlers + 1);
    assert(self->running == lua);
    if (status == LUA_ERRMEM) {
        error_set(problem, "out of memory: a script may use %d MiB", MAX_PEAK_HEAP_MIB);
    } else if (status != 0) {
        const char *text = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "a Lua error";
        error_set(problem, "%.*s", (int)strcspn(text, "\n"), text);
        if (!self->failed)
            vm_warn(self, text);
    }
    lua_settop(lua, handlers - 1);
    return status == 0;
}

static bool heap_fits(lua_State *lua, error *problem)
{
    return lua_gc(lua, LUA_GCCOUNT, 0) >> 10 < MAX_HEAP_MIB ||
           error_fail(problem, "the script holds more than %d MiB", MAX_HEAP_MIB);
}

/* Finalizers may raise errors, so the collection is a protected call. */
static bool check_heap(script_vm *self, error *problem)
{
    return heap_fits(self->running, problem) ||
           (vm_call(self, TW_ON_COLLECT, problem) && heap_fits(self->running, problem));
}

static bool run_finalizers(script_vm *self, error *problem)
{
    return !self->bridge.finalizers_due || vm_call(self, TW_ON_FINALIZE, problem);
}

static void run_handler(tw_world *world, uintptr_t handler, const void *argument)
{
    script_vm *self = session_game_context(world);
    if (self->failed)
        return;
    if (!self->depth) {
        /* Clears an earlier error of C code. It is logged already, and is not the script's. */
        tw_world_error(world);
        self->bridge.call_clock = ++self->bridge.clock;
        self->bridge.stamp++;
        self->bridge.is_unordered = !session_must_repeat(world);
    }
    self->bridge.world = world;
    self->bridge.argument = argument;

    error problem;
    self->depth++;
    if (!vm_call(self, handler, &problem) || !run_finalizers(self, &problem) ||
        !check_heap(self, &problem)) {
        self->failed = true;
        session_break(world, problem.text);
    }
    self->depth--;
}

static void run_system(tw_chunk *chunk)
{
    run_handler(chunk->world, (uintptr_t)chunk->context, chunk);
}

static void notify(const tw_notice *notice)
{
    run_handler(notice->world, (uintptr_t)notice->context, notice);
}

/* The game's callbacks. The C library's runs before the script's, except for `stop`. */

static tw_bridge *bridge_of(tw_world *world)
{
    return &((script_vm *)session_game_context(world))->bridge;
}

static void run_world_callback(tw_world *world, void (*native)(tw_world *), uintptr_t handler)
{
    if (native)
        native(world);
    run_handler(world, handler, NULL);
}

static void run_entity_callback(tw_world *world, tw_entity entity,
                                void (*native)(tw_world *, tw_entity), uintptr_t handler)
{
    if (native)
        native(world, entity);
    if (tw_alive(world, entity))
        run_handler(world, handler, &entity);
}

static void on_migrate(tw_world *world, uint64_t saved_version)
{
    if (bridge_of(world)->library->migrate)
        bridge_of(world)->library->migrate(world, saved_version);
    run_handler(world, TW_ON_MIGRATE, &saved_version);
}

static void on_setup(tw_world *world)
{
    run_world_callback(world, bridge_of(world)->library->setup, TW_ON_SETUP);
}

static void on_start(tw_world *world)
{
    run_world_callback(world, bridge_of(world)->library->start, TW_ON_START);
}

static void on_restore(tw_world *world)
{
    run_world_callback(world, bridge_of(world)->library->restore, TW_ON_RESTORE);
}

static void on_stop(tw_world *world)
{
    run_handler(world, TW_ON_STOP, NULL);
    if (bridge_of(world)->library->stop)
        bridge_of(world)->library->stop(world);
}

static const char *on_admit(tw_world *world, const tw_player *identity)
{
    tw_bridge *bridge = bridge_of(world);
    const char *refusal = bridge->library->admit ? bridge->library->admit(world, identity) : NULL;
    if (refusal)
        return refusal;
    bridge->refusal = "the session failed";
    run_handler(world, TW_ON_ADMIT, identity);
    return bridge->refusal;
}

static void on_join(tw_world *world, tw_entity player)
{
    run_entity_callback(world, player, bridge_of(world)->library->join, TW_ON_JOIN);
}

static void on_away(tw_world *world, tw_entity player)
{
    run_entity_callback(world, player, bridge_of(world)->library->away, TW_ON_AWAY);
}

static void on_back(tw_world *world, tw_entity player)
{
    run_entity_callback(world, player, bridge_of(world)->library->back, TW_ON_BACK);
}

static void on_leave(tw_world *world, tw_entity player)
{
    run_entity_callback(world, player, bridge_of(world)->library->leave, TW_ON_LEAVE);
}

/* It runs even if the script has failed, because the game is told of every departure. */
static void on_depart(tw_world *world, tw_entity player, enum tw_depart_cause cause)
{
    script_vm *self = session_game_context(world);
    if (self->bridge.library->depart)
        self->bridge.library->depart(world, player, cause);
    bool had_failed = self->failed;
    self->failed = false;
    if (tw_alive(world, player))
        run_handler(world, TW_ON_DEPART, &(tw_bridge_departure){ player, cause });
    self->failed |= had_failed;
}

static void on_event(tw_world *world, const tw_event *event)
{
    const tw_game *library = bridge_of(world)->library;
    if (library->event)
        library->event(world, event);
    if (!event->player || tw_alive(world, event->player))
        run_handler(world, TW_ON_EVENT, event);
}

static void on_reply(tw_world *world, const tw_reply *reply)
{
    if (bridge_of(world)->library->reply)
        bridge_of(world)->library->reply(world, reply);
    if (tw_alive(world, reply->call))
        run_handler(world, TW_ON_REPLY, reply);
}

static void on_timer(tw_world *world, tw_entity timer)
{
    run_entity_callback(world, timer, bridge_of(world)->library->timer, TW_ON_TIMER);
}

static void on_message(tw_world *world, const tw_message *received)
{
    if (bridge_of(world)->library->message)
        bridge_of(world)->library->message(world, received);
    run_handler(world, TW_ON_MESSAGE, received);
}

void callbacks_install(tw_bridge *bridge)
{
    bridge->game = (tw_game){ .description_size = sizeof(tw_game),
                              .migrate = on_migrate,
                              .setup = on_setup,
                              .start = on_start,
                              .restore = on_restore,
                              .stop = on_stop,
                              .admit = on_admit,
                              .join = on_join,
                              .away = on_away,
                              .back = on_back,
                              .leave = on_leave,
                              .event = on_event,
                              .depart = on_depart,
                              .reply = on_reply,
                              .timer = on_timer,
                              .message = on_message };
    bridge->run_system = run_system;
    bridge->notify = notify;
}
