add_subdirectory(schema)
add_subdirectory(wire)
add_subdirectory(secure)
add_subdirectory(udp)
add_subdirectory(enet)
add_subdirectory(codec)

# For the daemon and the bot. The client library needs only ENet.
if(TICKWIRE_WEB AND NOT TICKWIRE_CLIENT_ONLY)
    add_subdirectory(websocket)
    add_subdirectory(webtransport)
endif()
