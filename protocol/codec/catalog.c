#include "protocol/codec/catalog.h"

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
    self->has_private |= synced->sync == TW_SYNC_OWNER || layouts[AUDIENCE_OWNER].word_count !=
                                                              layouts[AUDIENCE_EVERYONE].word_count;
    self->byte_count += layouts[AUDIENCE_OWNER].byte_count;
    if (self->byte_count > CATALOG_MAX_BYTES)
        return error_fail(problem, "the components have more than %d bytes of synced fields in all",
                          CATALOG_MAX_BYTES);
    return true;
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

void catalog_free(catalog *self)
{
    for (uint32_t i = 0; i < self->components.count; i++)
        for (audience to = 0; to < AUDIENCE_COUNT; to++)
            layout_free(&self->components.items[i].layouts[to]);
    array_free(&self->components);
    layout_free(&self->input_layout);
}

uint32_t catalog_find(const catalog *self, const char *name)
{
    uint32_t number = 0;
    while (number < self->components.count &&
           strcmp(self->components.items[number].description->name, name) != 0)
        number++;
    return number;
}
