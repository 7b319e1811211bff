# The npm package, in share/tickwire/client, where the daemon serves it from. Its core is the C
# client as WebAssembly, which a second compiler builds, so these rules name their own commands.

find_program(TICKWIRE_WASM_COMPILER clang)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/probe.c "#include <stdlib.h>\nint main(void) { abort(); }\n")
execute_process(COMMAND ${TICKWIRE_WASM_COMPILER} --target=wasm32-wasi probe.c -o probe.wasm
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
if(failed OR NOT TICKWIRE_HAS_SOURCES)
    message(STATUS "Leaving out the browser client: it needs clang, lld, wasi-libc, and the sources "
        "of libsodium and msgpack-c in ${TICKWIRE_SOURCES}. `tools/dev build` gets them")
    return()
endif()

tickwire_read_sources()
list(TRANSFORM source_includes PREPEND -isystem)
list(TRANSFORM sodium_definitions PREPEND -D)

set(target_flags --target=wasm32-wasi -Os -flto -ftls-model=local-exec -mbulk-memory
    -mnontrapping-fptoint -msign-ext)
set(compile ${TICKWIRE_WASM_COMPILER} ${target_flags} -fvisibility=hidden -ffp-contract=off
    -DNDEBUG -DSODIUM_STATIC ${source_includes})

# compile_to_wasm(SOURCES ... FLAGS ...): adds to `objects`.
function(compile_to_wasm)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "SOURCES;FLAGS")
    foreach(source IN LISTS arg_SOURCES)
        string(REGEX MATCH "[^/]+/[^/]+$" name ${source})
        string(MAKE_C_IDENTIFIER ${name} name)
        set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
        add_custom_command(OUTPUT ${object}
            COMMAND ${compile} ${arg_FLAGS} -MD -MF ${object}.d -c ${source} -o ${object}
            DEPENDS ${source} DEPFILE ${object}.d
            COMMENT "Building WebAssembly object ${name}.o" VERBATIM)
        list(APPEND objects ${object})
    endforeach()
    set(objects ${objects} PARENT_SCOPE)
endfunction()

set(own wasm/descriptions.c wasm/sodium.c wasm/transport.c)
list(TRANSFORM own PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
tickwire_layers_of(layers client_connection)
foreach(layer IN LISTS layers)
    get_target_property(folder ${layer} SOURCE_DIR)
    get_target_property(files ${layer} SOURCES)
    list(TRANSFORM files PREPEND ${folder}/)
    list(APPEND own ${files})
endforeach()
compile_to_wasm(SOURCES ${own}
    FLAGS -std=c11 -Wall -Wextra -Wconversion -Werror=shorten-64-to-32 -I ${PROJECT_SOURCE_DIR}
        -I ${PROJECT_SOURCE_DIR}/protocol/include -I ${PROJECT_SOURCE_DIR}/client_lib/include)

compile_to_wasm(SOURCES ${msgpack_files} FLAGS -w)
compile_to_wasm(SOURCES ${sodium_files}
    FLAGS -w ${sodium_definitions} -D_WASI_EMULATED_SIGNAL
        -DRANDOMBYTES_CUSTOM_IMPLEMENTATION -DRANDOMBYTES_DEFAULT_IMPLEMENTATION=NULL
        -I ${sodium_root}/include/sodium)

# With the stack first, its overflow traps instead of overwriting data.
set(imports ${CMAKE_CURRENT_SOURCE_DIR}/wasm/imports.txt)
add_custom_command(OUTPUT core.wasm
    COMMAND ${TICKWIRE_WASM_COMPILER} ${target_flags} -mexec-model=reactor ${objects} -o core.wasm
        -Wl,--export-dynamic,--export=malloc,--export=free,--allow-undefined-file=${imports}
        -Wl,--strip-all,--stack-first,-z,stack-size=262144
    DEPENDS ${objects} ${imports} VERBATIM)

set(package ${PROJECT_BINARY_DIR}/share/tickwire/client)
set(embed ${CMAKE_CURRENT_SOURCE_DIR}/wasm/embed.sh)
add_custom_command(OUTPUT ${package}/src/wasm.js
    COMMAND ${embed} core.wasm ${package}/src/wasm.js
    DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/core.wasm ${embed} VERBATIM)

configure_file(package.json.in ${package}/package.json @ONLY)
tickwire_copy_notices(${package})

tickwire_copy_files(browser_client FROM . GLOB *.js *.d.ts *.md src/*.js TO share/tickwire/client)
target_sources(browser_client PRIVATE ${package}/src/wasm.js)
