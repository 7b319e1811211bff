# Builds text files into a program. The build runs this same file as a script, to write the C.

if(CMAKE_SCRIPT_MODE_FILE)
    # An array, because ISO C limits the length of a string literal.
    function(read_as_array variable file)
        file(READ ${file} hex HEX)
        string(REGEX REPLACE ".." "'\\\\x\\0'," characters "${hex}")
        set(${variable} "{ ${characters} 0 }" PARENT_SCOPE)
    endfunction()

    if(NOT FOLDER)
        read_as_array(text ${FILES})
        file(WRITE ${SYMBOL}.c "const char ${SYMBOL}[] = ${text};\n")
        return()
    endif()
    foreach(file IN LISTS FILES)
        read_as_array(text ${file})
        cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${FOLDER})
        string(APPEND rows "    { \"${file}\", (const char[])${text} },\n")
    endforeach()
    file(WRITE ${SYMBOL}.c "#include \"common/base/embedded_file.h\"\n"
        "const embedded_file ${SYMBOL}[] = {\n${rows}    { 0 },\n};\n")
    return()
endif()

function(tickwire_embed target symbol folder files)
    add_custom_command(OUTPUT ${symbol}.c
        COMMAND ${CMAKE_COMMAND} -D SYMBOL=${symbol} -D FOLDER=${folder} -D "FILES=${files}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        VERBATIM)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
endfunction()

# tickwire_embed_file(TARGET SYMBOL FILE): gives the target `const char SYMBOL[]`.
function(tickwire_embed_file target symbol file)
    cmake_path(ABSOLUTE_PATH file)
    tickwire_embed(${target} ${symbol} "" ${file})
endfunction()

# tickwire_embed_folder(TARGET SYMBOL FOLDER PATTERN...): gives it `const embedded_file SYMBOL[]`,
# with the files of those names at any depth.
function(tickwire_embed_folder target symbol folder)
    cmake_path(ABSOLUTE_PATH folder)
    list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
    tickwire_embed(${target} ${symbol} ${folder} "${files}")
endfunction()
