#include "server/hosting/replay/replay_session.h"

#include "common/cli/clock.h"

#include <inttypes.h>
#include <math.h>

enum { SLICE_US = 10000 };

/* A recording that is still being written is played only up to the delay. */
static uint64_t last_playable_tick(const session_runner *runner)
{
    const playback *self = runner->playback;
    uint64_t delay = self->is_closed ? 0
                                     : (uint64_t)(runner->config->replay.delay_s *
                                                  session_statistics(runner->session).tick_rate);
    return self->last_tick - self->first_tick > delay ? self->last_tick - delay : self->first_tick;
}

static void log_new_difference(session_runner *runner, bool had_one)
{
    if (!had_one && *runner->playback->difference.text)
        runner_log(runner, LOG_WARNING, ": %s", runner->playback->difference.text);
}

bool replay_session_create(session_runner *runner)
{
    const replay_config *config = &runner->config->replay;
    if (strcmp(runner->name, DEFAULT_SESSION_NAME) != 0)
        return error_fail(&runner->problem,
                          "this server only shows a replay, in its default session");
    if (!playback_open(runner, config->file, &runner->problem)) {
        playback_close(runner);
        return false;
    }
    playback *self = runner->playback;
    self->speed = config->speed;
    bool is_live = config->delay_s > 0 && !self->is_closed;
    playback_seek(runner, is_live ? last_playable_tick(runner) : config->from_tick, UINT64_MAX);
    runner_log(runner, LOG_INFO, " replays ticks %" PRIu64 " to %" PRIu64 " of %s%s",
               self->first_tick, self->last_tick, config->file,
               self->ending == JOURNAL_DAMAGED ? ", which is damaged after them" : "");
    log_new_difference(runner, false);
    return true;
}

/* What is due and does not fit in the slice is dropped, so the speed has no debt to catch up. */
static void play_due_ticks(session_runner *runner)
{
    playback *self = runner->playback;
    if (playback_tick(runner) + (uint64_t)ceil(self->speed) >= last_playable_tick(runner))
        playback_refresh(self);
    self->due_ticks += self->speed;
    uint64_t start_us = clock_now_us(), last = last_playable_tick(runner);
    while (self->due_ticks >= 1 && playback_tick(runner) < last && playback_step(runner, false) &&
           clock_now_us() - start_us < SLICE_US)
        self->due_ticks--;
    self->due_ticks = fmod(self->due_ticks, 1);
}

bool replay_session_tick(session_runner *runner, uint64_t now_us)
{
    playback *self = runner->playback;
    bool had_difference = *self->difference.text;
    if (!self->is_seeking)
        play_due_ticks(runner);
    log_new_difference(runner, had_difference);
    if (self->is_shown && !self->spectators.all.count && !runner->inbox.bytes.count)
        return true;
    self->is_shown = true;
    return session_show(runner->session, &self->spectators, now_us, &runner->inbox,
                        &runner->outbox) ||
           error_fail(&runner->problem, "out of memory");
}

void replay_session_begin_seek(session_runner *runner, uint64_t tick)
{
    playback *self = runner->playback;
    playback_refresh(self);
    uint64_t last = last_playable_tick(runner);
    self->seek_goal = tick < last ? tick : last;
    self->is_seeking = true;
}

bool replay_session_seek(session_runner *runner)
{
    playback *self = runner->playback;
    if (!self->is_seeking)
        return true;
    bool had_difference = *self->difference.text;
    self->is_seeking = !playback_seek(runner, self->seek_goal, SLICE_US);
    log_new_difference(runner, had_difference);

    /* Only a tick's outbox is sent, so with spectators the views wait for the next. */
    if (!self->is_seeking && !self->is_shown && !self->spectators.all.count) {
        message_batch unsent = { 0 };
        self->is_shown = session_show(runner->session, &self->spectators, clock_now_us(),
                                      &(message_batch){ 0 }, &unsent);
        message_batch_free(&unsent);
    }
    return !self->is_seeking;
}
