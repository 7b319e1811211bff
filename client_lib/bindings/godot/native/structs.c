#include "client_lib/bindings/godot/native/structs.h"

#include "common/base/array.h"
#include "protocol/schema/scalar.h"

/* A member of a struct. Unlike in a description, TW_STRING here is a pointer. */
typedef struct member {
    const char *name;
    uint32_t type, offset, size;
} member;

/* clang-format off */
#define MEMBER(Struct, field) {                                                                  \
    #field,                                                                                      \
    _Generic(((Struct *)0)->field,                                                               \
             const char *: TW_STRING, uint32_t: TW_U32, uint64_t: TW_U64, double: TW_F64),       \
    offsetof(Struct, field), sizeof(((Struct *)0)->field) }
/* clang-format on */
#define OPTION(field) MEMBER(tw_client_options, field)
#define STATUS(field) MEMBER(tw_client_status, field)

static const member OPTIONS[] = {
    OPTION(address),      OPTION(session), OPTION(name),           OPTION(ticket),
    OPTION(guest_key),    OPTION(verify),  OPTION(timeout_ms),     OPTION(latency_ms),
    OPTION(loss_percent), OPTION(seed),    OPTION(client_version), OPTION(jitter_ms),
    OPTION(token),        OPTION(find),
};

static const member STATUSES[] = {
    STATUS(game),
    STATUS(mismatch),
    STATUS(player),
    STATUS(tick),
    STATUS(drawn_tick),
    STATUS(input_tick),
    STATUS(tick_rate),
    STATUS(welcomes),
    STATUS(schemas),
    STATUS(cause),
    STATUS(round_trip_ms),
    STATUS(jitter_ms),
    STATUS(delay_ms),
    STATUS(lead_ms),
    STATUS(bytes_received),
    STATUS(bytes_sent),
    STATUS(snapshots_received),
    STATUS(snapshots_lost),
    STATUS(inputs_sent),
    STATUS(late_inputs),
    STATUS(predicted),
    STATUS(corrections),
    STATUS(events_waiting),
    STATUS(verified),
    STATUS(mismatches),
    STATUS(waiting),
    STATUS(misfits),
    STATUS(misfit),
    STATUS(session),
    STATUS(transfers),
    STATUS(found),
};

static char **text_in(void *whole, const member *text)
{
    return (char **)((char *)whole + text->offset);
}

/* An empty text leaves the option at its default. */
static bool write_member(void *whole, const member *to, const variant *given)
{
    variant_kind kind = variant_kind_of(given);
    if (to->type == TW_STRING) {
        char *text = kind == VARIANT_TEXT ? variant_to_text(given) : NULL;
        bool is_text = text != NULL;
        if (text && *text)
            *text_in(whole, to) = text;
        else
            free(text);
        return is_text;
    }
    const tw_field number = { .type = to->type, .offset = to->offset, .size = to->size };
    if (kind == VARIANT_FLOAT)
        return scalar_set(&number, whole,
                          &(tw_value){ TW_F64, .as.number = variant_to_float(given) });
    return kind == VARIANT_INT &&
           scalar_set(&number, whole, &(tw_value){ TW_I64, .as.integer = variant_to_int(given) });
}

static bool write_option(void *options, const char *key, const variant *value, error *problem)
{
    for (const member *each = OPTIONS; each < OPTIONS + COUNT_OF(OPTIONS); each++)
        if (strcmp(each->name, key) == 0)
            return write_member(options, each, value) ||
                   error_fail(problem, "%s cannot have that value", key);
    return error_fail(problem, "there is no option %.63s", key);
}

bool structs_write_options(tw_client_options *options, const variant *dictionary, error *problem)
{
    return values_each_entry(dictionary, write_option, options, problem);
}

void structs_free_options(tw_client_options *options)
{
    for (const member *each = OPTIONS; each < OPTIONS + COUNT_OF(OPTIONS); each++)
        if (each->type == TW_STRING)
            free(*text_in(options, each));
}

static variant read_member(const void *whole, const member *from)
{
    const void *at = (const char *)whole + from->offset;
    if (from->type == TW_STRING)
        return variant_of_text(*(const char *const *)at);
    if (from->type == TW_F64)
        return variant_of_float(scalar_load_real(at, TW_F64));
    return variant_of_int((int64_t)scalar_load(at, from->type, from->size));
}

static variant name_of(const tw_component *description)
{
    return variant_of_text(description ? description->name : NULL);
}

variant structs_read_status(const tw_client_status *status)
{
    variant fields = variant_new_dictionary();
    for (const member *each = STATUSES; each < STATUSES + COUNT_OF(STATUSES); each++)
        variant_put(&fields, each->name, read_member(status, each));
    variant_put(&fields, "complete", variant_of_bool(status->complete));
    variant_put(&fields, "input", name_of(status->input));
    variant_put(&fields, "position", name_of(status->position));
    return fields;
}

static void put_payload(variant *fields, const tw_payload *payload)
{
    variant_put(fields, "name", variant_of_text(payload->name));
    variant_put(fields, "size", variant_of_int(payload->size));
    variant_put(fields, "received", variant_of_int(payload->received));
}

static variant read_change_data(const tw_change *change)
{
    const tw_payload *payload = change->data;
    const tw_entity *successor = change->data;
    switch (change->kind) {
    case TW_REFUSED:
    case TW_UNANSWERED:
        return variant_of_text(change->data);
    case TW_PAYLOAD:
        return variant_of_bytes(payload->bytes, payload->size);
    case TW_CONFIRMED:
        return variant_of_int((int64_t)*successor);
    case TW_EVENT:
    case TW_ANSWERED:
    case TW_REMOVED:
        return change->component && change->data ? values_read(change->component, change->data)
                                                 : variant_new_dictionary();
    default:
        return VARIANT_NULL;
    }
}

variant structs_read_change(const tw_change *change)
{
    variant fields = variant_new_dictionary();
    variant_put(&fields, "kind", variant_of_int(change->kind));
    variant_put(&fields, "entity", variant_of_int((int64_t)change->entity));
    variant_put(&fields, "tick", variant_of_int((int64_t)change->tick));
    variant_put(&fields, "request", variant_of_int(change->request));
    variant_put(&fields, "data", read_change_data(change));
    if (change->kind == TW_PROGRESS || change->kind == TW_PAYLOAD)
        put_payload(&fields, change->data);
    else
        variant_put(&fields, "name", name_of(change->component));
    return fields;
}

variant structs_read_step(const tw_step *step, const tw_component *input)
{
    variant fields = variant_new_dictionary();
    variant_put(&fields, "entity", variant_of_int((int64_t)step->entity));
    variant_put(&fields, "tick", variant_of_int((int64_t)step->tick));
    variant_put(&fields, "dt", variant_of_float(step->dt));
    variant_put(&fields, "replay", variant_of_bool(step->replay));
    variant_put(&fields, "input",
                step->input ? values_read(input, step->input) : variant_new_dictionary());
    return fields;
}
