/* The admin API's routes and their handlers. A test checks that openapi.json matches them. */
#ifndef SERVER_ADMIN_ROUTES_H
#define SERVER_ADMIN_ROUTES_H

#include "common/base/embedded_file.h"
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
void fleet_get(call *self);
void reload_begin(call *self);
void reload_end(call *self);
void drain_begin(call *self);
void sessions_begin(call *self);
void sessions_render(call *self);
void create_begin(call *self);
void save_begin(call *self);
void pause_begin(call *self);
void resume_begin(call *self);
void step_begin(call *self);
void answer_session(call *self);
void answer_empty(call *self);

/* recordings.c */
bool recording_get(call *self, session *game);
bool recording_start(call *self, session *game);
bool recording_stop(call *self, session *game);
bool timeline_get(call *self, session *game);
bool timeline_set(call *self, session *game);

/* services.c */
void calls_get(call *self);

/* store.c */
void store_collections_begin(call *self);
void store_values_begin(call *self);
void store_ranks_begin(call *self);
void store_get_begin(call *self);
void store_put_begin(call *self);
void store_delete_begin(call *self);
void store_character_begin(call *self);
void directory_begin(call *self);
void store_render(call *self);

/* rules.c */
bool rules_exist(const session_manager *sessions);
void rules_begin(call *self);
void rules_render(call *self);
void rules_check_render(call *self);
void rules_put_begin(call *self);
void rules_put_end(call *self);
bool rules_report(call *self, session *game);
bool blockly_match(call *self, const char *path);
void blockly_render(call *self);

/* saves.c */
void saves_begin(call *self);
void saves_render(call *self);
void delete_begin(call *self);

/* players.c */
void players_begin(call *self);
bool players_scan(call *self, session *game);
void players_render(call *self);
bool players_kick(call *self, session *game);
bool event_post(call *self, session *game);
bool message_post(call *self, session *game);

/* inspect.c */
bool schema_get(call *self, session *game);
bool wire_schema_get(call *self, session *game);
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

/* retained.c */
bool retained_get(call *self, session *game);
bool retained_delete(call *self, session *game);

/* The files that the admin port serves. */
extern const char openapi_json[];
extern const embedded_file explorer_files[];

#endif
