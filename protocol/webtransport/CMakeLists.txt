pkg_check_modules(quic REQUIRED IMPORTED_TARGET GLOBAL
    libngtcp2>=0.12 libngtcp2_crypto_gnutls libnghttp3 gnutls)

# From the bottom up: a file calls only those before it.
tickwire_layer(webtransport
    SOURCES send_queue.c quic_callbacks.c quic_setup.c quic.c http3.c stream_reader.c
        session.c endpoint.c client.c
    USES tickwire_cli tickwire_secure tickwire_udp PkgConfig::quic)
