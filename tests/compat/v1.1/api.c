/* Every symbol, constant and layout that version 1.1 added, and all macros. */
#include "tests/compat/pins.h"

CONSTANT(TW_CAUSE_NOT_FOUND, 9);
CONSTANT(TW_CAUSE_LISTED, 10);
LIMIT(TW_MAX_LOGIN_TOKEN, 6143);
LIMIT(TW_MAX_PAYLOAD, 16777216);
MAY_GROW(tw_field, 88);
MEMBER(tw_field, count_name, 72, 8);
MEMBER(tw_field, count_type, 80, 4);
MEMBER(tw_field, count_offset, 84, 4);
MAY_GROW(tw_component, 72);
MEMBER(tw_component, after_state, 64, 4);
MAY_GROW(tw_client_options, 112);
MEMBER(tw_client_options, client_version, 88, 8);
MEMBER(tw_client_options, token, 96, 8);
MEMBER(tw_client_options, find, 104, 8);
FUNCTION(uint32_t, tw_client_send_request, tw_client *, const tw_component *, const void *);
CONSTANT(TW_ANSWERED, 10);
CONSTANT(TW_REFUSED, 11);
CONSTANT(TW_UNANSWERED, 12);
CONSTANT(TW_PROGRESS, 13);
CONSTANT(TW_PAYLOAD, 14);
CONSTANT(TW_CONFIRMED, 15);
CONSTANT(TW_WITHDRAWN, 16);
CONSTANT(TW_TRANSFERRED, 17);
MAY_GROW(tw_payload, 24);
MEMBER(tw_payload, name, 0, 8);
MEMBER(tw_payload, bytes, 8, 8);
MEMBER(tw_payload, size, 16, 4);
MEMBER(tw_payload, received, 20, 4);
MEMBER(tw_change, request, 20, 4);
FUNCTION(tw_entity, tw_client_predict_spawn, tw_client *, uint32_t, const tw_part *);
MAY_GROW(tw_client_status, 256);
MEMBER(tw_client_status, waiting, 208, 8);
MEMBER(tw_client_status, misfits, 216, 8);
MEMBER(tw_client_status, misfit, 224, 8);
MEMBER(tw_client_status, session, 232, 8);
MEMBER(tw_client_status, transfers, 240, 8);
MEMBER(tw_client_status, found, 248, 8);
CONSTANT(TW_SUCCEEDED, 0);
CONSTANT(TW_FAILED, 1);
CONSTANT(TW_OUTCOME_UNKNOWN, 2);
MAY_GROW(tw_row, 40);
MEMBER(tw_row, key, 0, 8);
MEMBER(tw_row, value, 8, 8);
MEMBER(tw_row, version, 16, 8);
MEMBER(tw_row, score, 24, 8);
MEMBER(tw_row, rank, 32, 8);
MAY_GROW(tw_reply, 64);
MEMBER(tw_reply, call, 0, 8);
MEMBER(tw_reply, outcome, 8, 4);
MEMBER(tw_reply, status, 12, 4);
MEMBER(tw_reply, error, 16, 8);
MEMBER(tw_reply, body, 24, 8);
MEMBER(tw_reply, body_size, 32, 8);
MEMBER(tw_reply, idempotency_key, 40, 8);
MEMBER(tw_reply, rows, 48, 8);
MEMBER(tw_reply, row_count, 56, 4);
MEMBER(tw_reply, conflict, 60, 4);
FUNCTION(const char *, tw_json_write, tw_world *, const tw_component *, const void *);
FUNCTION(const char *, tw_json_read, tw_world *, const char *, const tw_component *, void *);
MAY_GROW(tw_http_request, 56);
MEMBER(tw_http_request, url, 0, 8);
MEMBER(tw_http_request, arguments, 8, 8);
MEMBER(tw_http_request, method, 16, 8);
MEMBER(tw_http_request, body, 24, 8);
MEMBER(tw_http_request, headers, 32, 8);
MEMBER(tw_http_request, idempotency_key, 40, 8);
MEMBER(tw_http_request, timeout_seconds, 48, 8);
FUNCTION(tw_entity, tw_http_sized, tw_world *, const tw_http_request *, size_t);
CONSTANT(TW_STORE_GET, 0);
CONSTANT(TW_STORE_PUT, 1);
CONSTANT(TW_STORE_DELETE, 2);
CONSTANT(TW_STORE_SET_SCORE, 3);
CONSTANT(TW_STORE_ADD_SCORE, 4);
CONSTANT(TW_STORE_BEST_SCORE, 5);
CONSTANT(TW_STORE_LIST, 6);
CONSTANT(TW_STORE_TOP, 7);
MAY_GROW(tw_store_step, 64);
MEMBER(tw_store_step, action, 0, 8);
MEMBER(tw_store_step, collection, 8, 8);
MEMBER(tw_store_step, key, 16, 8);
MEMBER(tw_store_step, value, 24, 8);
MEMBER(tw_store_step, if_version, 32, 8);
MEMBER(tw_store_step, score, 40, 8);
MEMBER(tw_store_step, first_rank, 48, 8);
MEMBER(tw_store_step, limit, 56, 8);
FUNCTION(tw_entity, tw_store_sized, tw_world *, const tw_store_step *, uint32_t, size_t);
MAY_GROW(tw_new_session, 16);
MEMBER(tw_new_session, name, 0, 8);
MEMBER(tw_new_session, settings, 8, 8);
FUNCTION(tw_entity, tw_session_create_sized, tw_world *, const tw_new_session *, size_t);
MAY_GROW(tw_message, 32);
MEMBER(tw_message, kind, 0, 8);
MEMBER(tw_message, data, 8, 8);
MEMBER(tw_message, sender, 16, 8);
MEMBER(tw_message, topic, 24, 8);
FUNCTION(tw_entity, tw_message_send, tw_world *, const char *, const tw_component *, const void *);
FUNCTION(tw_entity, tw_message_publish, tw_world *, const char *, const tw_component *,
         const void *);
