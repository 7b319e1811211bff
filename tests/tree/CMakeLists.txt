add_test(NAME includes_point_one_way
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/includes.sh ${PROJECT_SOURCE_DIR})

add_test(NAME connections_compile_to_webassembly
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/webassembly.sh ${PROJECT_SOURCE_DIR})

# Each public header compiles by itself as C++.
find_program(TICKWIRE_CXX c++ REQUIRED)
file(GLOB public_folders LIST_DIRECTORIES true
    ${PROJECT_SOURCE_DIR}/*/include ${PROJECT_SOURCE_DIR}/server/*/include)
list(TRANSFORM public_folders APPEND /tickwire/*.h OUTPUT_VARIABLE patterns)
list(TRANSFORM public_folders PREPEND -I OUTPUT_VARIABLE include_flags)
file(GLOB public_headers CONFIGURE_DEPENDS ${patterns})
add_test(NAME public_headers_are_cxx
    COMMAND ${TICKWIRE_CXX} -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only
        ${include_flags} -x c++ ${public_headers})
