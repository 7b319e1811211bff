# The client's two libraries, as the targets ${TICKWIRE_SODIUM} and ${TICKWIRE_MSGPACK}. They are the
# system's, or for a self-contained library compiled from TICKWIRE_SOURCES, as for WebAssembly.

set(sodium_root ${TICKWIRE_SOURCES}/libsodium/src/libsodium)
set(msgpack_root ${TICKWIRE_SOURCES}/msgpack-c)
if(EXISTS ${sodium_root} AND EXISTS ${msgpack_root})
    set(TICKWIRE_HAS_SOURCES ON)
endif()

# tickwire_read_sources(): writes the headers that the libraries' own builds would make, and sets:
#
#   sodium_files, msgpack_files   what the client calls, in portable C
#   sodium_definitions            for compiling sodium_files
#   source_includes               the folders of the headers
function(tickwire_read_sources)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
    set(MSGPACK_ENDIAN_BIG_BYTE 0)
    set(MSGPACK_ENDIAN_LITTLE_BYTE 1)
    foreach(name sysdep.h pack_template.h)
        configure_file(${msgpack_root}/cmake/${name}.in ${generated}/msgpack/${name} @ONLY)
    endforeach()
    configure_file(${sodium_root}/include/sodium/version.h.in ${generated}/sodium/version.h @ONLY)
    file(COPY ${sodium_root}/include/sodium/export.h DESTINATION ${generated}/sodium)

    set(files
        crypto_aead/chacha20poly1305/sodium/aead_chacha20poly1305.c
        crypto_core/ed25519/ref10/ed25519_ref10.c
        crypto_generichash/crypto_generichash.c
        crypto_generichash/blake2b/ref/blake2b-compress-ref.c
        crypto_generichash/blake2b/ref/blake2b-ref.c
        crypto_generichash/blake2b/ref/generichash_blake2b.c
        crypto_onetimeauth/poly1305/donna/poly1305_donna.c
        crypto_onetimeauth/poly1305/onetimeauth_poly1305.c
        crypto_scalarmult/curve25519/ref10/x25519_ref10.c
        crypto_scalarmult/curve25519/scalarmult_curve25519.c
        crypto_stream/chacha20/ref/chacha20_ref.c
        crypto_stream/chacha20/stream_chacha20.c
        crypto_verify/sodium/verify.c
        randombytes/randombytes.c
        sodium/codecs.c
        sodium/utils.c)
    list(TRANSFORM files PREPEND ${sodium_root}/)
    set(sodium_files ${files} PARENT_SCOPE)
    set(sodium_definitions CONFIGURED=1 NATIVE_LITTLE_ENDIAN PARENT_SCOPE)
    set(msgpack_files ${msgpack_root}/src/unpack.c ${msgpack_root}/src/zone.c PARENT_SCOPE)
    set(source_includes ${generated} ${generated}/msgpack ${sodium_root}/include
        ${msgpack_root}/include PARENT_SCOPE)
endfunction()

# tickwire_copy_notices(FOLDER): the licences that go with anything that holds the two libraries.
function(tickwire_copy_notices folder)
    configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${folder}/LICENSE COPYONLY)
    configure_file(${sodium_root}/../../LICENSE ${folder}/LICENSE.libsodium COPYONLY)
    configure_file(${msgpack_root}/LICENSE_1_0.txt ${folder}/LICENSE.msgpack-c COPYONLY)
endfunction()

# As layers, so that the client's libraries hold them whole.
function(tickwire_compile_sources)
    tickwire_read_sources()
    # sodium_init, with what it starts, and the rest that WebAssembly does without.
    set(more
        crypto_core/salsa/ref/core_salsa_ref.c
        crypto_pwhash/argon2/argon2-core.c
        crypto_pwhash/argon2/argon2-fill-block-ref.c
        crypto_pwhash/argon2/blake2b-long.c
        crypto_scalarmult/crypto_scalarmult.c
        crypto_shorthash/crypto_shorthash.c
        crypto_shorthash/siphash24/ref/shorthash_siphash24_ref.c
        crypto_stream/salsa20/ref/salsa20_ref.c
        crypto_stream/salsa20/stream_salsa20.c
        randombytes/sysrandom/randombytes_sysrandom.c
        sodium/core.c
        sodium/runtime.c)
    list(TRANSFORM more PREPEND ${sodium_root}/)
    tickwire_layer(sodium SOURCES ${sodium_files} ${more})
    tickwire_layer(msgpack SOURCES ${msgpack_files})
    target_include_directories(tickwire_sodium PRIVATE ${sodium_root}/include/sodium)
    target_compile_definitions(tickwire_sodium PUBLIC SODIUM_STATIC
        PRIVATE ${sodium_definitions} _GNU_SOURCE $<$<NOT:$<PLATFORM_ID:Windows>>:HAVE_ATOMIC_OPS>)
    target_compile_definitions(tickwire_msgpack PUBLIC MSGPACK_DLLEXPORT=)
    foreach(library tickwire_sodium tickwire_msgpack)
        target_include_directories(${library} SYSTEM PUBLIC ${source_includes})
        target_compile_options(${library} PRIVATE -w)
        set_target_properties(${library} PROPERTIES C_EXTENSIONS ON)
    endforeach()
endfunction()

if(NOT TICKWIRE_SELF_CONTAINED)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
    # The package is msgpack on Debian 12 and msgpack-c from version 6.
    pkg_search_module(msgpack REQUIRED IMPORTED_TARGET GLOBAL msgpack-c msgpack)
    set(TICKWIRE_SODIUM PkgConfig::sodium)
    set(TICKWIRE_MSGPACK PkgConfig::msgpack)
elseif(NOT TICKWIRE_HAS_SOURCES)
    message(FATAL_ERROR "TICKWIRE_SELF_CONTAINED needs the sources of libsodium and msgpack-c, in "
        "folders of those names in TICKWIRE_SOURCES (${TICKWIRE_SOURCES})")
elseif(CMAKE_C_BYTE_ORDER STREQUAL BIG_ENDIAN)
    message(FATAL_ERROR "TICKWIRE_SELF_CONTAINED needs a little-endian processor")
else()
    # So that the library needs no DLL of Visual C++.
    if(MSVC AND NOT DEFINED CMAKE_MSVC_RUNTIME_LIBRARY)
        set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreaded$<$<CONFIG:Debug>:Debug>)
    endif()
    tickwire_compile_sources()
    set(TICKWIRE_SODIUM tickwire_sodium)
    set(TICKWIRE_MSGPACK tickwire_msgpack)
endif()