FUNCTION(bool, tw_topic_subscribe, tw_world *, const char *);
FUNCTION(bool, tw_topic_unsubscribe, tw_world *, const char *);
FUNCTION(bool, tw_session_label, tw_world *, const char *);
FUNCTION(tw_entity, tw_find, tw_world *, const char *);
MAY_GROW(tw_login, 40);
MEMBER(tw_login, client_version, 0, 8);
MEMBER(tw_login, token, 8, 8);
MEMBER(tw_login, reply, 16, 8);
MEMBER(tw_login, from, 24, 8);
MEMBER(tw_login, resumed, 32, 4);
FUNCTION(const tw_login *, tw_login_get, tw_world *);
FUNCTION(const char *, tw_admit_after, tw_world *, tw_entity);
CONSTANT(TW_DEPART_QUIT, 0);
CONSTANT(TW_DEPART_KICKED, 1);
CONSTANT(TW_DEPART_TIMED_OUT, 2);
CONSTANT(TW_DEPART_REPLACED, 3);
CONSTANT(TW_DEPART_DESPAWNED, 4);
CONSTANT(TW_DEPART_ENDED, 5);
CONSTANT(TW_DEPART_FAILED, 6);
CONSTANT(TW_DEPART_SHUTDOWN, 7);
CONSTANT(TW_DEPART_OFFLINE, 8);
CONSTANT(TW_DEPART_TRANSFERRED, 9);
FUNCTION(tw_entity, tw_transfer, tw_world *, const char *, const tw_entity *, uint32_t);
MAY_GROW(tw_event, 40);
MEMBER(tw_event, request, 32, 8);
FUNCTION(bool, tw_request_answer, tw_world *, uint64_t, const tw_component *, const void *);
FUNCTION(bool, tw_request_refuse, tw_world *, uint64_t, const char *);
FUNCTION(bool, tw_payload_send, tw_world *, tw_entity, const char *, const void *, size_t);
FUNCTION(bool, tw_payload_send_all, tw_world *, const char *, const void *, size_t);
FUNCTION(tw_entity, tw_timer_start, tw_world *, double);
FUNCTION(double, tw_timer_remaining, tw_world *, tw_entity);
MAY_GROW(tw_game, 232);
MEMBER(tw_game, depart, 152, 8);
MEMBER(tw_game, version, 160, 8);
MEMBER(tw_game, migrate, 168, 8);
MEMBER(tw_game, reply, 176, 8);
MEMBER(tw_game, timer, 184, 8);
MEMBER(tw_game, messages, 192, 8);
MEMBER(tw_game, message, 200, 8);
MEMBER(tw_game, character, 208, 8);
MEMBER(tw_game, client_sessions, 216, 8);
MEMBER(tw_game, client_settings, 224, 8);
FUNCTION(bool, tw_saved_take, tw_world *, tw_entity, const char *, tw_value *);
FUNCTION(uint32_t, tw_saved_entities, tw_world *, const char *, tw_entity *, uint32_t);
MAY_GROW(tw_session_options, 36);
MEMBER(tw_session_options, snapshot_rate, 32, 4);
FUNCTION(bool, tw_session_is_dry_run, tw_world *);
CONSTANT(TW_STOP_NONE, 0);
CONSTANT(TW_STOP_DRY_RUN, 1);
CONSTANT(TW_STOP_RELOAD, 2);
CONSTANT(TW_STOP_SHUTDOWN, 3);
CONSTANT(TW_STOP_SUSPENDED, 4);
CONSTANT(TW_STOP_ENDED, 5);
CONSTANT(TW_STOP_FAILED, 6);
FUNCTION(enum tw_stop_reason, tw_session_stop_reason, tw_world *);
FUNCTION(bool, tw_session_record, tw_world *, bool);
FIXED(tw_profile, 65);
MEMBER(tw_profile, away, 0, 1);
MEMBER(tw_profile, name, 1, 64);
OBJECT(const tw_component, tw_profile_component);
FIXED(tw_spawn_key, 16);
MEMBER(tw_spawn_key, player, 0, 8);
MEMBER(tw_spawn_key, key, 8, 4);
OBJECT(const tw_component, tw_spawn_key_component);
MAY_GROW(tw_test, 32);
MEMBER(tw_test, name, 0, 8);
MEMBER(tw_test, run, 8, 8);
MEMBER(tw_test, settings, 16, 8);
MEMBER(tw_test, tickets, 24, 4);
FUNCTION(void, tw_test_add_sized, const tw_test *, size_t);
LIMIT(TW_TEST_PATIENCE_SECONDS, 60);
FUNCTION(void, tw_test_fail, const char *, uint32_t, const char *);
FUNCTION(bool, tw_test_wait, uint32_t *);
FUNCTION(void, tw_test_step, uint32_t);
FUNCTION(tw_world *, tw_test_world, const char *);
FUNCTION(void, tw_test_save, void);
FUNCTION(void, tw_test_restart, void);
FUNCTION(void, tw_test_crash, void);
FUNCTION(const tw_reply *, tw_test_store_sized, const tw_store_step *, size_t);
FUNCTION(tw_client *, tw_test_join_sized, const tw_client_options *, size_t);
FUNCTION(const void *, tw_test_event_next, tw_client *, const tw_component *);
FUNCTION(void, tw_test_set_frame, tw_client *, void (*)(tw_client *, void *), void *);
MAY_GROW(tw_test_link, 24);
MEMBER(tw_test_link, latency_ms, 0, 4);
MEMBER(tw_test_link, jitter_ms, 4, 4);
MEMBER(tw_test_link, loss_percent, 8, 8);
MEMBER(tw_test_link, offline, 16, 4);
FUNCTION(void, tw_test_set_link_sized, tw_client *, const tw_test_link *, size_t);
FUNCTION(const char *, tw_test_ticket, const char *, const char *, const char *);
FUNCTION(const tw_http_request *, tw_test_next_call, void);
FUNCTION(void, tw_test_answer, const tw_http_request *, uint32_t, const char *);
FUNCTION(void, tw_test_message_send, const char *, const tw_component *, const void *);

