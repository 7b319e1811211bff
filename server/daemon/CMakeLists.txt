add_executable(tickwired main.c settings.c triggers.c)
target_link_libraries(tickwired PRIVATE tickwire_rooms tickwire_tickets)
tickwire_host_games(tickwired)
