/* Shows any game from the server's descriptions alone: a dot for each entity that has a position,
 * coloured by the components that it has. It sends no input. */
#ifndef TOOLS_VIEW_SPECTATOR_H
#define TOOLS_VIEW_SPECTATOR_H

#include "tools/view/viewport.h"

typedef struct spectator {
    bool manual_camera; /* until this is set, the camera fits the entities */
    bool fitted;        /* at least once */
    uint32_t plane;     /* which two of three axes are shown */
    tw_entity hovered;
} spectator;

void spectator_handle_event(spectator *self, viewport *vp, const SDL_Event *event);
void spectator_draw_world(spectator *self, viewport *vp);
void spectator_draw_hud(const spectator *self, viewport *vp);

/* The same for all entities that have the same components. */
colour spectator_colour_of(tw_client *client, tw_entity entity);

static inline const tw_field *field_at(const tw_component *component, uint32_t index)
{
    return (const void *)((const char *)component->fields + index * component->field_stride);
}

#endif
