/* Every route of the admin port. openapi.json describes them, and a test holds the two together. */
#ifndef SERVER_ADMIN_ROUTES_H
#define SERVER_ADMIN_ROUTES_H

#include "server/admin/call.h"

/* Ended by one without a path. */
extern const route routes[];

/* Sets the call's route and what its path names, or refuses it. */
bool routes_match(call *self, const char *method, const char *path);

/* Refuses arguments that the route does not take. */
bool routes_check_keys(call *self);

/* metrics.c */
void metrics_get(call *self, session_host *item);
void health_get(call *self, session_host *item);
void readiness_get(call *self, session_host *item);

/* operations.c */
void status_get(call *self, session_host *item);
void reload_begin(call *self, session_host *item);
void drain_begin(call *self, session_host *item);
void sessions_copy(call *self, session_host *item);
void sessions_render(call *self);
void creation_begin(call *self, session_host *item);
void ending_begin(call *self, session_host *item);
void saving_begin(call *self, session_host *item);
void pause_begin(call *self, session_host *item);
void resume_begin(call *self, session_host *item);
void step_begin(call *self, session_host *item);
void answer_with_session(call *self);
void answer_with_nothing(call *self);

/* players.c */
void players_begin(call *self, session_host *item);
bool players_scan(call *self, session_host *item);
void players_render(call *self);
bool players_kick(call *self, session_host *item);
bool event_post(call *self, session_host *item);

/* inspect.c */
bool schema_get(call *self, session_host *item);
bool tables_list(call *self, session_host *item);
bool profile_get(call *self, session_host *item);

/* map.c */
void map_begin(call *self, session_host *item);
bool map_scan(call *self, session_host *item);
void map_render(call *self);

/* entities.c */
bool entities_list(call *self, session_host *item);
bool entity_get(call *self, session_host *item);

/* Refuses the call unless the entity is alive. */
bool entity_check(call *self, const tw_world *world, tw_entity entity);

/* edit.c */
bool entity_spawn(call *self, session_host *item);
bool entity_edit(call *self, session_host *item);
bool entity_despawn(call *self, session_host *item);

#endif
