# How every target of Tickwire is compiled and where it lands.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Both ends must round a value alike, so no compiler may fuse a multiplication and an addition.
if(MSVC)
    # MSVC fuses none under /fp:precise from Visual Studio 2022 on. clang-cl has to be told.
    if(CMAKE_C_COMPILER_ID STREQUAL MSVC AND MSVC_VERSION LESS 1930)
        message(FATAL_ERROR "Tickwire needs Visual Studio 2022 or later, or clang-cl")
    endif()
    add_compile_options(/W3 /utf-8 /fp:precise $<$<C_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
else()
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla -Wformat=2 -Wundef
        "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
        -ffp-contract=off -fno-math-errno)
    if(CMAKE_C_COMPILER_ID MATCHES Clang) # in C an enum is the way to name an integer
        add_compile_options(-Wno-enum-float-conversion -Wno-enum-enum-conversion)
    endif()
    set(TICKWIRE_SYSTEM_LIBRARIES m)
endif()
if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    add_compile_options(-fno-semantic-interposition)
endif()
if(WIN32)
    add_compile_definitions(WIN32_LEAN_AND_MEAN NOMINMAX _CRT_SECURE_NO_WARNINGS)
    list(APPEND TICKWIRE_SYSTEM_LIBRARIES ws2_32 advapi32)
endif()
if(MINGW)
    # Its printf follows C99, but GCC checks our own functions' formats by Microsoft's old rules.
    # And its isfinite has a branch for floats, which warns though a double never takes it.
    add_compile_definitions(__USE_MINGW_ANSI_STDIO=1)
    add_compile_options(-Wno-format -Wno-float-conversion)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    add_link_options(LINKER:-z,relro,-z,now)
    if(NOT CMAKE_C_FLAGS MATCHES _FORTIFY_SOURCE)
        add_compile_definitions($<$<CONFIG:Release>:_FORTIFY_SOURCE=2>)
    endif()
endif()
if(TICKWIRE_WERROR)
    add_compile_options($<IF:$<BOOL:${MSVC}>,/WX,-Werror>)
endif()
if(TICKWIRE_VALIDATE)
    add_compile_options(-UNDEBUG -DTICKWIRE_VALIDATE)
endif()
if(TICKWIRE_SANITIZE)
    add_compile_options(-fsanitize=${TICKWIRE_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${TICKWIRE_SANITIZE})
endif()

# tickwire_layer(NAME SOURCES ... USES ...): the folder as a static library, tickwire_NAME.
# Private headers are included by their path from the root, public ones from its include/.
function(tickwire_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_library(tickwire_${name} STATIC ${arg_SOURCES})
    target_include_directories(tickwire_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
        target_include_directories(tickwire_${name} PUBLIC include)
    endif()
    target_link_libraries(tickwire_${name} PUBLIC ${arg_USES})
endfunction()

# tickwire_offer(TARGET AS NAME HEADERS_OF FOLDER...): for other projects, as Tickwire::NAME, whether
# they install this one or add it to their own.
function(tickwire_offer target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "AS" "HEADERS_OF")
    add_library(Tickwire::${arg_AS} ALIAS ${target})
    list(TRANSFORM arg_HEADERS_OF REPLACE ".+" "${PROJECT_SOURCE_DIR}/\\0/include")
    target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${arg_HEADERS_OF}>")
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${arg_AS} TICKWIRE_HEADERS "${arg_HEADERS_OF}")
endfunction()

# tickwire_layers_of(VARIABLE NAME): the targets of a layer and of every layer beneath it.
function(tickwire_layers_of variable name)
    set(layers "")
    set(pending tickwire_${name})
    while(pending)
        list(POP_FRONT pending layer)
        list(APPEND layers ${layer})
        get_target_property(beneath ${layer} LINK_LIBRARIES)
        list(FILTER beneath INCLUDE REGEX ^tickwire_)
        list(APPEND pending ${beneath})
    endwhile()
    list(REMOVE_DUPLICATES layers)
    set(${variable} ${layers} PARENT_SCOPE)
endfunction()

# tickwire_objects_of(VARIABLE NAME): their object files. For a library or program that must hold
# them whole: from an archive, a linker takes only what is used.
function(tickwire_objects_of variable name)
    tickwire_layers_of(objects ${name})
    list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
    set(${variable} ${objects} PARENT_SCOPE)
endfunction()

# tickwire_archive(TARGET NAME [OBJCOPY_OPTION]...): a static library of a layer and those beneath
# it, for other projects. In an archive even a hidden symbol clashes with a program's own of the same
# name. So the objects are linked into one, after which the hidden symbols can be made local.
function(tickwire_archive target name)
    tickwire_objects_of(objects ${name})
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
        set(prelinked ${CMAKE_CURRENT_BINARY_DIR}/${target}.o)
        if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
            set(to_machine_code -flto)
            if(CMAKE_C_COMPILER_ID STREQUAL GNU)
                set(to_machine_code -flto=auto -flinker-output=nolto-rel)
            endif()
        endif()
        add_custom_command(OUTPUT ${prelinked}
            COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${to_machine_code} ${objects} -o ${prelinked}
            COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${ARGN} ${prelinked}
            DEPENDS tickwire_${name} ${objects}
            COMMAND_EXPAND_LISTS VERBATIM)
        set(objects ${prelinked})
    endif()
    add_library(${target} STATIC ${objects})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()

# tickwire_export(TARGET HEADER...): makes a DLL export the functions that the headers mark with
# TW_API. With dllexport instead, whatever linked the static library would export them too.
function(tickwire_export target)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    set(names "")
    foreach(header IN LISTS ARGN)
        file(READ ${header} text)
        string(REGEX MATCHALL "\nTW_API [^(;]+" declarations "${text}")
        list(TRANSFORM declarations REPLACE ".*[ *\n]" "")
        list(APPEND names ${declarations})
    endforeach()
    list(JOIN names "\n" names)
    file(CONFIGURE OUTPUT ${target}.def CONTENT "EXPORTS\n${names}\n")
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
endfunction()

# tickwire_copy_files(TARGET FROM FOLDER GLOB PATTERN... TO FOLDER): keeps copies of source files in
# a folder of the build. That folder is installed at the same path.
function(tickwire_copy_files target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FROM;TO" "GLOB")
    cmake_path(ABSOLUTE_PATH arg_FROM)
    set(to ${PROJECT_BINARY_DIR}/${arg_TO})
    list(TRANSFORM arg_GLOB PREPEND ${arg_FROM}/)
    file(GLOB files CONFIGURE_DEPENDS RELATIVE ${arg_FROM} ${arg_GLOB})
    foreach(file IN LISTS files)
        add_custom_command(OUTPUT ${to}/${file}
            COMMAND ${CMAKE_COMMAND} -E copy ${arg_FROM}/${file} ${to}/${file}
            DEPENDS ${arg_FROM}/${file} VERBATIM)
    endforeach()
    list(TRANSFORM files PREPEND ${to}/)
    add_custom_target(${target} ALL DEPENDS ${files})
    if(TICKWIRE_INSTALL)
        install(DIRECTORY ${to}/ DESTINATION ${arg_TO} COMPONENT main)
    endif()
endfunction()
