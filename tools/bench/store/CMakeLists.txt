tickwire_game(store_load SOURCES game.c)

add_executable(tick_arrivals arrivals.c)
target_link_libraries(tick_arrivals PRIVATE tickwire_cli tickwire_client)
set_target_properties(tick_arrivals PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
