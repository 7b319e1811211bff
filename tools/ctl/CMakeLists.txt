pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl)

tickwire_layer(remote SOURCES remote.c USES tickwire_cli PkgConfig::curl PkgConfig::jansson)

add_executable(tickwire-ctl commands.c main.c print.c request.c ticket.c words.c)
target_link_libraries(tickwire-ctl PRIVATE tickwire_remote tickwire_tickets)
