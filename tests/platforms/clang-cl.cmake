# A toolchain file that lets clang-cl compile, but not link, without Microsoft's headers. MinGW's
# stand in for them. They need GCC's extensions, and have intrinsics that clash with <intrin.h>.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER clang-cl-14)
set(CMAKE_AR llvm-lib-14)
set(CMAKE_C_FLAGS_INIT "/clang:-fgnuc-version=12 /D__INTRIN_H /D_UCRT")
string(APPEND CMAKE_C_FLAGS_INIT " /imsvc /usr/x86_64-w64-mingw32/include")
string(APPEND CMAKE_C_FLAGS_INIT " /arch:AVX2") # which has fused instructions, for a check to find
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
