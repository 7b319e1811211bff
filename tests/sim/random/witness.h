/* Watches one client through <tickwire/client.h>, and after every poll holds its changes and its
 * mirror against the model. */
#ifndef TESTS_SIM_RANDOM_WITNESS_H
#define TESTS_SIM_RANDOM_WITNESS_H

#include "tests/sim/random/ledger.h"
#include "tests/sim/random/model.h"

#include <tickwire/client.h>

/* How often each promise was put to the test. */
typedef struct tally {
    uint64_t complete_mirrors, whole_entities, unblocked_changes, private_values;
    uint64_t ticks_held_back, quiet_clients, changes;
} tally;

/* What the changes have said of one entity. Each tick is that of the last such change. */
typedef struct account {
    bool held, despawned;
    uint64_t spawned_tick, changed_tick, reparented_tick, teleported_tick;
    uint64_t component_ticks[MAX_KINDS]; /* zero for one that it lacks */
} account;

typedef struct witness {
    model *truth;
    const viewer *eye;
    ledger sent;
    tally *counts;
    account accounts[MAX_ACTORS];
    tw_change last_change;
    uint64_t tick; /* the mirror's, at the last poll */
    bool complete;
} witness;

/* Only `truth`, `eye`, `counts` and the ledger's options are set beforehand. */
bool witness_check_poll(witness *self, tw_client *client, error *problem);

/* The two halves of that, in changes.c and mirror.c. */
bool witness_take_change(witness *self, const tw_change *change, error *problem);
bool witness_check_entity(witness *self, tw_client *client, const actor *who, error *problem);

static inline account *witness_account(witness *self, const actor *who)
{
    return &self->accounts[who - self->truth->actors];
}

static inline sight witness_sight(const witness *self, const actor *who, uint64_t tick)
{
    return model_sight(self->truth, self->eye, who, tick);
}

static inline bool witness_owns(const witness *self, const moment *at)
{
    return at->owner == self->eye->player->id;
}

#endif
