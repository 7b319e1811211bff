/* The control messages that open and end a connection. The client says hello; the server answers
 * with a welcome (see welcome.h) or a goodbye. These two keep their form in every version, so that
 * any two ends can tell each other that they differ. */
#ifndef PROTOCOL_WIRE_HANDSHAKE_H
#define PROTOCOL_WIRE_HANDSHAKE_H

#include "protocol/wire/message.h"

#include <tickwire/schema.h>

typedef struct hello {
    uint32_t version;
    char session[TW_MAX_NAME + 1]; /* empty for the default */
    char name[TW_MAX_NAME + 1];
    bool verify;
} hello;

void hello_write(message_writer *writer, const hello *greeting);

/* On failure, a wrong version included, `problem` is the reason to give the client. */
bool hello_read(const void *data, size_t size, hello *greeting, error *problem);

void goodbye_write(message_writer *writer, const char *reason);

/* The reason, safe to print. */
void goodbye_read(const message *parsed, error *reason);

#endif
