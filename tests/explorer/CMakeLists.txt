add_executable(explorer_mirror mirror.c)
target_link_libraries(explorer_mirror PRIVATE tickwire_cli tickwire_client)
set_target_properties(explorer_mirror PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(explorer_mirror tickwired tickwire-bot game_ledger)

# Debian's Python, which is the one that sees Debian's packages.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME explorer
    COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/explorer_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(explorer PROPERTIES TIMEOUT 300)
