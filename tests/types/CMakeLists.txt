if(NOT TARGET PkgConfig::luajit)
    return()
endif()

foreach(name enums name_twice)
    tickwire_game(${name} SOURCES enums.c)
    set_target_properties(game_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
target_compile_definitions(game_name_twice PRIVATE NAME_TWICE)

add_test(NAME types COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/types_test.py
    ${PROJECT_BINARY_DIR} Command C TypeScript Lua)
set_tests_properties(types PROPERTIES TIMEOUT 300
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;ASAN_LIBRARY=${ASAN_LIBRARY}")
