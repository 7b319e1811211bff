/* The key exchange, after Noise's NNpsk2: the client's offer and the server's answer each carry an
 * ephemeral key, and the credential's key is mixed in last. Either end proves that it holds that
 * key by its first sealed message. Random bytes come in as arguments. */
#ifndef PROTOCOL_SECURE_EXCHANGE_H
#define PROTOCOL_SECURE_EXCHANGE_H

#include "protocol/secure/credential.h"
#include "protocol/secure/seal.h"
#include "protocol/wire/message.h"

enum { EXCHANGE_KEY_BYTES = 32 };

/* What an exchange leaves one end with. */
typedef struct exchange_keys {
    seal seal;
    uint8_t resume[CREDENTIAL_KEY_BYTES]; /* the key of the pass that this connection is given */
} exchange_keys;

/* One end's part in an exchange. The caller fills `secret` with random bytes, and the function that
 * gives the keys wipes it all. */
typedef struct exchange {
    uint8_t secret[EXCHANGE_KEY_BYTES];
    uint8_t their_key[EXCHANGE_KEY_BYTES];
    uint8_t offer_hash[EXCHANGE_KEY_BYTES];
} exchange;

/* The client's side. Both are given the same credential. */
void exchange_write_offer(exchange *self, const credential *held, message_writer *writer);
bool exchange_read_answer(exchange *self, const credential *held, const letter *answer,
                          exchange_keys *keys, error *problem);

/* The server's side. Between the two it finds the key of the credential that was shown. On failure,
 * a wrong version included, `refusal` is the reason to give the client. */
bool exchange_read_offer(exchange *self, const letter *offer, credential *shown, error *refusal);
bool exchange_write_answer(exchange *self, const credential *shown, message_writer *writer,
                           exchange_keys *keys, error *refusal);

#endif
