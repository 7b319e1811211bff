if(NOT TARGET PkgConfig::luajit)
    return()
endif()

add_test(NAME cards COMMAND tickwire-test ${PROJECT_SOURCE_DIR}/examples/cards/test.lua)
if(TARGET browser_client)
    tickwire_python_test(cards_page page_test.py ${PROJECT_BINARY_DIR})
endif()
