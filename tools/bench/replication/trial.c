#include "tools/bench/replication/trial.h"

#include "common/base/random.h"
#include "common/cli/clock.h"
#include "tools/bench/heap.h"
#include "tools/bench/replication/recording.h"

#include <math.h>
#include <stdio.h>

enum {
    EMPTY_SECONDS = 1, /* before anyone joins, to measure the memory of the world alone */
    JOIN_LIMIT_SECONDS = 30,
    WARM_UP_SECONDS = 2,
    DEFAULT_SECONDS = 4,
    SETTLE_LIMIT_SECONDS = 5, /* for the last measured updates to show */

    DEFAULT_WATCHED_ENTITIES = 32000, /* in all watched mirrors, which keeps auditing quick */
};

typedef struct trial {
    const trial_plan *plan;
    trial_result *result;
    trial_session *sessions;
    uint32_t session_count;
    uint64_t random;
    error *problem;
    recording received;
    char scene_setting[64], scale_setting[64];
    const char *settings[3];
} trial;

static void log_warnings(void *unused, session_log_level level, const char *line)
{
    (void)unused;
    if (level == SESSION_WARNING)
        fprintf(stderr, "tickwire-bench: %s\n", line);
}

static uint32_t default_watched(const scene *params)
{
    double entities =
        params->clients + params->wanderers + params->props + params->bullets + params->bodies;
    if (params->view_radius > 0)
        entities *= fmin(TURN / 2 * pow(params->view_radius / params->side, 2), 1);
    return (uint32_t)ceil(DEFAULT_WATCHED_ENTITIES / entities);
}

static bool open_sessions(trial *self, double scale)
{
    snprintf(self->scene_setting, sizeof self->scene_setting, "scene=%s", self->plan->scene_name);
    snprintf(self->scale_setting, sizeof self->scale_setting, "scale=%.17g", scale);
    self->settings[0] = self->scene_setting;
    self->settings[1] = self->scale_setting;
    session_config config = {
        .game = self->plan->stepped ? &scenes_stepped : &scenes_linear,
        .settings = self->settings,
        .executor = self->plan->executor,
        .log = log_warnings,
        .stopwatch_ns = clock_now_ns,
    };

    const scene *params = &self->result->params;
    double heap_before = heap_bytes();
    tally ignored = { 0 };
    while (self->session_count < params->sessions) {
        trial_session *next = &self->sessions[self->session_count++];
        config.seed = random_next(&self->random);
        heap_require(array_push(&self->received.configs, config));
        if (!trial_session_open(next, &config, params, self->problem))
            return false;
        next->without_features = self->plan->old_clients ? FEATURES_ALL : 0;
        for (uint32_t tick = 0; tick < EMPTY_SECONDS * params->tick_rate; tick++)
            if (!trial_session_serve(next, &ignored, self->problem))
                return false;
    }
    self->result->empty_server_bytes = heap_bytes() - heap_before;

    for (uint32_t i = 0; i < self->session_count * EMPTY_SECONDS * params->tick_rate; i++)
        recording_add(&self->received, i % self->session_count, false, &(message_batch){ 0 });
    return true;
}

static void add_clients(trial *self)
{
    trial_result *result = self->result;
    for (uint64_t i = 0; i < result->clients; i++) {
        double round_trip_us = random_between(&self->random, 1000 * self->plan->min_round_trip_ms,
                                              1000 * self->plan->max_round_trip_ms);
        link_conditions conditions = { .delay_us = (uint32_t)(round_trip_us / 2),
                                       .loss = self->plan->loss_percent / 100 };
        bool watched = i * result->watched % result->clients < result->watched; /* evenly spaced */
        trial_session_add_client(&self->sessions[i / result->params.clients], &conditions,
                                 random_next(&self->random), watched ? &result->found : NULL);
    }
}

