/* The admin API's routes and their handlers. A test checks that openapi.json matches them. */
#ifndef SERVER_ADMIN_ROUTES_H
#define SERVER_ADMIN_ROUTES_H

#include "server/admin/call.h"

/* The last entry has a NULL path. */
extern const route routes[];

/* Sets the call's route, session and entity from the path, or refuses the call. */
bool routes_match(call *self, const char *method, const char *path);

/* Refuses arguments that the route does not take. */
bool routes_check_keys(call *self);

/* metrics.c */
void metrics_get(call *self);
void health_get(call *self);
void readiness_get(call *self);

/* operations.c */
void status_get(call *self);
void reload_begin(call *self);
void drain_begin(call *self);
void sessions_begin(call *self);
void sessions_render(call *self);
void create_begin(call *self);
void delete_begin(call *self);
void save_begin(call *self);
void pause_begin(call *self);
void resume_begin(call *self);
void step_begin(call *self);
void answer_session(call *self);
void answer_empty(call *self);

/* players.c */
void players_begin(call *self);
bool players_scan(call *self, session *game);
void players_render(call *self);
bool players_kick(call *self, session *game);
bool event_post(call *self, session *game);

/* inspect.c */
bool schema_get(call *self, session *game);
bool tables_list(call *self, session *game);
bool profile_get(call *self, session *game);

/* map.c */
void map_begin(call *self);
bool map_scan(call *self, session *game);
void map_render(call *self);

/* entities.c */
bool entities_list(call *self, session *game);
bool entity_get(call *self, session *game);

/* Refuses the call unless the entity is alive. */
bool entity_check(call *self, const tw_world *world, tw_entity entity);

/* edit.c */
bool entity_write(call *self, session *game);
bool entity_despawn(call *self, session *game);

#endif
