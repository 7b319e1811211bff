tickwire_layer(remote SOURCES remote.c USES tickwire_cli PkgConfig::curl PkgConfig::jansson)

# From the bottom up: a file calls only those before it.
add_executable(tickwire-ctl commands.c positionals.c print.c request.c ticket.c main.c)
target_link_libraries(tickwire-ctl PRIVATE tickwire_remote tickwire_tickets)
