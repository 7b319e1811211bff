/* Which part of the game a session is running. The session's thread keeps this up to date, and any
 * thread or signal handler may read it, to say where a game has crashed or is stuck. */
#ifndef SERVER_SESSION_LOCATION_H
#define SERVER_SESSION_LOCATION_H

#include <tickwire/ecs.h>

enum { LOCATION_MAX_DEPTH = 8, LOCATION_MAX_TEXT = 512 };

/* What it points to must last until it is left. All but the world is optional. */
typedef struct location_scope {
    const tw_world *world;
    bool is_tick;
    const char *callback;  /* its name in tw_game */
    const char *event;     /* the name of its kind */
    const char *player_id; /* as in tw_player; it is copied */
} location_scope;

typedef struct location_frame {
    const tw_world *_Atomic world;
    bool is_tick, has_player;
    const char *callback, *event;
    const char *outer_observer; /* that was running when the scope was entered */
    char player_id[TW_MAX_PLAYER_ID];
} location_frame;

/* A stack of scopes, whose zero value is empty. It holds copies, since a game that crashes may have
 * overwritten the thread's own stack. */
typedef struct location_stack {
    _Atomic uint32_t depth, readers;
    location_frame frames[LOCATION_MAX_DEPTH];
} location_stack;

/* These three are for the session's thread, and do nothing if `self` is NULL. Leaving waits for any
 * reader to finish, so what the scope points to can then be freed. */
void location_enter(location_stack *self, const location_scope *scope);
void location_leave(location_stack *self);

/* Before a world is destroyed within a scope that names it, as in a reload. */
void location_forget_world(location_stack *self, const tw_world *world);

/* The end of a sentence, such as "in the system move": one line of printable UTF-8. */
typedef struct location_text {
    char text[LOCATION_MAX_TEXT];
} location_text;

/* Any thread, and safe in a signal handler. `job` is as for ecs_running_system. */
location_text location_describe(location_stack *self, uint32_t job);

/* Likewise: copies the id of the player for whom the outermost callback is running, if any. */
void location_find_player(const location_stack *self, char id[TW_MAX_PLAYER_ID]);

#endif
