pkg_check_modules(luajit IMPORTED_TARGET GLOBAL luajit)
if(NOT luajit_FOUND)
    message(STATUS "LuaJIT was not found, so games in Lua are left out")
    target_sources(tickwire_loader PRIVATE absent.c)
    return()
endif()

# The FFI reads the real headers, preprocessed, so its declarations always match them. `inline` is
# removed because its parser rejects `inline bool`.
file(GLOB headers CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/protocol/include/tickwire/*.h
    ${PROJECT_SOURCE_DIR}/server/*/include/tickwire/*.h)
list(FILTER headers EXCLUDE REGEX /server/harness/include/)
list(TRANSFORM headers REPLACE "(.*)/tickwire/[^/]*$" "-I\\1" OUTPUT_VARIABLE include_flags)
add_custom_command(OUTPUT declarations.txt
    COMMAND ${CMAKE_C_COMPILER} -std=c11 -E -P -ffreestanding -Dinline= ${include_flags}
        ${CMAKE_CURRENT_SOURCE_DIR}/bridge.h -o declarations.txt
    DEPENDS bridge.h ${headers}
    VERBATIM)

# From the bottom up: a file calls only those before it. A script may load a C library with
# loader_open, so this folder and the loader are one layer.
add_library(tickwire_lua OBJECT files.c limits.c callbacks.c json.c rules.c host.c script.c)
tickwire_embed_folder(tickwire_lua runtime_modules runtime *.lua)
tickwire_embed_file(tickwire_lua runtime_declarations ${CMAKE_CURRENT_BINARY_DIR}/declarations.txt)
target_compile_definitions(tickwire_lua PRIVATE _GNU_SOURCE)
target_link_libraries(tickwire_lua PRIVATE tickwire_session PkgConfig::luajit)
target_sources(tickwire_loader PRIVATE $<TARGET_OBJECTS:tickwire_lua>)
target_link_libraries(tickwire_loader PRIVATE PkgConfig::luajit)
