/* The key exchange, after Noise's NNpsk2: the client's offer and the server's answer each carry an
 * ephemeral key, and the credential's key is mixed in last. Either end proves that it holds that
 * key by its first encrypted message. Random bytes come in as arguments. */
#ifndef PROTOCOL_SECURE_KEY_EXCHANGE_H
#define PROTOCOL_SECURE_KEY_EXCHANGE_H

#include "protocol/secure/cipher.h"
#include "protocol/secure/credential.h"
#include "protocol/wire/control.h"

enum { KEY_EXCHANGE_BYTES = 32 };

/* The result of an exchange, for one end. */
typedef struct connection_keys {
    cipher cipher;
    uint8_t resume[CREDENTIAL_KEY_BYTES]; /* the key of this connection's resume token */
} connection_keys;

/* One end's state during an exchange. The caller fills `secret` with random bytes. The function
 * that derives the keys wipes the whole struct. */
typedef struct key_exchange {
    uint8_t secret[KEY_EXCHANGE_BYTES];
    uint8_t their_key[KEY_EXCHANGE_BYTES];
    uint8_t offer_hash[KEY_EXCHANGE_BYTES];
} key_exchange;

/* The client's side. Both are given the same credential. */
void key_exchange_write_offer(key_exchange *self, const credential *own, control_writer *writer);
bool key_exchange_read_answer(key_exchange *self, const credential *own, const message *answer,
                              connection_keys *keys, error *problem);

/* The server's side. Between the two it finds the key of the client's credential. On failure,
 * a wrong version included, `refusal` is the reason to give the client. */
bool key_exchange_read_offer(key_exchange *self, const message *offer, credential *presented,
                             error *refusal);
bool key_exchange_write_answer(key_exchange *self, const credential *presented,
                               control_writer *writer, connection_keys *keys, error *refusal);

#endif
