/* Watches one client through <tickwire/client.h>. After every poll it compares the client's changes
 * and its mirror with the model. */
#ifndef TESTS_SIMULATION_CHECKER_H
#define TESTS_SIMULATION_CHECKER_H

#include "tests/simulation/model.h"
#include "tests/simulation/traffic_log.h"

#include <tickwire/client.h>

/* How often each promise was tested. */
typedef struct tally {
    uint64_t complete_mirrors, whole_entities, unblocked_changes, private_values;
    uint64_t ticks_held_back, quiet_clients, changes;
    uint64_t sparse_mirrors, idle_mirrors;
    uint64_t crowds, parallel_rounds, secure_clients, old_clients;
    uint64_t answers, unanswered, payloads, events_after_state, converted_events, resumes, reloads;
    uint64_t crashes;
} tally;

/* What the client's changes have reported about one entity. Each tick is that of the last such
 * change. */
typedef struct reported_entity {
    bool present, despawned;
    uint64_t spawned_tick, changed_tick, reparented_tick, teleported_tick;
    uint64_t component_ticks[MAX_COMPONENTS]; /* zero for one that it lacks */
} reported_entity;

typedef struct checker {
    model *truth;
    const model_viewer *viewer;
    traffic_log sent;
    tally *counts;
    reported_entity reported[MAX_ENTITIES];
    tw_change last_change;
    uint64_t tick; /* the mirror's, at the last poll */
    bool complete;
} checker;

/* The caller first sets `truth`, `viewer`, `counts` and `sent.options`. */
bool checker_check_poll(checker *self, tw_client *client, error *problem);

/* The two parts of that check, in changes.c and mirror.c. */
bool checker_apply_change(checker *self, const tw_change *change, error *problem);
bool checker_check_entity(checker *self, tw_client *client, const model_entity *entity,
                          error *problem);

static inline reported_entity *checker_reported(checker *self, const model_entity *entity)
{
    return &self->reported[entity - self->truth->entities];
}

static inline relevancy checker_relevancy(const checker *self, const model_entity *entity,
                                          uint64_t tick)
{
    return model_relevancy(self->truth, self->viewer, entity, tick);
}

static inline bool checker_owns(const checker *self, const entity_state *at)
{
    return at->owner == self->viewer->player->id;
}

#endif
