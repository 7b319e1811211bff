tickwire_outside_test(tutorial tutorial.sh)

# The example is a project of its own. This target applies our warnings and static checks to it.
set(example ${PROJECT_SOURCE_DIR}/examples/minimal)
add_library(minimal_example OBJECT ${example}/client.c ${example}/game.c)
target_link_libraries(minimal_example PRIVATE Tickwire::client_static Tickwire::game)
target_compile_definitions(minimal_example PRIVATE _POSIX_C_SOURCE=200809L)
