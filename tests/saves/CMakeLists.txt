tickwire_test(saves
    SOURCES directory_test.c format_test.c migration_test.c retained_test.c sample.c
    USES tickwire_saves tickwire_test_support)
target_compile_definitions(test_saves PRIVATE FIXTURES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
