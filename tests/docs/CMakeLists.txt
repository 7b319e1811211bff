include(${PROJECT_SOURCE_DIR}/tools/cmake/DocCode.cmake)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
    tickwire_doc_code(${page})
endforeach()

tickwire_doc_source(backend_source backend 0)
tickwire_game(backend_recipes SOURCES backend_test.c)
target_compile_definitions(game_backend_recipes PRIVATE MANUAL_SOURCE="${backend_source}")
add_test(NAME doc_backend COMMAND tickwire-test $<TARGET_FILE:game_backend_recipes>)

tickwire_python_test(doc_links links_test.py)