static bool run_tick(trial *self, bool measured)
{
    trial_result *result = self->result;
    tally ignored = { 0 }, *totals = measured ? &result->totals : &ignored;
    round_timer round = recording_begin_round(totals);
    for (uint32_t i = 0; i < self->session_count; i++) {
        if (!trial_session_serve(&self->sessions[i], totals, self->problem))
            return false;
        recording_add(&self->received, i, measured, &self->sessions[i].inbox);
    }
    recording_end_round(&self->received, round, totals);

    uint64_t clients_start_ns = thread_cpu_ns();
    for (uint32_t i = 0; i < self->session_count; i++)
        if (!trial_session_poll_clients(&self->sessions[i], totals, self->problem))
            return false;
    uint64_t clients_ns = thread_cpu_ns() - clients_start_ns;

    for (uint32_t i = 0; i < self->session_count; i++)
        trial_session_audit(&self->sessions[i]);
    if (!measured)
        return true;

    for (trial_session *each = self->sessions; each < self->sessions + self->session_count;
         each++) {
        result->updates += model_count_updates(&each->truth, trial_session_tick(each));
        if (result->params.bodies)
            result->hand_packed_bits += trial_session_hand_packed_bits(each);
    }
    result->client_ns += clients_ns;
    return true;
}

static bool run_ticks(trial *self, uint32_t ticks, bool measured)
{
    for (uint32_t i = 0; i < ticks; i++)
        if (!run_tick(self, measured))
            return false;
    return true;
}

static bool run_until_all_have_joined(trial *self)
{
    uint32_t ticks_left = JOIN_LIMIT_SECONDS * self->result->params.tick_rate;
    for (uint32_t i = 0; i < self->session_count; i++) {
        while (!trial_session_all_connected(&self->sessions[i])) {
            if (ticks_left-- == 0)
                return error_fail(self->problem, "not every client joined within %d s",
                                  JOIN_LIMIT_SECONDS);
            if (!run_tick(self, false))
                return false;
        }
    }
    return true;
}

static bool run_until_settled(trial *self)
{
    uint32_t ticks_left = SETTLE_LIMIT_SECONDS * self->result->params.tick_rate;
    for (uint32_t i = 0; i < self->session_count; i++)
        for (; ticks_left &&
               !trial_session_settled(&self->sessions[i], self->result->found.last_tick);
             ticks_left--)
            if (!run_tick(self, false))
                return false;
    return true;
}

static bool play(trial *self)
{
    trial_result *result = self->result;
    add_clients(self);
    if (!run_until_all_have_joined(self) ||
        !run_ticks(self, WARM_UP_SECONDS * result->params.tick_rate, false))
        return false;
    result->found.first_tick = trial_session_tick(&self->sessions[0]) + 1;
    result->found.last_tick = trial_session_tick(&self->sessions[0]) + result->ticks;
    return run_ticks(self, result->ticks, true) && run_until_settled(self);
}

bool trial_run(const trial_plan *plan, trial_result *result, error *problem)
{
    *result = (trial_result){ .tick_ms.step = 0.001, .found = audit_results_create() };
    scene *params = &result->params;
    double scale = plan->scale > 0 ? plan->scale : 1;
    if (!scene_find(plan->scene_name, scale, params))
        return error_fail(problem, "there is no scene %s", plan->scene_name);
    if (plan->sessions)
        params->sessions = plan->sessions;
    result->ticks = plan->ticks ? plan->ticks : DEFAULT_SECONDS * params->tick_rate;
    result->clients = params->sessions * params->clients;
    result->watched = plan->watched ? plan->watched : default_watched(params);
    if (result->watched > result->clients)
        result->watched = result->clients;

    trial self = { .plan = plan,
                   .result = result,
                   .sessions = calloc(params->sessions, sizeof(trial_session)),
                   .random = plan->seed,
                   .problem = problem };
    heap_require(self.sessions);
    bool ran = open_sessions(&self, scale) && play(&self);
    for (uint32_t i = 0; i < self.session_count; i++) {
        if (self.sessions[i].peak_second_bytes > result->peak_second_bytes)
            result->peak_second_bytes = self.sessions[i].peak_second_bytes;
        trial_session_close(&self.sessions[i], &result->server_bytes, &result->client_bytes);
    }
    free(self.sessions);

    ran = ran && recording_replay(&self.received, &result->replayed, &result->tick_ms, problem);
    recording_free(&self.received);
    return ran &&
           (result->replayed.snapshot_bytes == result->totals.snapshot_bytes ||
            error_fail(problem, "given the same packets again, the sessions sent other bytes"));
}

void trial_result_free(trial_result *result)
{
    histogram_free(&result->tick_ms);
    audit_results_free(&result->found);
}
