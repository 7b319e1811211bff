tickwire_layer(socket_address
    SOURCES socket_address.c socket_$<IF:$<PLATFORM_ID:Windows>,windows,posix>.c resolve.c
    USES tickwire_wire)
target_compile_definitions(tickwire_socket_address PRIVATE _GNU_SOURCE)

# It needs Linux, so the client library does without it.
if(NOT TICKWIRE_CLIENT_ONLY)
    tickwire_layer(udp SOURCES udp_socket.c USES tickwire_socket_address)
endif()
