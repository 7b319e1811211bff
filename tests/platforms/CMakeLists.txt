# tools/platforms/check.sh runs what is here. This target only gives the linter its flags.
add_library(microsoft_abi OBJECT microsoft_abi.c)
target_link_libraries(microsoft_abi PRIVATE Tickwire::client)
