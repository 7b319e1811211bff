/* The control messages that open and end a connection. After the key exchange (protocol/secure) the
 * client says hello. The server answers with a resume token and a welcome (see welcome.h), or with
 * a goodbye. A goodbye keeps its form in every version, so that ends of any two versions can report
 * the mismatch. */
#ifndef PROTOCOL_WIRE_HANDSHAKE_H
#define PROTOCOL_WIRE_HANDSHAKE_H

#include "protocol/wire/join.h"

#include <tickwire/schema.h>

enum { HELLO_GUEST_BYTES = 32, HELLO_MAX_FIND = 1023 };

typedef struct hello {
    char session[TW_MAX_NAME + 1]; /* empty for the default */
    char name[TW_MAX_NAME + 1];
    login_details details;
    bool verify;
    bool has_guest;
    uint8_t guest[HELLO_GUEST_BYTES]; /* a hash of the guest key */
    feature_set features;
    char find[HELLO_MAX_FIND + 1]; /* JSON, or empty */
    uint32_t transfers;            /* as in its last welcome */
} hello;

void hello_write(control_writer *writer, const hello *request);

/* On failure, `problem` is the reason to give the client. */
bool hello_read(const void *data, size_t size, hello *request, error *problem);

void goodbye_write(control_writer *writer, const error *reason);

/* A goodbye that is not final: a client that has a resume token may resume. */
void retry_write(control_writer *writer, const error *reason);

/* Says why the welcome has not come yet. */
void waiting_write(control_writer *writer, const char *reason);

/* The directory's answer to a hello's `find`, as a JSON array. */
void found_write(control_writer *writer, const char *entries);

/* Reads the reason of a goodbye, a retry or a "waiting", made safe to print. */
void goodbye_read(const control_message *parsed, error *reason);

#endif
