# Generates embedded_files: cmake -D FOLDER=server/admin -D OUTPUT=embedded.c -P Embed.cmake

set(type_of.css "text/css; charset=utf-8")
set(type_of.html "text/html; charset=utf-8")
set(type_of.js "text/javascript; charset=utf-8")
set(type_of.mjs "text/javascript; charset=utf-8")
set(type_of.json "application/json")
set(type_of.png "image/png")
set(type_of.svg "image/svg+xml")

set(code "#include \"server/admin/routes.h\"\n\nconst embedded_file embedded_files[] = {\n")

# A file of any other type, such as an editor's backup, is left out.
function(embed path file)
    cmake_path(GET file EXTENSION LAST_ONLY extension)
    if(DEFINED type_of${extension})
        file(SIZE ${file} size)
        file(READ ${file} hex HEX)
        string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
        set(row "\"${path}\", \"${type_of${extension}}\", ${size}, (const uint8_t[]){ ${bytes} 0 }")
        set(code "${code}    { ${row} },\n" PARENT_SCOPE)
    endif()
endfunction()

embed(/v1/openapi.json ${FOLDER}/openapi.json)
file(GLOB_RECURSE pages RELATIVE ${FOLDER}/explorer ${FOLDER}/explorer/*)
foreach(page IN LISTS pages)
    embed(/${page} ${FOLDER}/explorer/${page})
endforeach()
file(WRITE ${OUTPUT} "${code}    { 0 },\n};\n")
