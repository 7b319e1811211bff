#include "server/session/replay/pointers.h"

#include "protocol/schema/scalar.h"
#include "server/ecs/host.h"

static uint8_t *described_bytes(session *self, const tw_component *component)
{
    uint8_t *mask = ecs_described_bytes(component, &(bool){ false });
    self->out_of_memory |= !mask;
    return mask;
}

bool pointers_may_be_in(session *self, const tw_component *component)
{
    if (component == self->game.input || !component->size)
        return false;
    bool may = component->transient && self->game.stop;
    uint8_t *mask = described_bytes(self, component);
    for (size_t at = 0; mask && !may && at + sizeof(void *) <= component->size;
         at += sizeof(void *))
        may = scalar_is_zero(mask + at, sizeof(void *));
    free(mask);
    return may;
}

void pointers_copy(session *self, const tw_component *component, void *to, const void *from)
{
    uint8_t *mask = described_bytes(self, component);
    for (uint32_t i = 0; mask && i < component->size; i++)
        if (!mask[i])
            ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    free(mask);
}
