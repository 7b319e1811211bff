/* A session's options: their defaults, and tw_session_configure. */
#include "protocol/schema/description.h"
#include "protocol/wire/wire.h"
#include "server/ecs/host.h"
#include "server/session/state.h"

#include <math.h>

enum { DEFAULT_CELL_SIZE = 16, MAX_GRACE_SECONDS = 3600, MAX_REWIND_SECONDS = 2 };

static const tw_session_options DEFAULTS = { .tick_rate = 30,
                                             .max_players = 1024,
                                             .bytes_per_second = 256000,
                                             .view_radius = INFINITY,
                                             .grace_seconds = 30,
                                             .rewind_seconds = 0.5F };

static void merge_options(tw_session_options *into, const tw_session_options *wanted)
{
#define TAKE(option) into->option = wanted->option != 0 ? wanted->option : into->option
    TAKE(tick_rate);
    TAKE(max_players);
    TAKE(bytes_per_second);
    TAKE(run_while_empty);
    TAKE(view_radius);
    TAKE(cell_size);
    TAKE(grace_seconds);
    TAKE(rewind_seconds);
    TAKE(snapshot_rate);
#undef TAKE
}

void session_apply_options(session *self, const tw_session_options *wanted)
{
    merge_options(&self->requested, wanted);
    tw_session_options *options = &self->options;
    *options = DEFAULTS;
    merge_options(options, &self->requested);
    if (self->config.max_players && options->max_players > self->config.max_players)
        options->max_players = self->config.max_players;
    if (options->cell_size == 0)
        options->cell_size =
            isinf(options->view_radius) ? DEFAULT_CELL_SIZE : options->view_radius / 2;
    if (!options->snapshot_rate || options->snapshot_rate > options->tick_rate)
        options->snapshot_rate = options->tick_rate;
    self->snapshot_interval = options->tick_rate / options->snapshot_rate;
    ecs_set_dt(self->world, 1.0 / options->tick_rate);
}

bool tw_session_configure_sized(tw_world *world, const tw_session_options *options, size_t size)
{
    session *self = session_of(world, "tw_session_configure");
    if (!self)
        return false;
    tw_session_options wanted;
    if (!description_upgrade(&wanted, sizeof wanted, options, size))
        return ecs_fail(world, "tw_session_configure " DESCRIPTION_IS_TOO_NEW);
    if (self->stage != STAGE_SETUP)
        return ecs_fail(world, "tw_session_configure can only be called in setup");
    if (wanted.tick_rate > WIRE_MAX_TICK_RATE)
        return ecs_fail(world, "a tick_rate of %u is over the limit of %d", wanted.tick_rate,
                        WIRE_MAX_TICK_RATE);
    if (wanted.snapshot_rate && wanted.snapshot_rate < WIRE_MIN_SNAPSHOT_RATE)
        return ecs_fail(world, "a snapshot_rate of %u is under the limit of %d",
                        wanted.snapshot_rate, WIRE_MIN_SNAPSHOT_RATE);
    if (!(wanted.view_radius >= 0))
        return ecs_fail(world, "view_radius cannot be negative or NaN");
    if (!(wanted.cell_size >= 0) || isinf(wanted.cell_size))
        return ecs_fail(world, "cell_size must be finite, and not negative");
    if (!(wanted.grace_seconds >= 0 && wanted.grace_seconds <= MAX_GRACE_SECONDS))
        return ecs_fail(world, "grace_seconds must be from 0 to %d", MAX_GRACE_SECONDS);
    if (!(wanted.rewind_seconds >= 0 && wanted.rewind_seconds <= MAX_REWIND_SECONDS))
        return ecs_fail(world, "rewind_seconds must be from 0 to %d", MAX_REWIND_SECONDS);
    session_apply_options(self, &wanted);
    return true;
}
