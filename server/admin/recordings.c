/* The routes that record a session, and that move through a replay. */
#include "server/admin/routes.h"
#include "server/admin/values.h"
#include "server/hosting/replay/recorder.h"
#include "server/hosting/replay/replay_session.h"

bool recording_get(api_call *self, session *game)
{
    (void)game;
    recording_report report = recorder_describe(self->runner);
    json_t *path =
        report.file ? json_sprintf("%s/%s", self->runner->config->record_dir, report.file) : NULL;
    self->answer = json_pack("{sb so? sI sI sI so}", "recording", report.is_running, "file", path,
                             "first_tick", (json_int_t)report.first_tick, "last_tick",
                             (json_int_t)report.last_tick, "bytes", (json_int_t)report.bytes,
                             "problem", text_to_json(report.ending, SIZE_MAX));
    return true;
}

bool recording_start(api_call *self, session *game)
{
    error problem;
    if (!recorder_start(self->runner, &problem))
        return api_refuse(self, HTTP_CONFLICT, "%s", problem.text);
    return recording_get(self, game);
}

bool recording_stop(api_call *self, session *game)
{
    if (!recorder_describe(self->runner).is_running)
        return api_refuse(self, HTTP_CONFLICT, "the session is not being recorded");
    recorder_stop(self->runner);
    return recording_get(self, game);
}

static bool check_is_replay(api_call *self)
{
    return self->runner->playback ||
           api_refuse(self, HTTP_CONFLICT, "only a replay has a timeline: see --replay");
}

bool timeline_get(api_call *self, session *game)
{
    (void)game;
    if (!check_is_replay(self))
        return true;
    playback *replay = self->runner->playback;
    playback_refresh(replay);
    json_t *difference = *replay->difference.text
                             ? json_pack("{sI so}", "tick", (json_int_t)replay->difference_tick,
                                         "text", text_to_json(replay->difference.text, SIZE_MAX))
                             : NULL;
    self->answer = json_pack(
        "{sI sI sI sf si sb so?}", "tick", (json_int_t)playback_tick(self->runner), "first_tick",
        (json_int_t)replay->first_tick, "last_tick", (json_int_t)replay->last_tick, "speed",
        replay->speed, "spectators", replay->spectators.all.count, "crashed", replay->has_crash,
        "difference", difference);
    return true;
}

static bool begin_move(api_call *self)
{
    double tick = -1, speed = -1;
    if (!check_is_replay(self) || !argument_number(self, "tick", 0, 0x1p53, &tick) ||
        !argument_number(self, "speed", 0, REPLAY_MAX_SPEED, &speed) || !api_state(self, 1))
        return false;
    if (tick >= 0)
        replay_session_begin_seek(self->runner, (uint64_t)tick);
    if (speed >= 0)
        self->runner->playback->speed = speed;
    return true;
}

/* A seek takes several slices. The call has a state after the first. */
bool timeline_set(api_call *self, session *game)
{
    if (!self->state && !begin_move(self))
        return true;
    return replay_session_seek(self->runner) && timeline_get(self, game);
}
