# Debian's Python, which is the one that sees Debian's packages.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

function(python_test name script)
    add_test(NAME ${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

python_test(wire_arena daemon_test.py $<TARGET_FILE:tickwired> Arena)
python_test(wire_tickets daemon_test.py $<TARGET_FILE:tickwired> Tickets)
if(TARGET PkgConfig::luajit)
    python_test(wire_all_types daemon_test.py $<TARGET_FILE:tickwired> AllTypes)
    python_test(wire_messages daemon_test.py $<TARGET_FILE:tickwired> Messages)
endif()

set(page ${PROJECT_SOURCE_DIR}/docs/protocol.md)
python_test(wire_vectors_python vectors_test.py ${page})
tickwire_test(wire_vectors SOURCES vectors_test.c USES tickwire_codec tickwire_secure m)
target_compile_definitions(test_wire_vectors PRIVATE PAGE="${page}")
