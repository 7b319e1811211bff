#include "tools/bench/scaling/test_bed.h"

#include "tools/bench/heap.h"
#include "tools/bench/replication/recording.h"

#include <stdio.h>

static const tw_field spot[] = {
    { TW_FIELD(Spot, x), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Spot, y), .precision = 0.01, .motion = TW_LINEAR },
};
static const tw_field cargo[] = { { TW_FIELD(Cargo, kind) } };

const tw_component Spot_component = { TW_COMPONENT(Spot, spot), .sync = TW_SYNC_ALL };
const tw_component Cargo_component = { TW_COMPONENT(Cargo, cargo), .sync = TW_SYNC_ALL };
const tw_component Hittable_component = { TW_TAG(Hittable), .rewound = true };

static void require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "tickwire-bench: %s\n", otherwise);
    exit(EXIT_FAILURE);
}

static void setup(tw_world *world)
{
    float radius = strtof(tw_setting_text(world, "radius"), NULL);
    tw_session_configure(
        world, &(tw_session_options){ .tick_rate = TEST_BED_TICK_RATE, .view_radius = radius });
}

static const tw_game game = {
    .description_size = sizeof game,
    .name = "scaling",
    .components = TW_COMPONENTS(&Spot_component, &Cargo_component, &Hittable_component),
    .position = &Spot_component,
    .settings = TW_SETTINGS("radius=inf"),
    .setup = setup,
};

void test_bed_open(test_bed *self, float view_radius)
{
    char radius[32];
    snprintf(radius, sizeof radius, "radius=%g", view_radius);
    session_config config = { .game = &game,
                              .settings = (const char *[]){ radius, NULL },
                              .stopwatch_ns = thread_cpu_ns };
    error problem;
    *self = (test_bed){ .game = session_create(&config, &problem) };
    require(self->game, problem.text);
    self->world = session_world(self->game);
}

void test_bed_close(test_bed *self)
{
    require(!tw_world_error(self->world), tw_world_error(self->world));
    for (uint32_t i = 0; i < self->clients.count; i++) {
        linked_client_free_links(&self->clients.items[i]);
        client_free(self->clients.items[i].client);
    }
    array_free(&self->clients);
    message_batch_free(&self->inbox);
    message_batch_free(&self->outbox);
    session_destroy(self->game);
}

void test_bed_step(test_bed *self)
{
    uint64_t now_us = (tw_world_tick(self->world) + 1) * 1000000 / TEST_BED_TICK_RATE;
    message_batch_clear(&self->inbox);
    message_batch_clear(&self->outbox);
    for (uint32_t i = 0; i < self->clients.count; i++)
        linked_client_fill_inbox(&self->clients.items[i], now_us, &self->inbox);
    error problem;
    require(session_tick(self->game, now_us, &self->inbox, &self->outbox, &problem), problem.text);

    message next;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &next);) {
        self->snapshot_bytes += next.kind == MESSAGE_UNRELIABLE ? next.size : 0;
        linked_client_send_down(&self->clients.items[next.connection - 1], next, now_us);
    }
    for (uint32_t i = 0; i < self->clients.count; i++) {
        tw_client *client = self->clients.items[i].client;
        linked_client_poll(&self->clients.items[i], now_us);
        require(client_state(client) != TW_CLOSED, tw_client_error(client));
    }
}

tw_entity test_bed_join(test_bed *self)
{
    linked_client added;
    linked_client_open(&added, self->clients.count + 1, &(tw_client_options){ 0 },
                       &(link_conditions){ 0 }, 0);
    heap_require(array_push(&self->clients, added));
    while (client_state(added.client) != TW_CONNECTED)
        test_bed_step(self);
    return tw_client_get_status(added.client)->player;
}

uint32_t test_bed_mirrored(const test_bed *self, uint32_t client)
{
    tw_column all;
    tw_client_column(self->clients.items[client].client, NULL, &all);
    return all.count;
}
