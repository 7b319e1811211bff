#include "protocol/codec/event.h"

#include "protocol/codec/quat.h"

enum { KIND, TICK, VALUES };

void event_put_quat(msgpack_packer *packer, tw_quat value)
{
    const float parts[] = { value.x, value.y, value.z, value.w };
    msgpack_pack_array(packer, COUNT_OF(parts));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        msgpack_pack_float(packer, parts[i]);
}

static void put_value(msgpack_packer *packer, const leaf *self, const uint64_t *words)
{
    if (self->type == TW_STRING)
        msgpack_pack_str_with_body(packer, words, strlen((const char *)words));
    else if (self->type == TW_QUAT)
        event_put_quat(packer, quat_from_words(words));
    else if (self->type == TW_F32)
        msgpack_pack_float(packer, (float)scalar_real_of_word(TW_F32, words[0]));
    else if (self->type == TW_F64)
        msgpack_pack_double(packer, scalar_real_of_word(TW_F64, words[0]));
    else if (self->type == TW_BOOL)
        (words[0] ? msgpack_pack_true : msgpack_pack_false)(packer);
    else if (scalar_is_signed(self->type))
        msgpack_pack_int64(packer, (int64_t)words[0]);
    else
        msgpack_pack_uint64(packer, words[0]);
}

static void put_event(control_writer *writer, const layout *fields, const event *self, bool trimmed)
{
    const leaf *leaves = fields->leaves.items;
    uint32_t count = fields->leaves.count;
    for (uint32_t i = 0; trimmed && i < fields->leaves.count; i++)
        count -= !leaf_is_sent(&leaves[i], self->block);
    control_restart(writer);
    msgpack_pack_array(&writer->packer, VALUES + count);
    msgpack_pack_uint32(&writer->packer, self->kind);
    msgpack_pack_uint64(&writer->packer, self->tick);
    for (uint32_t i = 0; i < fields->leaves.count; i++)
        if (!trimmed || leaf_is_sent(&leaves[i], self->block))
            put_value(&writer->packer, &leaves[i], self->block + leaves[i].word);
}

void event_put(control_writer *writer, const event_kinds *kinds, const event *self)
{
    put_event(writer, &kinds->items[self->kind].fields, self, false);
}

void event_put_trimmed(control_writer *writer, const event_kinds *kinds, const event *self)
{
    const layout *fields = &kinds->items[self->kind].fields;
    put_event(writer, fields, self, fields->has_lists);
}

bool event_get_real(const msgpack_object *object, double *value)
{
    bool is_real = object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64;
    *value = is_real ? object->via.f64 : 0;
    return is_real;
}

bool event_get_quat(const msgpack_object *object, double parts[4])
{
    bool is_quat = object->type == MSGPACK_OBJECT_ARRAY && object->via.array.size == 4;
    for (size_t i = 0; is_quat && i < 4; i++)
        is_quat = event_get_real(&object->via.array.ptr[i], &parts[i]);
    return is_quat;
}

static bool get_string(const msgpack_object *value, const leaf *self, uint64_t *words)
{
    if (value->type != MSGPACK_OBJECT_STR || value->via.str.size >= self->size)
        return false;
    memset(words, 0, leaf_word_count(self) * sizeof *words);
    if (value->via.str.size)
        memcpy(words, value->via.str.ptr, value->via.str.size);
    return true;
}

/* Ranges are not checked here, because leaf_store clamps any words to them. */
static bool get_value(const msgpack_object *value, const leaf *self, uint64_t *words)
{
    double reals[4];
    switch (self->type) {
    case TW_STRING:
        return get_string(value, self, words);
    case TW_QUAT:
        if (!event_get_quat(value, reals))
            return false;
        quat_to_words(
            (tw_quat){ (float)reals[0], (float)reals[1], (float)reals[2], (float)reals[3] }, words);
        return true;
    case TW_F32:
    case TW_F64:
        if (!event_get_real(value, reals))
            return false;
        words[0] = scalar_word_of_real(self->type, leaf_sanitise_real(self, reals[0]));
        return true;
    case TW_BOOL:
        words[0] = value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
        return value->type == MSGPACK_OBJECT_BOOLEAN;
    default:
        words[0] = value->via.u64;
        return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
               (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER && scalar_is_signed(self->type));
    }
}

bool event_get(const msgpack_object *object, const event_kinds *kinds, event *self)
{
    if (object->type != MSGPACK_OBJECT_ARRAY || object->via.array.size < VALUES)
        return false;
    const msgpack_object *parts = object->via.array.ptr;
    if (parts[KIND].type != MSGPACK_OBJECT_POSITIVE_INTEGER ||
        parts[TICK].type != MSGPACK_OBJECT_POSITIVE_INTEGER || parts[KIND].via.u64 >= kinds->count)
        return false;
    self->kind = (uint32_t)parts[KIND].via.u64;
    self->tick = parts[TICK].via.u64;

    const layout *fields = &kinds->items[self->kind].fields;
    uint32_t next = VALUES, end = object->via.array.size;
    bool trimmed = end < VALUES + fields->leaves.count;
    for (uint32_t i = 0; i < fields->leaves.count; i++) {
        const leaf *each = &fields->leaves.items[i];
        uint64_t *words = self->block + each->word;
        if (trimmed && !leaf_is_sent(each, self->block))
            memset(words, 0, leaf_word_count(each) * sizeof *words);
        else if (next == end || !get_value(&parts[next++], each, words))
            return false;
    }
    return next == end;
}