#if !defined(TW_ABSENT) || !defined(TW_API) || !defined(TW_AWAIT) || !defined(TW_CHANGED) ||       \
    !defined(TW_CHECK) || !defined(TW_COMPONENT) || !defined(TW_COMPONENTS) ||                     \
    !defined(TW_COUNTED_BY) || !defined(TW_FIELD) || !defined(TW_FIELD_OF) || !defined(TW_GAME) || \
    !defined(TW_HAS) || !defined(TW_LOOKUP) || !defined(TW_MAY_READ) || !defined(TW_MAY_WRITE) ||  \
    !defined(TW_NO_PAIR) || !defined(TW_OPAQUE) || !defined(TW_PAIR) || !defined(TW_PARTS) ||      \
    !defined(TW_READ) || !defined(TW_RELATION) || !defined(TW_RELATIONS) ||                        \
    !defined(TW_SETTINGS) || !defined(TW_SHARED) || !defined(TW_TAG) || !defined(TW_TERMS) ||      \
    !defined(TW_TEST) || !defined(TW_TEXTS) || !defined(TW_WITH) || !defined(TW_WITHOUT) ||        \
    !defined(TW_WITH_TAG) || !defined(TW_WRITE) || !defined(tw_add) || !defined(tw_answer) ||      \
    !defined(tw_change_answer) || !defined(tw_change_as) || !defined(tw_change_removed) ||         \
    !defined(tw_children) || !defined(tw_client_get) || !defined(tw_client_has) ||                 \
    !defined(tw_client_predicted) || !defined(tw_client_request) || !defined(tw_client_send) ||    \
    !defined(tw_client_spawn) || !defined(tw_count) || !defined(tw_each) ||                        \
    !defined(tw_event_as) || !defined(tw_get) || !defined(tw_get_mut) || !defined(tw_has) ||       \
    !defined(tw_http) || !defined(tw_message_as) || !defined(tw_observe) || !defined(tw_parent) || \
    !defined(tw_publish) || !defined(tw_read) || !defined(tw_remove) ||                            \
    !defined(tw_rewind_search) || !defined(tw_send) || !defined(tw_send_all) ||                    \
    !defined(tw_send_seen) || !defined(tw_send_session) || !defined(tw_session_create) ||          \
    !defined(tw_set) || !defined(tw_set_parent) || !defined(tw_single) ||                          \
    !defined(tw_singleton) || !defined(tw_singleton_mut) || !defined(tw_spatial_search) ||         \
    !defined(tw_spawn) || !defined(tw_store) || !defined(tw_store_transaction) ||                  \
    !defined(tw_system_add) || !defined(tw_test_join) || !defined(tw_test_next_event) ||           \
    !defined(tw_test_send_message) || !defined(tw_test_set_link) || !defined(tw_test_store) ||     \
    !defined(tw_write)
#error "a macro has gone"
#endif
