/* The memory that a machine's C and Lua halves share. The FFI reads this file too. */
#ifndef SERVER_LOADER_LUA_BRIDGE_H
#define SERVER_LOADER_LUA_BRIDGE_H

#include <tickwire/game.h>

/* C calls Lua's handlers by number. Systems and observers take theirs from the last one on, and
 * have it as their context. */
enum tw_bridge_handler {
    TW_ON_SETUP = 1,
    TW_ON_START,
    TW_ON_RESTORE,
    TW_ON_STOP,
    TW_ON_ADMIT,
    TW_ON_JOIN,
    TW_ON_AWAY,
    TW_ON_BACK,
    TW_ON_LEAVE,
    TW_ON_EVENT,
    TW_FIRST_FREE_HANDLER
};

/* These can set off observers, and LuaJIT cannot be re-entered from within an FFI call. So Lua
 * describes them here, and has a classic C function carry them out. */
enum tw_bridge_action { TW_SPAWN, TW_DESPAWN, TW_ADD, TW_SET, TW_REMOVE, TW_RELATE, TW_UNRELATE };

typedef struct tw_bridge_change {
    uint32_t action; /* enum tw_bridge_action */
    tw_entity entity, target;
    const void *subject; /* the component or the relation */
    const void *value;   /* or the parts of a spawn */
} tw_bridge_change;

typedef struct tw_bridge {
    tw_game game;           /* C fills in the callbacks, and Lua the rest */
    const tw_game *library; /* all zero without one */
    tw_world *world;        /* NULL until `setup`, and once the session is gone */
    const void *argument;   /* of the handler that is being called */
    const char *refusal;    /* from the handler of `admit` */
    tw_bridge_change change;

    void (*run_system)(tw_chunk *chunk);
    void (*notify)(const tw_notice *notice);

    /* Where the entity's value is. NULL, and no error, if it has none or is dead. */
    char *(*find_value)(const struct tw_bridge *self, tw_entity entity,
                        const tw_component *component, bool to_write);
    /* Lists the entities that match, as the public functions list. */
    uint32_t (*list_matches)(tw_world *world, const tw_term *terms, tw_entity *entities,
                             uint32_t capacity);
    /* What is wrong with the description, or NULL. */
    const char *(*find_fault)(const tw_component *component);
    size_t (*valid_length)(const char *text, size_t size);
} tw_bridge;

#endif
