# Writes embedded.c, which defines what internal.h declares, from MODULES and declarations.txt.

function(as_text variable file)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE ".." "'\\\\x\\0'," characters "${hex}")
    set(${variable} "(const char[]){ ${characters} 0 }" PARENT_SCOPE)
endfunction()

foreach(module IN LISTS MODULES)
    cmake_path(GET module STEM name)
    as_text(source ${module})
    string(APPEND rows "    { \"tickwire.${name}\", ${source} },\n")
endforeach()
as_text(declarations declarations.txt)
file(WRITE embedded.c "#include \"server/loader/lua/internal.h\"
const char *const runtime_declarations = ${declarations};
const runtime_module runtime_modules[] = {\n${rows}    { 0 },\n};\n")
