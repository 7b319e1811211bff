#include "server/session/replay/checkpoint_world.h"

#include "server/ecs/host.h"
#include "server/ecs/order.h"
#include "server/session/replay/pointers.h"
#include "server/spatial/host.h"

/* Columns. Each is a component's name and size, and its holders with their values. */

typedef struct column_writer {
    byte_writer *writer;
    const tw_component *component;
} column_writer;

static void put_chunk(tw_chunk *chunk)
{
    const column_writer *self = chunk->context;
    size_t size = self->component->size;
    const char *values = size ? tw_chunk_read(chunk, self->component) : "";
    for (uint32_t i = 0; i < chunk->count; i++) {
        bytes_put_number(self->writer, chunk->entities[i]);
        bytes_put(self->writer, values + i * size, size);
    }
}

static void put_columns(session *self, byte_writer *writer,
                        bool (*wants)(session *self, const tw_component *component))
{
    for (uint32_t number = 0; number < ecs_component_count(self->world); number++) {
        const tw_component *each = ecs_component_at(self->world, number);
        uint32_t count = tw_component_count(self->world, each);
        if (!count || !wants(self, each))
            continue;
        bytes_put_text(writer, each->name);
        bytes_put_number(writer, each->size);
        bytes_put_number(writer, count);
        writer->failed |=
            !tw_each(self->world, .run = put_chunk, .context = &(column_writer){ writer, each },
                     .terms = TW_TERMS({ each, each->size ? TW_TERM_READ : TW_TERM_HAS }));
    }
    bytes_put_text(writer, "");
}

/* A saved component goes only to the entities that have it already. */
static void get_columns(session *self, byte_reader *reader,
                        bool (*wants)(session *self, const tw_component *component))
{
    tw_world *world = self->world;
    for (const char *name; *(name = bytes_get_text(reader));) {
        const tw_component *component = tw_component_find(world, name);
        size_t size = bytes_get_number(reader, UINT32_MAX);
        bool fits = component && component->size == size && wants(self, component);
        for (uint32_t count = bytes_get_count(reader); count > 0; count--) {
            tw_entity entity = bytes_get_number(reader, UINT64_MAX);
            const uint8_t *value = bytes_get(reader, size);
            if (fits && value && ecs_alive(world, entity) &&
                (component->transient || tw_component_has(world, entity, component)))
                self->out_of_memory |= !tw_component_set(world, entity, component, value);
        }
    }
}

static bool is_plain_and_transient(session *self, const tw_component *component)
{
    return component->transient && !pointers_may_be_in(self, component);
}

bool checkpoint_reload_world(session *self, error *problem)
{
    byte_writer kept = { 0 };
    put_columns(self, &kept, pointers_may_be_in);

    session_stage stage = self->stage;
    self->stage = STAGE_CREATED; /* as `migrate` expects */
    bool reloaded =
        (!kept.failed && ecs_clear(self->world)) || error_fail(problem, "out of memory");
    reloaded = reloaded && self->config.restore(self->config.restore_context, self->world, problem);
    self->stage = stage;

    if (reloaded)
        get_columns(self, &(byte_reader){ kept.bytes.items, .left = kept.bytes.count },
                    pointers_may_be_in);
    array_free(&kept.bytes);
    return reloaded;
}

/* The rewind history. */

/* A frame holds nothing for the ticks before a track began. */
static void serialize_track(serializer *stream, rewind_buffer *buffer, uint32_t index,
                            uint64_t next_tick)
{
    track *each = &buffer->tracks.items[index];
    SERIALIZE(stream, each->entity, UINT64_MAX);
    if (!each->entity)
        return;
    SERIALIZE(stream, each->since, next_tick);
    each->until = next_tick - 1;
    uint64_t kept = next_tick - each->since;
    for (uint64_t age = 1; age <= kept && age <= buffer->frames.count; age++)
        serialize_bytes(stream, (void *)rewind_buffer_value(buffer, next_tick - age, index),
                        buffer->component->size);
}

