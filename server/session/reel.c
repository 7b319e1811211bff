#include "server/session/reel.h"

#include "protocol/codec/blend.h"

bool reel_init(reel *self, const tw_component *component, uint32_t frame_count, error *problem)
{
    *self = (reel){ .component = component };
    return layout_build_exact(&self->shape, component, component, problem) &&
           (array_extend(&self->frames, frame_count) || error_fail(problem, "out of memory"));
}

void reel_free(reel *self)
{
    for (uint32_t i = 0; i < self->frames.count; i++)
        array_free(&self->frames.items[i]);
    array_free(&self->frames);
    array_free(&self->tracks);
    array_free(&self->spare);
    map_free(&self->places);
    layout_free(&self->shape);
}

static uint32_t start_track(reel *self, uint64_t tick, tw_entity entity)
{
    uint32_t place =
        self->spare.count ? self->spare.items[--self->spare.count] : self->tracks.count;
    if (!array_extend(&self->tracks, place + 1) ||
        !array_reserve(&self->spare, self->tracks.count) || !map_put(&self->places, entity, place))
        return MAP_ABSENT;
    self->tracks.items[place] = (track){ .entity = entity, .since = tick };
    return place;
}

bool reel_record(reel *self, uint64_t tick, tw_entity entity, const void *value)
{
    uint32_t place = map_get(&self->places, entity);
    if (place == MAP_ABSENT)
        place = start_track(self, tick, entity);

    size_t size = self->component->size;
    reel_frame *frame = &self->frames.items[tick % self->frames.count];
    /* The extra byte gives a tag's values an address. */
    if (place == MAP_ABSENT || !array_reserve(frame, self->tracks.count * size + 1))
        return false;
    if (size)
        memcpy(frame->items + place * size, value, size);
    self->tracks.items[place].until = tick;
    return true;
}

void reel_end_tick(reel *self, uint64_t tick)
{
    for (uint32_t place = 0; place < self->tracks.count; place++) {
        track *each = &self->tracks.items[place];
        if (!each->entity || each->until == tick)
            continue;
        map_remove(&self->places, each->entity);
        each->entity = 0;
        self->spare.items[self->spare.count++] = place;
    }
}

void reel_cut(reel *self, tw_entity entity, uint64_t tick)
{
    uint32_t place = map_get(&self->places, entity);
    if (place != MAP_ABSENT)
        self->tracks.items[place].since = tick;
}

bool reel_read(const reel *self, tw_entity entity, reel_time time, void *value)
{
    uint32_t place = map_get(&self->places, entity);
    if (place == MAP_ABSENT || self->tracks.items[place].since > time.tick)
        return false;
    if (!self->component->size)
        return true;
    memcpy(value, reel_value(self, time.tick, place), self->component->size);
    if (time.share > 0)
        blend_towards(&self->shape, value, reel_value(self, time.tick + 1, place), time.share);
    return true;
}
