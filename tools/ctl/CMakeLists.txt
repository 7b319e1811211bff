tickwire_layer(remote SOURCES remote.c USES tickwire_cli PkgConfig::curl PkgConfig::jansson)
add_subdirectory(new)
add_subdirectory(types)

# From the bottom up: a file calls only those before it.
add_executable(tickwire-ctl common_options.c commands.c positionals.c print.c request.c ticket.c
    game_schema.c types_command.c main.c)
target_link_libraries(tickwire-ctl PRIVATE tickwire_remote tickwire_tickets tickwire_types
    tickwire_loader tickwire_new)
add_dependencies(tickwire-ctl starter)
tickwire_host_games(tickwire-ctl)
