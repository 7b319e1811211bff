/* The memory that a VM's C code and Lua runtime share. LuaJIT's FFI also reads this file. */
#ifndef SERVER_LOADER_LUA_BRIDGE_H
#define SERVER_LOADER_LUA_BRIDGE_H

#include <tickwire/game.h>

/* C calls Lua handlers by number. Systems and observers are numbered from TW_FIRST_FREE_HANDLER,
 * and store the number as their context. */
enum tw_bridge_handler {
    TW_ON_ERROR = 1, /* the message handler of every protected call */
    TW_ON_LOAD,      /* runs the script's top level */
    TW_ON_COLLECT,   /* runs a full garbage collection */
    TW_ON_FINALIZE,  /* runs the finalizers that are due */
    TW_ON_MIGRATE,
    TW_ON_SETUP,
    TW_ON_START,
    TW_ON_RESTORE,
    TW_ON_STOP,
    TW_ON_ADMIT,
    TW_ON_JOIN,
    TW_ON_AWAY,
    TW_ON_BACK,
    TW_ON_LEAVE,
    TW_ON_DEPART,
    TW_ON_EVENT,
    TW_ON_REPLY,
    TW_ON_TIMER,
    TW_ON_MESSAGE,
    TW_FIRST_FREE_HANDLER
};

/* These actions can trigger observers, and LuaJIT cannot be re-entered during an FFI call. So Lua
 * fills in a tw_bridge_change, and applies it with host.change, which is a lua_CFunction. */
enum tw_bridge_action { TW_SPAWN, TW_DESPAWN, TW_ADD, TW_SET, TW_REMOVE, TW_RELATE, TW_UNRELATE };

typedef struct tw_bridge_change {
    uint32_t action; /* enum tw_bridge_action */
    tw_entity entity, target;
    const void *subject; /* the component or the relation */
    const void *value;   /* the component's value, or the tw_part list of a spawn */
} tw_bridge_change;

typedef struct tw_bridge_departure {
    tw_entity player;
    uint32_t cause; /* enum tw_depart_cause */
} tw_bridge_departure;

/* A rule of the rules file. Its lines are those of the Lua that the file becomes. */
typedef struct tw_bridge_rule {
    uint32_t line;
    uint64_t runs, total_ns;
    const char *error; /* the last, or NULL */
} tw_bridge_rule;

typedef struct tw_bridge {
    tw_game game;           /* C fills in the callbacks, and Lua the rest */
    const tw_game *library; /* all zero if the script has no C library */
    tw_world *world;        /* NULL until the first callback, and after the session is destroyed */
    const void *argument;   /* of the handler that is being called */
    const char *refusal;    /* the result of TW_ON_ADMIT */
    tw_bridge_change change;
    bool finalizers_due;
    tw_bridge_rule *rules;
    uint32_t rule_count;
    uint64_t (*stopwatch_ns)(void); /* optional */
    bool is_unordered; /* no replay can depend on the order of `pairs` during this call */

    /* Orders references and copies, for swaps.lua. Lua reads a double as a plain number. */
    double clock;
    double call_clock; /* the clock when the outermost handler was called */
    uint32_t stamp;    /* the clock's low bits. A reference keeps only these, to stay small */

    void (*run_system)(tw_chunk *chunk);
    void (*notify)(const tw_notice *notice);

    /* The component's address. NULL, with no world error, if the entity lacks it or is dead. */
    char *(*find_value)(const struct tw_bridge *self, tw_entity entity,
                        const tw_component *component, bool to_write);
    /* Stores up to `capacity` matching entities, and returns the number of all matches. */
    uint32_t (*list_matches)(tw_world *world, const tw_term *terms, tw_entity *entities,
                             uint32_t capacity);
    /* Returns an error message, or NULL if the description is valid. */
    const char *(*check_description)(const tw_component *component);
    size_t (*valid_length)(const char *text, size_t size);
    bool (*stack_is_full)(void);
    double (*observe)(tw_world *world, double actual); /* see session_observe */
} tw_bridge;

#endif
