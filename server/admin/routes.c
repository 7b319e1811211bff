#include "server/admin/routes.h"

#include "common/cli/media_type.h"

#include <string.h>

#define SESSION "/v1/sessions/{session}"
#define ENTITY SESSION "/entities/{entity}"

const route routes[] = {
    { "GET", "/healthz", "", .begin = health_get, .is_public = true },
    { "GET", "/readyz", "", .begin = readiness_get, .is_public = true },
    { "GET", "/metrics", "", .begin = metrics_get },
    { "GET", "/v1/status", "", .begin = status_get },
    { "POST", "/v1/reload", "", .begin = reload_begin, .end = reload_end },
    { "POST", "/v1/drain", "timeout_s", .begin = drain_begin, .end = answer_empty },

    { "GET", "/v1/rules", "", rules_begin, .render = rules_render },
    { "PUT", "/v1/rules", "rules revision", rules_put_begin, .end = rules_put_end },
    { "POST", "/v1/rules/check", "rules", rules_begin, .render = rules_check_render },
    { "GET", SESSION "/rules", "", rules_begin, .job = rules_report },

    { "GET", "/v1/calls", "", .begin = calls_get },
    { "GET", "/v1/fleet", "", .begin = fleet_get },
    { "GET", "/v1/saves", "cursor limit", .begin = saves_begin, .render = saves_render },
    { "GET", "/v1/sessions", "", .begin = sessions_begin, .render = sessions_render },
    { "POST", "/v1/sessions", "name settings kept", .begin = create_begin, .end = answer_session },
    { "GET", SESSION, "", .end = answer_session },
    { "DELETE", SESSION, "", .begin = delete_begin, .end = answer_empty, .allows_dormant = true },
    { "POST", SESSION "/save", "", .begin = save_begin, .end = answer_session },
    { "POST", SESSION "/pause", "", .begin = pause_begin, .end = answer_session },
    { "POST", SESSION "/resume", "", .begin = resume_begin, .end = answer_session },
    { "POST", SESSION "/step", "ticks", .begin = step_begin, .end = answer_session },

    { "GET", SESSION "/recording", "", .job = recording_get },
    { "POST", SESSION "/recording", "", .job = recording_start },
    { "DELETE", SESSION "/recording", "", .job = recording_stop },
    { "GET", SESSION "/timeline", "", .job = timeline_get },
    { "POST", SESSION "/timeline", "tick speed", .job = timeline_set },
    { "GET", SESSION "/players", "connected cursor limit", .begin = players_begin,
      .job = players_scan, .render = players_render },
    { "POST", SESSION "/kick", "player reason", .job = players_kick, .end = answer_empty },
    { "POST", SESSION "/events", "name value", .job = event_post, .end = answer_empty },
    { "POST", SESSION "/messages", "name value", .job = message_post, .end = answer_empty,
      .allows_backend = true },

    { "GET", SESSION "/schema", "", .job = schema_get },
    { "GET", SESSION "/wire-schema", "", .job = wire_schema_get },
    { "GET", SESSION "/tables", "cursor limit", .job = tables_list },
    { "GET", SESSION "/profile", "", .job = profile_get },
    { "GET", SESSION "/map", "min_x min_y max_x max_y axes limit cells player", .begin = map_begin,
      .job = map_scan, .render = map_render },

    { "GET", SESSION "/entities", "with without parent name search player values cursor limit",
      .job = entities_list },
    { "POST", SESSION "/entities", "components name parent", .job = entity_write },
    { "GET", ENTITY, "", .job = entity_get },
    { "PATCH", ENTITY, "components name parent strict", .job = entity_write },
    { "DELETE", ENTITY, "", .job = entity_despawn, .end = answer_empty },

    { "GET", SESSION "/retained", "entity cursor limit", .job = retained_get },
    { "DELETE", SESSION "/retained", "name", .job = retained_delete, .end = answer_empty },

    { "GET", "/v1/directory", "filter cursor limit", directory_begin, .render = store_render },
    { "GET", "/v1/store", "cursor limit", store_collections_begin, .render = store_render },
    { "GET", "/v1/store/values", "collection cursor limit", store_values_begin,
      .render = store_render },
    { "GET", "/v1/store/ranks", "collection cursor limit", store_ranks_begin,
      .render = store_render },
    { "GET", "/v1/store/character", "id", store_character_begin, .render = store_render },
    { "GET", "/v1/store/value", "collection key", store_get_begin, .render = store_render },
    { "PUT", "/v1/store/value", "collection key value score if_version", store_put_begin,
      .render = store_render },
    { "DELETE", "/v1/store/value", "collection key if_version", store_delete_begin,
      .render = store_render },
    { 0 },
};

/* The explorer's files hold no secrets, and a browser cannot send a token when it loads them. */
static const route file_route = { "GET", .is_public = true };
static const route blockly_route = { "GET", .render = blockly_render, .is_public = true };

static const char *embedded_text(const char *path)
{
    for (const embedded_file *file = explorer_files; file->path; file++)
        if (path[0] == '/' && strcmp(file->path, path + 1) == 0)
            return file->text;
    return strcmp(path, "/v1/openapi.json") == 0 ? openapi_json : NULL;
}

static bool match_file(api_call *self, const char *path)
{
    if (blockly_match(self, path)) {
        self->route = &blockly_route;
        return true;
    }
    if (strcmp(path, "/") == 0)
        path = "/index.html";
    const char *text = embedded_text(path);
    if (!text)
        return false;
    self->route = &file_route;
    self->content_type = media_type_of(path);
    self->bytes = text;
    self->size = strlen(text);
    return true;
}

static bool match_path(api_call *self, const char *pattern, const char *path)
{
    self->session[0] = '\0';
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        char segment[sizeof self->session];
        size_t length = strcspn(path, "/");
        if (!length || length >= sizeof segment)
            return false;
        snprintf(segment, sizeof segment, "%.*s", (int)length, path);
        if (strncmp(pattern, "{session}", strlen("{session}")) == 0)
            memcpy(self->session, segment, sizeof segment);
        else if (!entity_parse(segment, &self->entity))
            return false;
        pattern += strcspn(pattern, "/");
        path += length;
    }
    return !*path;
}

bool routes_match(api_call *self, const char *method, const char *path)
{
    if (strcmp(method, "HEAD") == 0)
        method = "GET";
    if (strcmp(method, "GET") == 0 && match_file(self, path))
        return true;
    for (const route *candidate = routes; candidate->path; candidate++) {
        if (!match_path(self, candidate->path, path))
            continue;
        if (strcmp(method, candidate->method) == 0) {
            self->route = candidate;
            return true;
        }
        size_t used = strlen(self->allow);
        snprintf(self->allow + used, sizeof self->allow - used, "%s%s", used ? ", " : "",
                 candidate->method);
    }
    if (*self->allow)
        return api_refuse(self, HTTP_METHOD_NOT_ALLOWED, "%.200s takes %s", path, self->allow);
    return api_refuse(self, HTTP_NOT_FOUND, "there is no route %.200s; see /v1/openapi.json", path);
}

static bool has_word(const char *word, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == strlen(word) && memcmp(word, words, length) == 0)
            return true;
    }
    return false;
}

bool routes_check_keys(api_call *self)
{
    const char *keys = self->route->keys, *key;
    json_t *value;
    json_object_foreach (self->arguments, key, value)
        if (keys && !has_word(key, keys))
            return api_refuse(self, HTTP_BAD_REQUEST, "unknown argument '%.64s'; this takes %s%s",
                              key, *keys ? "these: " : "none", keys);
    return true;
}
