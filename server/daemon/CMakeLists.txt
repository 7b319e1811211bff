# From the bottom up: a file calls only those before it.
add_executable(tickwired web_settings.c advertise.c settings.c
    check.c heap.c import.c signals.c watch.c sidecar.c agones.c main.c)
target_link_libraries(tickwired PRIVATE tickwire_admin tickwire_tickets tickwire_web)
tickwire_host_games(tickwired)
