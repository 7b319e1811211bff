#include "protocol/codec/request.h"

#include "common/base/text.h"

static const char *const reason_keys[] = {
    [ANSWER_REFUSED] = "refused",
    [ANSWER_MISSING] = "unanswered",
};

static void begin(control_writer *writer, uint32_t number, uint32_t more_keys,
                  const control_writer *encoded)
{
    control_restart(writer);
    msgpack_pack_map(&writer->packer, more_keys + (encoded ? 2 : 1));
    control_put_number_entry(writer, "request", number);
    if (!encoded)
        return;
    control_put_text(writer, "event");
    control_put_encoded(writer, encoded->bytes.items, encoded->bytes.count);
    writer->out_of_memory |= encoded->out_of_memory;
}

void request_put(control_writer *writer, uint32_t number, const control_writer *encoded)
{
    begin(writer, number, 0, encoded);
}

void answer_put(control_writer *writer, const answer *self, const control_writer *encoded)
{
    begin(writer, self->request, self->kind == ANSWER_GIVEN ? 1 : 2, encoded);
    control_put_number_entry(writer, "tick", self->tick);
    if (self->kind != ANSWER_GIVEN)
        control_put_text_entry(writer, reason_keys[self->kind], self->reason.text);
}

static bool unwrap(const msgpack_object *item, uint32_t *number, const msgpack_object **inner)
{
    uint64_t found = 0;
    bool is_plain = item->type == MSGPACK_OBJECT_ARRAY;
    control_get_number(item, "request", UINT32_MAX, &found);
    *number = (uint32_t)found;
    *inner = is_plain ? item : control_find(item, "event", MSGPACK_OBJECT_ARRAY);
    return is_plain || found;
}

bool request_get(const msgpack_object *item, uint32_t *number, const msgpack_object **inner)
{
    return unwrap(item, number, inner) && *inner;
}

bool answer_get(const msgpack_object *item, answer *self, const msgpack_object **inner)
{
    self->kind = ANSWER_GIVEN;
    if (!unwrap(item, &self->request, inner))
        return false;
    for (answer_kind kind = ANSWER_REFUSED; kind <= ANSWER_MISSING; kind++) {
        const msgpack_object *reason = control_find(item, reason_keys[kind], MSGPACK_OBJECT_STR);
        if (!reason)
            continue;
        self->kind = kind;
        *inner = NULL;
        text_copy_printable(self->reason.text, sizeof self->reason.text, reason->via.str.ptr,
                            reason->via.str.size);
    }
    return !self->request || control_get_number(item, "tick", UINT64_MAX, &self->tick);
}
