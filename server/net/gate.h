/* The server's side of the handshake: who a client is, and whether its credential is good. Every
 * `refusal` is the reason to give the client. */
#ifndef SERVER_NET_GATE_H
#define SERVER_NET_GATE_H

#include "protocol/secure/key_exchange.h"
#include "server/net/net.h"
#include "server/net/resume_token.h"
#include "server/net/used_tickets.h"

typedef struct gate {
    ticket_secret secret; /* empty on an open server */
    char *audience;
    uint8_t pass_key[RESUME_TOKEN_KEY_BYTES];
    used_tickets spent;
} gate;

/* A client between its offer and its hello. Nothing in it is proven yet. */
typedef struct visitor {
    credential_kind shown;
    uint8_t signature[CREDENTIAL_KEY_BYTES]; /* of its ticket */
    resume_token identity;                   /* for the pass that it will be given */
} visitor;

bool gate_init(gate *self, const net_config *config, error *problem);
void gate_free(gate *self);

/* Reads an offer and writes the answer. `now` is in seconds since 1970. */
bool gate_answer(const gate *self, const message *offer, int64_t now, visitor *newcomer,
                 cipher *keys, control_writer *writer, error *refusal);

/* Says why a visitor's hello did not open, and is false. */
bool gate_blame_wrong_key(const visitor *newcomer, error *refusal);

/* Reads a hello that has opened, fills in who asks for which session, and spends the ticket. */
bool gate_identify(gate *self, visitor *newcomer, const message *greeting, int64_t now,
                   net_applicant *applicant, error *refusal);

/* One of these follows: the visitor was admitted, or was not and may use its ticket again. */
void gate_write_pass(const gate *self, const visitor *newcomer, control_writer *writer);
void gate_refund(gate *self, const visitor *newcomer);

#endif
