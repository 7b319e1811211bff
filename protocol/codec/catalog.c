#include "protocol/codec/catalog.h"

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
    if (catalog_find_event(kinds, description->name) < kinds->count)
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

uint32_t catalog_find(const catalog *self, const char *name)
{
    uint32_t number = 0;
    while (number < self->components.count &&
           strcmp(self->components.items[number].description->name, name) != 0)
        number++;
    return number;
}

uint32_t catalog_find_event(const event_kinds *kinds, const char *name)
{
    uint32_t number = 0;
    while (number < kinds->count && strcmp(kinds->items[number].description->name, name) != 0)
        number++;
    return number;
}
