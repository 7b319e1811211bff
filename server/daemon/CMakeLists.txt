add_executable(tickwired main.c settings.c triggers.c)
target_link_libraries(tickwired PRIVATE tickwire_admin tickwire_tickets)
tickwire_host_games(tickwired)
