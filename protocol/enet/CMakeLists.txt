# From the bottom up: a file calls only those before it.
tickwire_layer(enet
    SOURCES enet_format.c enet_sender.c enet_receiver.c enet_endpoint.c enet_incoming.c
        enet_acceptor.c
    USES tickwire_secure)
