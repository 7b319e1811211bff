include(${PROJECT_SOURCE_DIR}/tools/cmake/DocCode.cmake)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
    tickwire_doc_code(${page})
endforeach()