/* The order of the free tracks decides ties between later hits. */
static void serialize_buffer(serializer *stream, rewind_buffer *buffer, uint64_t next_tick)
{
    SERIALIZE_LENGTH(stream, &buffer->tracks);
    size_t frame_size = (size_t)buffer->tracks.count * buffer->component->size + 1;
    for (uint32_t i = 0; !stream->writer && i < buffer->frames.count; i++)
        stream->out_of_memory |= !array_extend(&buffer->frames.items[i], frame_size);
    for (uint32_t i = 0; i < buffer->tracks.count && serializer_is_sound(stream); i++)
        serialize_track(stream, buffer, i, next_tick);
    SERIALIZE_LENGTH(stream, &buffer->free_tracks);
    for (uint32_t i = 0; i < buffer->free_tracks.count; i++)
        SERIALIZE(stream, buffer->free_tracks.items[i], UINT32_MAX);
    if (!stream->writer && serializer_is_sound(stream))
        stream->reader.failed |= !rewind_buffer_index(buffer);
}

static void write_rewind_history(session *self, byte_writer *writer)
{
    bytes_put_number(writer, self->history.oldest_tick);
    bytes_put_number(writer, self->history.buffers.count);
    for (uint32_t i = 0; i < self->history.buffers.count; i++) {
        rewind_buffer *buffer = &self->history.buffers.items[i];
        byte_writer block = { 0 };
        serialize_buffer(&(serializer){ .writer = &block }, buffer, self->tick);
        bytes_put_text(writer, buffer->component->name);
        bytes_put_number(writer, buffer->component->size);
        bytes_put_number(writer, buffer->frames.count);
        bytes_put_block(writer, block.bytes.items, block.bytes.count);
        writer->failed |= block.failed;
        array_free(&block.bytes);
    }
}

/* A buffer that other code keeps in another shape starts empty. */
static void read_rewind_history(session *self, serializer *stream)
{
    byte_reader *reader = &stream->reader;
    self->history.oldest_tick = bytes_get_number(reader, self->tick);
    for (uint32_t i = 0, count = bytes_get_count(reader); i < count; i++) {
        const char *name = bytes_get_text(reader);
        uint64_t size = bytes_get_number(reader, UINT32_MAX);
        uint64_t frames = bytes_get_number(reader, UINT32_MAX);
        serializer block = { .reader = bytes_get_block(reader) };
        rewind_buffer *buffer =
            i < self->history.buffers.count ? &self->history.buffers.items[i] : NULL;
        if (buffer && strcmp(buffer->component->name, name) == 0 &&
            buffer->component->size == size && buffer->frames.count == frames)
            serialize_buffer(&block, buffer, self->tick);
        reader->failed |= block.reader.failed;
        stream->out_of_memory |= block.out_of_memory;
    }
}

/* The whole. */

static void write_world(session *self, byte_writer *writer)
{
    put_columns(self, writer, is_plain_and_transient);
    ecs_order_write(self->world, writer);

    byte_writer grid = { 0 };
    if (spatial_of(self->world))
        spatial_write_order(spatial_of(self->world), &grid);
    bytes_put_block(writer, grid.bytes.items, grid.bytes.count);
    writer->failed |= grid.failed;
    array_free(&grid.bytes);

    write_rewind_history(self, writer);
}

static void read_world(session *self, serializer *stream)
{
    get_columns(self, &stream->reader, is_plain_and_transient);
    stream->out_of_memory |= !ecs_order_read(self->world, &stream->reader);

    byte_reader grid = bytes_get_block(&stream->reader);
    if (spatial_of(self->world))
        stream->out_of_memory |= !spatial_read_order(spatial_of(self->world), &grid);
    stream->reader.failed |= grid.failed;

    read_rewind_history(self, stream);
}

void checkpoint_serialize_world(session *self, serializer *stream)
{
    if (stream->writer)
        write_world(self, stream->writer);
    else
        read_world(self, stream);
}
