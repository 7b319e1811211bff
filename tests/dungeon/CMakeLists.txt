if(NOT TARGET PkgConfig::luajit)
    return()
endif()

add_test(NAME dungeon COMMAND tickwire-test ${PROJECT_SOURCE_DIR}/examples/dungeon/test.lua)
tickwire_python_test(dungeon_crashes crash_test.py --build ${PROJECT_BINARY_DIR} --bots 6 --kills 3)
if(TARGET browser_client)
    tickwire_python_test(dungeon_page page_test.py ${PROJECT_BINARY_DIR})
endif()
