#include "protocol/enet/enet_receiver.h"

#include "protocol/enet/enet_sender.h"

#include <assert.h>
#include <string.h>

void enet_receiver_free(enet_receiver *self)
{
    for (size_t i = 0; self->early && i < ENET_MAX_SPAN; i++)
        free(self->early[i]);
    free(self->early);
    array_free(&self->partial);
    *self = (enet_receiver){ 0 };
}

static size_t size_when_kept(const enet_command *command)
{
    return sizeof *command + command->size;
}

static bool keep(enet_receiver *self, const enet_command *command)
{
    enet_command *copy = malloc(size_when_kept(command));
    if (copy && !self->early)
        self->early = calloc(ENET_MAX_SPAN, sizeof(enet_command *));
    if (!copy || !self->early) {
        free(copy);
        return false;
    }
    *copy = *command;
    copy->payload = memcpy(copy + 1, command->payload, command->size);
    self->early[command->sequence % ENET_MAX_SPAN] = copy;
    self->early_bytes += size_when_kept(command);
    return true;
}

enet_arrival enet_receiver_sort(enet_receiver *self, const enet_command *command,
                                size_t max_early_bytes)
{
    uint16_t ahead = (uint16_t)(command->sequence - self->last - 1);
    if (ahead == 0)
        return ENET_IN_TURN;
    if (ahead > INT16_MAX)
        return ENET_KEPT;
    if (ahead >= ENET_MAX_SPAN)
        return ENET_REFUSED;
    if (self->early && self->early[command->sequence % ENET_MAX_SPAN])
        return ENET_KEPT;
    return self->early_bytes + size_when_kept(command) <= max_early_bytes && keep(self, command)
               ? ENET_KEPT
               : ENET_REFUSED;
}

enet_command *enet_receiver_next(enet_receiver *self)
{
    size_t at = (self->last + 1U) % ENET_MAX_SPAN;
    enet_command *next = self->early ? self->early[at] : NULL;
    if (!next)
        return NULL;
    self->early[at] = NULL;
    self->early_bytes -= size_when_kept(next);
    if (!self->early_bytes) {
        free(self->early);
        self->early = NULL;
    }
    return next;
}

bool enet_receiver_take(enet_receiver *self, const enet_command *command, size_t max_message_bytes,
                        enet_bytes *whole, error *problem)
{
    assert(command->sequence == (uint16_t)(self->last + 1));
    self->last++;
    if (command->kind == ENET_RELIABLE)
        return !self->partial.count || error_fail(problem, "a message came inside another");

    const enet_fragment *part = &command->fragment;
    size_t end = (size_t)self->partial.count + command->size;
    if (part->total_size > max_message_bytes)
        return error_fail(problem, "a message of %u bytes is over the limit", part->total_size);
    if (!command->size || part->offset != self->partial.count || end > part->total_size)
        return error_fail(problem, "the fragments of a message do not fit together");
    if (!array_append(&self->partial, command->payload, command->size))
        return error_fail(problem, "out of memory");
    if (end == part->total_size) {
        *whole = self->partial;
        self->partial = (enet_bytes){ 0 };
    }
    return true;
}
