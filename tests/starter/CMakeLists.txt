# Users compile these. This target applies our warnings and static checks to them.
set(starter ${PROJECT_SOURCE_DIR}/examples/starter)
add_library(starter_example OBJECT ${starter}/game.c ${starter}/test.c)
file(GLOB headers ${PROJECT_SOURCE_DIR}/client_lib/include ${PROJECT_SOURCE_DIR}/server/*/include)
target_include_directories(starter_example PRIVATE ${headers})
target_link_libraries(starter_example PRIVATE Tickwire::game)

if(TARGET PkgConfig::luajit AND TARGET browser_client AND TICKWIRE_INSTALL)
    tickwire_python_test(starter new_test.py ${PROJECT_BINARY_DIR})
endif()
