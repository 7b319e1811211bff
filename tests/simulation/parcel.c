#include "tests/simulation/parcel.h"

#include "tests/simulation/draw.h"

#include <string.h>

enum { OLD_ITEMS = 3, OLD_LABEL = 6 };

typedef struct old_parcel {
    char label[OLD_LABEL];
    uint16_t gold;
    uint32_t count, items[OLD_ITEMS];
    uint64_t serial;
} old_parcel;

static const tw_field fields[] = {
    { TW_FIELD(parcel, serial) },
    { TW_FIELD(parcel, amount), .was = "gold" },
    { TW_FIELD(parcel, items), TW_COUNTED_BY(parcel, count) },
    { TW_FIELD(parcel, label) },
};

static const tw_field old_fields[] = {
    { TW_FIELD(old_parcel, label) },
    { TW_FIELD(old_parcel, gold) },
    { TW_FIELD(old_parcel, items), TW_COUNTED_BY(old_parcel, count) },
    { TW_FIELD(old_parcel, serial) },
};

#define DESCRIBE(name, type, fields) \
    TW_DESCRIBE_(name, fields, COUNT_OF(fields), sizeof(type), _Alignof(type))

const tw_component *parcel_description(parcel_kind kind, bool outdated)
{
    static const tw_component current[PARCEL_KINDS] = {
        [STOCK] = { DESCRIBE("Stock", parcel, fields), .sync = TW_SYNC_ALL },
        [LETTER] = { DESCRIBE("Letter", parcel, fields) },
        [RECEIPT] = { DESCRIBE("Receipt", parcel, fields), .after_state = true },
    };
    static const tw_component old[PARCEL_KINDS] = {
        [STOCK] = { DESCRIBE("Stock", old_parcel, old_fields), .sync = TW_SYNC_ALL },
        [LETTER] = { DESCRIBE("Letter", old_parcel, old_fields) },
        [RECEIPT] = { DESCRIBE("Receipt", old_parcel, old_fields) },
    };
    return outdated ? &old[kind] : &current[kind];
}

parcel parcel_draw(uint64_t *rng, uint32_t serial)
{
    parcel drawn = { .serial = serial };
    drawn.amount = PICK(rng, uint32_t, 0, 7, UINT16_MAX, UINT16_MAX + 1, UINT32_MAX);
    drawn.count = (uint8_t)random_below(rng, COUNT_OF(drawn.items) + 1);
    for (uint32_t i = 0; i < drawn.count; i++)
        drawn.items[i] = PICK(rng, uint16_t, 0, 1, 300, UINT16_MAX);
    const char *label = PICK(rng, const char *, "", "sword", "longer text", "語語語", "ab🎲");
    memcpy(drawn.label, label, strlen(label));
    return drawn;
}

parcel parcel_fit(parcel whole, bool outdated)
{
    if (!outdated)
        return whole;
    parcel fitted = { .serial = whole.serial,
                      .amount = whole.amount < UINT16_MAX ? whole.amount : UINT16_MAX,
                      .count = whole.count < OLD_ITEMS ? whole.count : OLD_ITEMS };
    memcpy(fitted.items, whole.items, fitted.count * sizeof *fitted.items);
    size_t length = OLD_LABEL - 1;
    while ((whole.label[length] & 0xc0) == 0x80) /* within a character */
        length--;
    memcpy(fitted.label, whole.label, length);
    return fitted;
}

parcel parcel_read(const void *clients_struct, bool outdated)
{
    if (!outdated)
        return *(const parcel *)clients_struct;
    const old_parcel *old = clients_struct;
    parcel read = { (uint32_t)old->serial, old->gold, .count = (uint8_t)old->count };
    for (uint32_t i = 0; i < OLD_ITEMS; i++)
        read.items[i] = (uint16_t)old->items[i];
    memcpy(read.label, old->label, OLD_LABEL);
    return read;
}

bool parcel_equals(parcel a, parcel b)
{
    return a.serial == b.serial && a.amount == b.amount && a.count == b.count &&
           memcmp(a.items, b.items, sizeof a.items) == 0 &&
           memcmp(a.label, b.label, sizeof a.label) == 0;
}

uint32_t parcel_send(tw_client *client, parcel sent, bool outdated, bool as_request)
{
    parcel fitted = parcel_fit(sent, true);
    old_parcel old = { .gold = (uint16_t)fitted.amount,
                       .count = fitted.count,
                       .serial = sent.serial };
    memcpy(old.label, fitted.label, OLD_LABEL);
    /* The server's largest item stands for one that is too large for the server. */
    for (uint32_t i = 0; i < OLD_ITEMS; i++)
        old.items[i] = fitted.items[i] == UINT16_MAX ? 1 << 20 : fitted.items[i];

    const tw_component *kind = parcel_description(LETTER, outdated);
    const void *data = outdated ? (const void *)&old : &sent;
    return as_request ? tw_client_send_request(client, kind, data)
                      : tw_client_send_event(client, kind, data);
}
