#include "server/session/rewind/rewind_buffer.h"

#include "protocol/codec/blend.h"

bool rewind_buffer_init(rewind_buffer *self, const tw_component *component, uint32_t frame_count,
                        error *problem)
{
    *self = (rewind_buffer){ .component = component };
    return layout_build_exact(&self->fields, component, component, problem) &&
           (array_extend(&self->frames, frame_count) || error_fail(problem, "out of memory"));
}

void rewind_buffer_free(rewind_buffer *self)
{
    for (uint32_t i = 0; i < self->frames.count; i++)
        array_free(&self->frames.items[i]);
    array_free(&self->frames);
    array_free(&self->tracks);
    array_free(&self->free_tracks);
    map_free(&self->indices);
    layout_free(&self->fields);
}

static uint32_t start_track(rewind_buffer *self, uint64_t tick, tw_entity entity)
{
    uint32_t index = self->free_tracks.count ? self->free_tracks.items[--self->free_tracks.count]
                                             : self->tracks.count;
    if (!array_extend(&self->tracks, index + 1) ||
        !array_reserve(&self->free_tracks, self->tracks.count) ||
        !map_put(&self->indices, entity, index))
        return MAP_ABSENT;
    self->tracks.items[index] = (track){ .entity = entity, .since = tick };
    return index;
}

bool rewind_buffer_record(rewind_buffer *self, uint64_t tick, tw_entity entity, const void *value)
{
    uint32_t index = map_get(&self->indices, entity);
    if (index == MAP_ABSENT)
        index = start_track(self, tick, entity);

    size_t size = self->component->size;
    rewind_frame *frame = &self->frames.items[tick % self->frames.count];
    /* The extra byte gives a tag's values an address. */
    if (index == MAP_ABSENT || !array_reserve(frame, self->tracks.count * size + 1))
        return false;
    if (size)
        memcpy(frame->items + index * size, value, size);
    self->tracks.items[index].until = tick;
    return true;
}

void rewind_buffer_end_tick(rewind_buffer *self, uint64_t tick)
{
    for (uint32_t index = 0; index < self->tracks.count; index++) {
        track *each = &self->tracks.items[index];
        if (!each->entity || each->until == tick)
            continue;
        map_remove(&self->indices, each->entity);
        each->entity = 0;
        self->free_tracks.items[self->free_tracks.count++] = index;
    }
}

void rewind_buffer_cut(rewind_buffer *self, tw_entity entity, uint64_t tick)
{
    uint32_t index = map_get(&self->indices, entity);
    if (index != MAP_ABSENT)
        self->tracks.items[index].since = tick;
}

bool rewind_buffer_read(const rewind_buffer *self, tw_entity entity, rewind_time time, void *value)
{
    uint32_t index = map_get(&self->indices, entity);
    if (index == MAP_ABSENT || self->tracks.items[index].since > time.from)
        return false;
    if (!self->component->size)
        return true;
    memcpy(value, rewind_buffer_value(self, time.from, index), self->component->size);
    if (time.fraction > 0)
        blend_towards(&self->fields, value, rewind_buffer_value(self, time.to, index),
                      time.fraction);
    return true;
}
