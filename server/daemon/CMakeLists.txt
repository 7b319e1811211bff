tickwire_layer(daemon SOURCES pacer.c room.c rooms.c settings.c
    USES tickwire_loader tickwire_net tickwire_session tickwire_workers)

add_executable(tickwired main.c)
target_link_libraries(tickwired PRIVATE tickwire_daemon)
tickwire_host_games(tickwired)
