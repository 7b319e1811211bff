# Builds the C code that a page of the manual shows, so that it cannot go stale.
#
# A page's ```c blocks, in order, are one translation unit that sees the public headers alone. A
# block that defines `main` ends the unit, and the next block starts another. Every unit is
# compiled, and one with a `main` or a TW_TEST is run as a test. Words after ```c change that for
# one block:
#
#   new     starts another unit
#   norun   its `main` is linked but not run, as for a client that needs a server
#
# Code between a line "<!--c" and a line "-->" is compiled with the rest, but readers do not see it.

# A program that includes the header of the client is linked to the client, any other to the ECS.
function(tickwire_doc_unit name code run)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "@code@" @ONLY)
    if(code MATCHES "\nint main\\(")
        add_executable(${name} ${source})
        if(code MATCHES "<tickwire/client.h>")
            target_link_libraries(${name} PRIVATE Tickwire::client_static m)
        else()
            target_link_libraries(${name} PRIVATE Tickwire::ecs m)
        endif()
        if(run)
            add_test(NAME ${name} COMMAND ${name})
            set_tests_properties(${name} PROPERTIES TIMEOUT 60)
        endif()
    elseif(code MATCHES "\nTW_TEST\\(")
        add_library(${name} MODULE ${source})
        add_test(NAME ${name} COMMAND tickwire-test $<TARGET_FILE:${name}>)
    else()
        add_library(${name} OBJECT ${source})
    endif()

    file(GLOB headers ${PROJECT_SOURCE_DIR}/*/include ${PROJECT_SOURCE_DIR}/server/*/include)
    list(FILTER headers EXCLUDE REGEX "/build[^/]*/include$")
    target_include_directories(${name} PRIVATE ${headers})
    # A page may show a function without its caller.
    target_compile_options(${name} PRIVATE
        -Wno-missing-prototypes -Wno-unused-function -Wno-unused-const-variable)
    set_target_properties(${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
        EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# tickwire_doc_code(PAGE): targets and tests named doc_PAGE_LINE, after each unit's first line.
function(tickwire_doc_code page)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
    cmake_path(GET page STEM stem)
    file(READ ${page} rest)
    set(line 1)
    set(code "")
    while(rest MATCHES "\n(```c|<!--c)( [^\n]*)?\n")
        set(opening "${CMAKE_MATCH_0}")
        string(STRIP "${CMAKE_MATCH_2}" words)
        string(REPLACE "```c" "\n```" closing "${CMAKE_MATCH_1}")
        string(REPLACE "<!--c" "\n-->" closing "${closing}")
        if(NOT words MATCHES "^((new|norun) ?)*$")
            message(FATAL_ERROR "${page}: a block of C is marked '${words}', not 'new' or 'norun'")
        endif()

        string(FIND "${rest}" "${opening}" start)
        string(SUBSTRING "${rest}" 0 ${start} prose)
        string(LENGTH "${prose}${opening}" start)
        string(SUBSTRING "${rest}" ${start} -1 rest)
        string(FIND "${rest}" "${closing}" end)
        string(SUBSTRING "${rest}" 0 ${end} block)
        string(SUBSTRING "${rest}" ${end} -1 rest)
        tickwire_add_lines(line "${prose}${opening}")

        if(words MATCHES new AND NOT code STREQUAL "")
            tickwire_doc_unit(${name} "${code}" OFF)
            set(code "")
        endif()
        if(code STREQUAL "")
            set(name doc_${stem}_${line})
        endif()
        string(APPEND code "#line ${line} \"${page}\"\n${block}\n")
        tickwire_add_lines(line "${block}")
        if(code MATCHES "\nint main\\(")
            string(FIND "${words}" norun norun)
            string(COMPARE EQUAL ${norun} -1 run)
            tickwire_doc_unit(${name} "${code}" ${run})
            set(code "")
        endif()
    endwhile()
    if(NOT code STREQUAL "")
        tickwire_doc_unit(${name} "${code}" OFF)
    endif()
endfunction()

# Adds the number of line ends in `text` to a variable.
function(tickwire_add_lines variable text)
    string(REGEX MATCHALL "\n" ends "${text}")
    list(LENGTH ends count)
    math(EXPR sum "${${variable}} + ${count}")
    set(${variable} ${sum} PARENT_SCOPE)
endfunction()

# tickwire_doc_source(VARIABLE STEM INDEX): the file of a page's unit, counted from 0, for a test
# that runs it as a game.
function(tickwire_doc_source variable stem index)
    get_directory_property(units DIRECTORY ${PROJECT_SOURCE_DIR}/tests/docs BUILDSYSTEM_TARGETS)
    list(FILTER units INCLUDE REGEX ^doc_${stem}_[0-9]+$)
    list(GET units ${index} unit)
    get_target_property(source ${unit} SOURCES)
    set(${variable} ${source} PARENT_SCOPE)
endfunction()
