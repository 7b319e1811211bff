#include "tests/simulation/payload_ledger.h"

#include "tests/simulation/draw.h"

#include <string.h>

/* The caller frees them. */
static uint8_t *make_bytes(const sent_payload *of)
{
    uint8_t *bytes = zeroed(of->size);
    for (uint32_t i = 0; i < of->size; i++)
        bytes[i] = (uint8_t)random_mix(of->seed << 32 | i);
    return bytes;
}

const char *payload_ledger_send(payload_ledger *self, tw_world *world, tw_entity player)
{
    if (self->count == MAX_SENT_PAYLOADS)
        return NULL;
    sent_payload *added = &self->sent[self->count];
    added->name[0] = (char)('a' + self->count++);
    uint32_t any_size = random_below(&self->rng, 6000);
    added->size = PICK(&self->rng, uint32_t, 0, 1, any_size, any_size, 20000);
    added->seed = random_below(&self->rng, 2); /* so that some are equal, and held once */
    uint8_t *bytes = make_bytes(added);
    bool queued = tw_payload_send(world, player, added->name, bytes, added->size);
    free(bytes);
    return queued ? NULL : "the game could not send a payload";
}

const char *payload_ledger_check_change(payload_ledger *self, const tw_change *change)
{
    const tw_payload *payload = change->data;
    const sent_payload *next = &self->sent[self->arrived];
    if (self->arrived == self->count || strcmp(payload->name, next->name) != 0)
        return "a payload is not the next that the game sent";
    if (payload->size != next->size || payload->received < self->progress ||
        (payload->received == next->size) != (change->kind == TW_PAYLOAD))
        return "a payload has a wrong size or progress";
    self->progress = payload->received;
    if (change->kind == TW_PROGRESS)
        return NULL;

    self->arrived++;
    self->progress = 0;
    uint8_t *expected = make_bytes(next);
    bool whole = memcmp(payload->bytes, expected, next->size) == 0;
    free(expected);
    return whole ? NULL : "a payload has wrong bytes";
}

const char *payload_ledger_outstanding(const payload_ledger *self)
{
    return self->arrived < self->count ? "a payload never arrived" : NULL;
}
