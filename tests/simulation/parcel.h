/* The struct that an exchange sends, as the server has it and as an outdated client does, and a
 * model of the conversion between the two that does not use the codec. */
#ifndef TESTS_SIMULATION_PARCEL_H
#define TESTS_SIMULATION_PARCEL_H

#include <tickwire/client.h>

typedef struct parcel {
    uint32_t serial, amount;
    uint16_t items[6];
    uint8_t count;
    char label[12];
} parcel;

/* A synced component, an event of both ends, and a server's event with `after_state`. */
typedef enum parcel_kind { STOCK, LETTER, RECEIPT, PARCEL_KINDS } parcel_kind;

const tw_component *parcel_description(parcel_kind kind, bool outdated);
parcel parcel_draw(uint64_t *rng, uint32_t serial);

/* What is left of it after it has been in a client's struct. */
parcel parcel_fit(parcel whole, bool outdated);

parcel parcel_read(const void *clients_struct, bool outdated);
bool parcel_equals(parcel a, parcel b);

/* Sends a LETTER. Returns the request's number, or 1 for a plain event, or zero on failure. */
uint32_t parcel_send(tw_client *client, parcel sent, bool outdated, bool as_request);

#endif
