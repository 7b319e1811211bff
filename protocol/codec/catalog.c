#include "protocol/codec/catalog.h"

#include "protocol/schema/description.h"

static bool is_within_limit(const catalog *self, error *problem)
{
    return self->byte_count <= CATALOG_MAX_BYTES ||
           error_fail(problem,
                      "the components and events have more than %d bytes of synced fields in all",
                      CATALOG_MAX_BYTES);
}

bool catalog_add(catalog *self, const tw_component *synced, error *problem)
{
    if (self->components.count == CATALOG_MAX_COMPONENTS)
        return error_fail(problem, "more than %d components are synced", CATALOG_MAX_COMPONENTS);
    if (!array_push(&self->components, (catalog_entry){ .description = synced }))
        return error_fail(problem, "out of memory");

    layout *layouts = self->components.items[self->components.count - 1].layouts;
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (layout_reaches(synced->sync, to) &&
            !layout_build(&layouts[to], synced, synced, to, problem))
            return false;
    self->predicted_count += synced->predicted != 0;
    if (self->predicted_count > CATALOG_MAX_PREDICTED)
        return error_fail(problem, "more than %d components are predicted", CATALOG_MAX_PREDICTED);
    self->has_private |=
        synced->sync == TW_SYNC_OWNER || synced->predicted ||
        layouts[AUDIENCE_OWNER].word_count != layouts[AUDIENCE_EVERYONE].word_count;
    self->byte_count += layouts[AUDIENCE_OWNER].byte_count;
    return is_within_limit(self, problem);
}

bool catalog_set_input(catalog *self, const tw_component *input, error *problem)
{
    self->input = input;
    if (!layout_build(&self->input_layout, input, input, AUDIENCE_OWNER, problem))
        return false;
    if (self->input_layout.trajectory_count)
        return error_fail(problem, "%s is an input, so none of its fields can be TW_LINEAR",
                          input->name);
    if (self->input_layout.byte_count > CATALOG_MAX_INPUT_BYTES)
        return error_fail(problem, "%s is an input, so its fields can take at most %d bytes",
                          input->name, CATALOG_MAX_INPUT_BYTES);
    return true;
}

bool catalog_add_event(catalog *self, sender from, const tw_component *description, error *problem)
{
    event_kinds *kinds = &self->events[from];
    if (kinds->count == CATALOG_MAX_EVENTS)
        return error_fail(problem, "more than %d kinds of event go one way", CATALOG_MAX_EVENTS);
    uint32_t other = catalog_find_event(kinds, description->name);
    if (other < kinds->count && !strcmp(kinds->items[other].description->name, description->name))
        return error_fail(problem, "two events that go the same way are named %s",
                          description->name);
    if (!array_push(kinds, (event_kind){ .description = description }))
        return error_fail(problem, "out of memory");

    layout *fields = &kinds->items[kinds->count - 1].fields;
    if (!layout_build_exact(fields, description, description, problem))
        return false;
    if (from == FROM_CLIENT && fields->byte_count > CATALOG_MAX_CLIENT_EVENT_BYTES)
        return error_fail(problem, "clients send %s, so its fields can take at most %d bytes",
                          description->name, CATALOG_MAX_CLIENT_EVENT_BYTES);
    if (self->event_words < fields->word_count)
        self->event_words = fields->word_count;
    self->byte_count += fields->byte_count;
    return is_within_limit(self, problem);
}

void catalog_free_events(event_kinds *kinds)
{
    for (uint32_t i = 0; i < kinds->count; i++)
        layout_free(&kinds->items[i].fields);
    array_free(kinds);
}

void catalog_free(catalog *self)
{
    for (uint32_t i = 0; i < self->components.count; i++)
        for (audience to = 0; to < AUDIENCE_COUNT; to++)
            layout_free(&self->components.items[i].layouts[to]);
    array_free(&self->components);
    layout_free(&self->input_layout);
    for (sender from = 0; from < SENDER_COUNT; from++)
        catalog_free_events(&self->events[from]);
}

static bool is_better(const tw_component *description, const char *name, uint32_t *best_match)
{
    uint32_t match = description_match(name, description->name, description->was);
    bool better = match > *best_match;
    *best_match = better ? match : *best_match;
    return better;
}

uint32_t catalog_find(const catalog *self, const char *name)
{
    uint32_t found = self->components.count;
    for (uint32_t i = 0, match = 0; i < self->components.count && match < MATCH_NAME; i++)
        if (is_better(self->components.items[i].description, name, &match))
            found = i;
    return found;
}

uint32_t catalog_find_event(const event_kinds *kinds, const char *name)
{
    uint32_t found = kinds->count;
    for (uint32_t i = 0, match = 0; i < kinds->count && match < MATCH_NAME; i++)
        if (is_better(kinds->items[i].description, name, &match))
            found = i;
    return found;
}
