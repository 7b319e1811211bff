pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# Debian's Python, which is the one that sees Debian's packages.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

set(BROWSER_NODE node --import ${CMAKE_CURRENT_SOURCE_DIR}/support/browser_globals.mjs)

# An interpreter can load a library that has ASan only if ASan's own library comes first.
if(TICKWIRE_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
        OUTPUT_VARIABLE ASAN_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# tickwire_test_program(NAME SOURCES ... USES ...): a program in the build's tests/.
function(tickwire_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE ${arg_USES})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# tickwire_test(NAME [POSTGRES] [JOBS COUNT] SOURCES ... USES ...): a Criterion program, test_NAME.
# With POSTGRES it runs beside a server: see support/postgres.h. It runs one case on each core, or
# JOBS at once, which is for cases that mostly wait.
function(tickwire_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "POSTGRES" "JOBS" "SOURCES;USES")
    tickwire_test_program(test_${name} SOURCES ${arg_SOURCES} USES ${arg_USES} PkgConfig::criterion)
    set(command $<TARGET_FILE:test_${name}>)
    if(arg_JOBS)
        list(APPEND command --jobs ${arg_JOBS})
    endif()
    if(arg_POSTGRES)
        target_link_libraries(test_${name} PRIVATE tickwire_test_postgres)
        list(PREPEND command
            ${PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/support/postgres.py ${PROJECT_BINARY_DIR})
    endif()
    add_test(NAME ${name} COMMAND ${command})
    # Criterion passes a test that leaks unless ASan aborts. By default ASan fills only the first
    # 4 KiB of a new block, which hides a missing initialiser in a large struct.
    set_tests_properties(${name} PROPERTIES TIMEOUT 300
        ENVIRONMENT ASAN_OPTIONS=abort_on_error=1:max_malloc_fill_size=65536)
endfunction()

# tickwire_python_test(NAME SCRIPT ARGUMENT...): a script that may import the modules of support/.
function(tickwire_python_test name script)
    cmake_path(ABSOLUTE_PATH script)
    add_test(NAME ${name} COMMAND ${PYTHON} -B ${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600
        ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support;ASAN_LIBRARY=${ASAN_LIBRARY}")
endfunction()

# Every folder here holds tests.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
