tickwire_test(admin
    SOURCES access_test.c ctl_test.c operations_test.c retained_test.c version_1_test.c world_test.c
    USES tickwire_client tickwire_test_api tickwire_test_ledger)
add_dependencies(test_admin tickwire-ctl)
target_compile_definitions(test_admin
    PRIVATE VERSION_1_LIST="${CMAKE_CURRENT_SOURCE_DIR}/version_1.txt")
