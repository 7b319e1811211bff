tickwire_test(rules SOURCES compiler_test.c USES tickwire_rules)
if(NOT TARGET PkgConfig::luajit)
    return()
endif()

add_test(NAME rules_blocks COMMAND tickwire-test ${CMAKE_CURRENT_SOURCE_DIR}/blocks_test.lua
    --game ${CMAKE_CURRENT_SOURCE_DIR}/blocks.json)
add_test(NAME rules_example COMMAND tickwire-test ${PROJECT_SOURCE_DIR}/examples/blocks/test.lua
    --game ${PROJECT_SOURCE_DIR}/examples/blocks/game.json)
tickwire_python_test(rules_daemon daemon_test.py ${PROJECT_BINARY_DIR})
