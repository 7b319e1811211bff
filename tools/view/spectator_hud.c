/* Draws the spectator's panel: the entity under the mouse, or else every component. */
#include "tools/view/spectator.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_ROWS = 22, ROW_PITCH = 19, LEGEND_WIDTH = 240 };

typedef struct table {
    struct row {
        const char *name;
        char value[64];
        colour tint;
    } rows[MAX_ROWS + 1]; /* the extra row absorbs whatever does not fit */
    int count;
} table;

static struct row *add_row(table *self, const char *name, colour tint)
{
    struct row *added = &self->rows[self->count];
    *added = (struct row){ .name = name, .tint = tint };
    self->count += self->count < MAX_ROWS;
    return added;
}

static void describe_field(struct row *row, const tw_component *component, const void *data)
{
    tw_value value = { 0 };
    if (!tw_field_get(component, data, row->name, &value))
        snprintf(row->value, sizeof row->value, "…");
    else if (value.type == TW_BOOL)
        snprintf(row->value, sizeof row->value, "%s", value.as.boolean ? "true" : "false");
    else if (value.type == TW_I64)
        snprintf(row->value, sizeof row->value, "%" PRId64, value.as.integer);
    else if (value.type == TW_U64)
        snprintf(row->value, sizeof row->value, "%" PRIu64, value.as.natural);
    else if (value.type == TW_F64)
        snprintf(row->value, sizeof row->value, "%.5g", value.as.number);
    else if (value.type == TW_QUAT)
        snprintf(row->value, sizeof row->value, "%.1f %.1f %.1f %.1f", value.as.quat.x,
                 value.as.quat.y, value.as.quat.z, value.as.quat.w);
    else
        SDL_utf8strlcpy(row->value, value.as.text, sizeof row->value);
}

static void list_entity(table *self, tw_client *client, tw_entity entity)
{
    struct row *row = add_row(self, "entity", GREY);
    snprintf(row->value, sizeof row->value, "%" PRIu64, entity);
    const tw_component *component;
    for (uint32_t i = 0; (component = tw_client_component_at(client, i)); i++) {
        const void *data = tw_client_get_component(client, entity, component);
        if (!data)
            continue;
        add_row(self, component->name, spectator_colour_of(client, entity));
        for (uint32_t n = 0; n < component->field_count; n++)
            describe_field(add_row(self, field_at(component, n)->name, GREY), component, data);
    }
}

static void list_components(table *self, tw_client *client)
{
    struct row *row = add_row(self, "in view", GREY);
    snprintf(row->value, sizeof row->value, "entities · kB so far");
    const tw_component *component;
    for (uint32_t i = 0; (component = tw_client_component_at(client, i)); i++) {
        tw_column all;
        tw_client_column(client, component, &all);
        row = add_row(self, component->name, CYAN);
        snprintf(row->value, sizeof row->value, "%u · %.1f", all.count,
                 (double)tw_client_bytes_of(client, component->name) / 1000);
    }
}

/* Draws the text transparent first, to measure its width. */
static void draw_hint(canvas *screen, const char *hint)
{
    pen style = { { MARGIN + 12, screen->height - MARGIN - 15 }, .face = SMALL };
    draw_panel(screen,
               (box){ MARGIN, style.at.y - 15, draw_text(screen, style, "%s", hint) + 24, 30 });
    style.tint = GREY;
    draw_text(screen, style, "%s", hint);
}

void spectator_draw_hud(const spectator *self, viewport *vp)
{
    canvas *screen = &vp->screen;
    table shown = { .count = 0 };
    if (self->hovered)
        list_entity(&shown, vp->client, self->hovered);
    else
        list_components(&shown, vp->client);

    box area = { screen->width - MARGIN - LEGEND_WIDTH, MARGIN, LEGEND_WIDTH,
                 (float)(shown.count * ROW_PITCH + 17) };
    draw_panel(screen, area);
    for (int i = 0; i < shown.count; i++) {
        const struct row *row = &shown.rows[i];
        float y = area.y + 18 + (float)(i * ROW_PITCH);
        float used =
            draw_text(screen, (pen){ { area.x + area.w - 12, y }, WHITE, SMALL, RIGHT, 140 }, "%s",
                      row->value);
        draw_text(screen,
                  (pen){ { area.x + 12, y }, row->tint, SMALL, .max_width = area.w - used - 30 },
                  "%s", row->name);
    }

    const char *hint =
        tw_client_get_status(vp->client)->position
            ? "drag to pan · wheel to zoom · F fit · V other axes · point at an entity to read it"
            : "this game syncs no position, so there is nothing to draw";
    draw_hint(screen, hint);
}
