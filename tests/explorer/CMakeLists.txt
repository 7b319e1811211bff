tickwire_test_program(explorer_mirror SOURCES mirror.c USES tickwire_cli tickwire_client)
add_dependencies(explorer_mirror tickwired tickwire-bot game_ledger)

set(script explorer_test.py ${PROJECT_BINARY_DIR})
# Firefox takes twice as long, so it runs the classes that depend most on the browser.
tickwire_python_test(explorer_firefox ${script} firefox Core Edits World)
tickwire_python_test(explorer_chromium ${script} chromium Edits Players Reports Rules Store Timeline
    World)
tickwire_python_test(explorer_proxy ${script} chromium --proxy Core)
