# target/ reaches the server, script/ runs Lua, and player/ is one client. The files here run many
# of those and measure them, and output/ writes the result.
add_subdirectory(target)

tickwire_layer(bot_script SOURCES distribution.c script/results.c
    USES tickwire_client_enet tickwire_cli PkgConfig::uv)
if(TARGET PkgConfig::luajit)
    target_sources(tickwire_bot_script PRIVATE script/watchdog.c script/script.c)
    tickwire_embed_file(tickwire_bot_script script_runtime_source script/runtime.lua)
    tickwire_embed_file(tickwire_bot_script script_binding_source
        ${PROJECT_SOURCE_DIR}/client_lib/bindings/lua/tickwire_client.lua)
    tickwire_embed_file(tickwire_bot_script script_pairs_source
        ${PROJECT_SOURCE_DIR}/server/loader/lua/runtime/pairs.lua)
    target_link_libraries(tickwire_bot_script PRIVATE PkgConfig::luajit)
else()
    target_sources(tickwire_bot_script PRIVATE script/absent.c)
endif()

# From the bottom up: a file calls only those before it.
tickwire_layer(load_test
    SOURCES player/input_generator.c player/event_rates.c player/pace.c player/component_bytes.c
        player/bot.c drivers.c report.c sessions.c timeline.c outcome.c logins.c measurement.c
        output/headline.c output/summary.c output/print.c load_test.c
        output/json.c output/chart.c output/html.c
    USES tickwire_bot_script tickwire_bot_target tickwire_tickets PkgConfig::jansson PkgConfig::uv)
tickwire_embed_file(tickwire_load_test html_style output/style.css)

# Scripts find the client's functions in the program, so it holds them all, and exports them.
tickwire_objects_of(client_objects client_enet)
add_executable(tickwire-bot main.c ${client_objects})
set_target_properties(tickwire-bot PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(tickwire-bot PRIVATE tickwire_load_test)
