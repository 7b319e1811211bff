/* A redirect ends a connection, and sends the client on to another daemon of the fleet. */
#ifndef PROTOCOL_WIRE_REDIRECT_H
#define PROTOCOL_WIRE_REDIRECT_H

#include "protocol/wire/control.h"

enum { REDIRECT_MAX_ADDRESS = 300, REDIRECT_MAX_TICKET = 2048, REDIRECT_KEY_BYTES = 32 };

typedef struct redirect {
    /* HOST:PORT for a client on ENet, and otherwise the URL of the web port. */
    char address[REDIRECT_MAX_ADDRESS + 1];

    /* The client presents these as it would a resume token and its key. They work once. */
    uint8_t key[REDIRECT_KEY_BYTES];
    size_t ticket_size;
    uint8_t ticket[REDIRECT_MAX_TICKET];
} redirect;

void redirect_write(control_writer *writer, const redirect *contents);
bool redirect_read(const control_message *parsed, redirect *contents);

#endif
