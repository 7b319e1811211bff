# From the bottom up: a file calls only those before it.
tickwire_layer(connection
    SOURCES address_text.c used_tickets.c redirect_ticket.c auth.c connection.c handshake.c
        connections.c prepared_packets.c
    USES tickwire_secure tickwire_tickets)
target_compile_definitions(tickwire_connection PUBLIC _POSIX_C_SOURCE=200809L)
