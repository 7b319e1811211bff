pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# Debian's Python, which is the one that sees Debian's packages.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

# tickwire_test(NAME [POSTGRES] SOURCES ... USES ...): one Criterion program,
# build-test/tests/test_NAME. With POSTGRES it runs beside a server: see support/postgres.h.
function(tickwire_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "POSTGRES" "" "SOURCES;USES")
    add_executable(test_${name} ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE ${arg_USES} PkgConfig::criterion)
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    if(arg_POSTGRES)
        target_link_libraries(test_${name} PRIVATE tickwire_test_postgres)
        # These tests mostly wait for the server, or for a timeout.
        add_test(NAME ${name} COMMAND ${PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/support/postgres.py
            ${PROJECT_BINARY_DIR} $<TARGET_FILE:test_${name}> --jobs 4)
    else()
        add_test(NAME ${name} COMMAND test_${name})
    endif()
    # Criterion passes a test that leaks unless ASan aborts. By default ASan fills only the first
    # 4 KiB of a new block, which hides a missing initialiser in a large struct.
    set_tests_properties(${name} PROPERTIES TIMEOUT 300
        ENVIRONMENT ASAN_OPTIONS=abort_on_error=1:max_malloc_fill_size=65536)
endfunction()

# tickwire_browser_test(NAME SCRIPT ARGUMENT...): a script that imports support/browsers.py.
function(tickwire_browser_test name script)
    add_test(NAME ${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support TIMEOUT 600)
endfunction()

# An interpreter can load a library that has ASan only if ASan's own library comes first.
if(TICKWIRE_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
        OUTPUT_VARIABLE ASAN_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# Every folder here holds tests.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
