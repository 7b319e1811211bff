add_executable(explorer_mirror mirror.c)
target_link_libraries(explorer_mirror PRIVATE tickwire_cli tickwire_client)
set_target_properties(explorer_mirror PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(explorer_mirror tickwired tickwire-bot game_ledger)

set(script explorer_test.py ${PROJECT_BINARY_DIR})
# Firefox takes twice as long, so it runs the classes that depend most on the browser.
tickwire_browser_test(explorer_firefox ${script} firefox Core Edits World)
tickwire_browser_test(explorer_chromium ${script} chromium Edits Players Reports Rules Store Timeline
    World)
tickwire_browser_test(explorer_proxy ${script} chromium --proxy Core)
