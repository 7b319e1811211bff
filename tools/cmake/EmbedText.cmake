# tickwire_embed_text(TARGET SYMBOL FILE): gives the target `const char SYMBOL[]`, which holds the
# file and a NUL. The build runs this same file as a script, to write the C.

if(CMAKE_SCRIPT_MODE_FILE)
    file(READ ${FILE} hex HEX)
    string(REGEX REPLACE ".." "'\\\\x\\0'," characters "${hex}")
    file(WRITE ${SYMBOL}.c "const char ${SYMBOL}[] = { ${characters} 0 };\n")
    return()
endif()

function(tickwire_embed_text target symbol file)
    cmake_path(ABSOLUTE_PATH file)
    add_custom_command(OUTPUT ${symbol}.c
        COMMAND ${CMAKE_COMMAND} -D FILE=${file} -D SYMBOL=${symbol}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        VERBATIM)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
endfunction()
