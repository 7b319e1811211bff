/* The key exchange, after Noise's NNpsk2: the client's offer and the server's answer each carry an
 * ephemeral key, and the credential's key is mixed in last. Either end proves that it holds that
 * key by its first encrypted message. Random bytes come in as arguments. */
#ifndef PROTOCOL_SECURE_KEY_EXCHANGE_H
#define PROTOCOL_SECURE_KEY_EXCHANGE_H

#include "protocol/secure/cipher.h"
#include "protocol/wire/control.h"

enum { CREDENTIAL_KEY_BYTES = 32, CREDENTIAL_MAX_TOKEN = 6000 };

typedef enum credential_kind {
    CREDENTIAL_NONE,         /* a guest: no token, and a key of zeros */
    CREDENTIAL_TICKET,       /* the token is a JWT's header and claims, the key its signature */
    CREDENTIAL_RESUME_TOKEN, /* from an earlier connection; only that server can read it */
} credential_kind;

/* What a client logs in with: a token that it sends in the offer, and a key that it never sends. */
typedef struct credential {
    credential_kind kind;
    uint8_t key[CREDENTIAL_KEY_BYTES];
    size_t size;
    uint8_t token[CREDENTIAL_MAX_TOKEN];
} credential;

/* Splits a JWT, ignoring white space around it. No message quotes the ticket. */
bool credential_from_ticket(credential *self, const char *ticket, error *problem);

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

    /* The client needs the directory, and the answer must confirm that the server has one. An older
     * server would ignore the hello's `find`, and admit the player to some other session. */
    bool finds;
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
