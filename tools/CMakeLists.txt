pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl)

add_subdirectory(bot)
add_subdirectory(ctl)
add_subdirectory(view)
if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(bench)
endif()
