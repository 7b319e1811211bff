add_subdirectory(base)

# For the daemon and the tools. The client library needs only `base`.
if(NOT TICKWIRE_CLIENT_ONLY)
    pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
    add_subdirectory(cli)
    add_subdirectory(tickets)
endif()
