#include "protocol/codec/event.h"

#include "protocol/codec/quat.h"

enum { KIND, TICK, VALUES };

static void put_value(msgpack_packer *packer, const leaf *self, const uint64_t *words)
{
    if (self->type == TW_STRING) {
        msgpack_pack_str_with_body(packer, words, strlen((const char *)words));
    } else if (self->type == TW_QUAT) {
        tw_quat value = quat_from_words(words);
        const float parts[] = { value.x, value.y, value.z, value.w };
        msgpack_pack_array(packer, COUNT_OF(parts));
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            msgpack_pack_float(packer, parts[i]);
    } else if (self->type == TW_F32) {
        msgpack_pack_float(packer, (float)leaf_real_of_bits(self, words[0]));
    } else if (self->type == TW_F64) {
        msgpack_pack_double(packer, leaf_real_of_bits(self, words[0]));
    } else if (self->type == TW_BOOL) {
        (words[0] ? msgpack_pack_true : msgpack_pack_false)(packer);
    } else if (self->type <= TW_I64) {
        msgpack_pack_int64(packer, (int64_t)words[0]);
    } else {
        msgpack_pack_uint64(packer, words[0]);
    }
}

void event_put(control_writer *writer, const event_kinds *kinds, const event *self)
{
    const layout *shape = &kinds->items[self->kind].shape;
    control_restart(writer);
    msgpack_pack_array(&writer->packer, VALUES + shape->leaves.count);
    msgpack_pack_uint32(&writer->packer, self->kind);
    msgpack_pack_uint64(&writer->packer, self->tick);
    for (uint32_t i = 0; i < shape->leaves.count; i++) {
        const leaf *each = &shape->leaves.items[i];
        put_value(&writer->packer, each, self->block + each->word);
    }
}

static bool is_real(const msgpack_object *value)
{
    return value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;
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

static bool get_quat(const msgpack_object *value, uint64_t *words)
{
    float parts[4];
    if (value->type != MSGPACK_OBJECT_ARRAY || value->via.array.size != COUNT_OF(parts))
        return false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const msgpack_object *each = &value->via.array.ptr[i];
        if (!is_real(each))
            return false;
        parts[i] = (float)each->via.f64;
    }
    quat_to_words((tw_quat){ parts[0], parts[1], parts[2], parts[3] }, words);
    return true;
}

/* Ranges are left to leaf_store, which holds any words to them. */
static bool get_value(const msgpack_object *value, const leaf *self, uint64_t *words)
{
    switch (self->type) {
    case TW_STRING:
        return get_string(value, self, words);
    case TW_QUAT:
        return get_quat(value, words);
    case TW_F32:
    case TW_F64:
        words[0] =
            leaf_bits_of_real(self, leaf_sanitise_real(self, is_real(value) ? value->via.f64 : 0));
        return is_real(value);
    case TW_BOOL:
        words[0] = value->type == MSGPACK_OBJECT_BOOLEAN && value->via.boolean;
        return value->type == MSGPACK_OBJECT_BOOLEAN;
    default:
        words[0] = value->via.u64;
        return value->type == MSGPACK_OBJECT_POSITIVE_INTEGER ||
               (value->type == MSGPACK_OBJECT_NEGATIVE_INTEGER && self->type <= TW_I64);
    }
}

bool event_get(const msgpack_object *item, const event_kinds *kinds, event *self)
{
    if (item->type != MSGPACK_OBJECT_ARRAY || item->via.array.size < VALUES)
        return false;
    const msgpack_object *parts = item->via.array.ptr;
    if (parts[KIND].type != MSGPACK_OBJECT_POSITIVE_INTEGER ||
        parts[TICK].type != MSGPACK_OBJECT_POSITIVE_INTEGER || parts[KIND].via.u64 >= kinds->count)
        return false;
    self->kind = (uint32_t)parts[KIND].via.u64;
    self->tick = parts[TICK].via.u64;

    const layout *shape = &kinds->items[self->kind].shape;
    if (item->via.array.size != VALUES + shape->leaves.count)
        return false;
    for (uint32_t i = 0; i < shape->leaves.count; i++) {
        const leaf *each = &shape->leaves.items[i];
        if (!get_value(&parts[VALUES + i], each, self->block + each->word))
            return false;
    }
    return true;
}
