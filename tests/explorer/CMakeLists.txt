add_executable(explorer_mirror mirror.c)
target_link_libraries(explorer_mirror PRIVATE tickwire_cli tickwire_client)
set_target_properties(explorer_mirror PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(explorer_mirror tickwired tickwire-bot game_ledger)

foreach(browser chromium firefox)
    tickwire_browser_test(explorer_${browser} explorer_test.py ${PROJECT_BINARY_DIR} ${browser})
endforeach()
