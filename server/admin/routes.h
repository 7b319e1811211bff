/* The admin API's routes and their handlers. A test checks that openapi.json matches them. */
#ifndef SERVER_ADMIN_ROUTES_H
#define SERVER_ADMIN_ROUTES_H

#include "common/base/embedded_file.h"
#include "server/admin/api_call.h"

/* The last entry has a NULL path. */
extern const route routes[];

/* Sets the call's route, session and entity from the path, or refuses the call. */
bool routes_match(api_call *self, const char *method, const char *path);

/* Refuses arguments that the route does not take. */
bool routes_check_keys(api_call *self);

/* metrics.c */
void metrics_get(api_call *self);
void health_get(api_call *self);
void readiness_get(api_call *self);

/* operations.c */
void status_get(api_call *self);
void fleet_get(api_call *self);
void reload_begin(api_call *self);
void reload_end(api_call *self);
void drain_begin(api_call *self);
void sessions_begin(api_call *self);
void sessions_render(api_call *self);
void create_begin(api_call *self);
void save_begin(api_call *self);
void pause_begin(api_call *self);
void resume_begin(api_call *self);
void step_begin(api_call *self);
void answer_session(api_call *self);
void answer_empty(api_call *self);

/* recordings.c */
bool recording_get(api_call *self, session *game);
bool recording_start(api_call *self, session *game);
bool recording_stop(api_call *self, session *game);
bool timeline_get(api_call *self, session *game);
bool timeline_set(api_call *self, session *game);

/* service_calls.c */
void calls_get(api_call *self);

/* store.c */
void store_collections_begin(api_call *self);
void store_values_begin(api_call *self);
void store_ranks_begin(api_call *self);
void store_get_begin(api_call *self);
void store_put_begin(api_call *self);
void store_delete_begin(api_call *self);
void store_character_begin(api_call *self);
void directory_begin(api_call *self);
void store_render(api_call *self);

/* rules.c */
bool rules_exist(const session_manager *sessions);
void rules_begin(api_call *self);
void rules_render(api_call *self);
void rules_check_render(api_call *self);
void rules_put_begin(api_call *self);
void rules_put_end(api_call *self);
bool rules_report(api_call *self, session *game);

/* blockly.c */
bool blockly_match(api_call *self, const char *path);
void blockly_render(api_call *self);

/* saves.c */
void saves_begin(api_call *self);
void saves_render(api_call *self);
void delete_begin(api_call *self);

/* players.c */
void players_begin(api_call *self);
bool players_scan(api_call *self, session *game);
void players_render(api_call *self);
bool players_kick(api_call *self, session *game);
bool event_post(api_call *self, session *game);
bool message_post(api_call *self, session *game);

/* inspect.c */
bool schema_get(api_call *self, session *game);
bool wire_schema_get(api_call *self, session *game);
bool tables_list(api_call *self, session *game);
bool profile_get(api_call *self, session *game);

/* map.c */
void map_begin(api_call *self);
bool map_scan(api_call *self, session *game);
void map_render(api_call *self);

/* entities.c */
bool entities_list(api_call *self, session *game);
bool entity_get(api_call *self, session *game);

/* Refuses the call unless the entity is alive. */
bool entity_check(api_call *self, const tw_world *world, tw_entity entity);

/* edit.c */
bool entity_write(api_call *self, session *game);
bool entity_despawn(api_call *self, session *game);

/* retained.c */
bool retained_get(api_call *self, session *game);
bool retained_delete(api_call *self, session *game);

/* The files that the admin port serves. */
extern const char openapi_json[];
extern const embedded_file explorer_files[];

#endif
