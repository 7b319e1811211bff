if(NOT TARGET PkgConfig::luajit)
    return()
endif()

foreach(name enums name_twice)
    tickwire_game(${name} SOURCES enums.c)
    set_target_properties(game_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
target_compile_definitions(game_name_twice PRIVATE NAME_TWICE)

tickwire_python_test(types types_test.py ${PROJECT_BINARY_DIR} Command C TypeScript Lua)
