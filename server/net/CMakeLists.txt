# From the bottom up: a file calls only those before it.
tickwire_layer(net
    SOURCES enet_server.c poller.c ticket_file.c ticket_writer.c net.c
    USES tickwire_cli tickwire_connection tickwire_enet tickwire_udp PkgConfig::uv)
