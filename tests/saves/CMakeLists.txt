tickwire_test(saves SOURCES format_test.c migration_test.c sample.c store_test.c
    USES tickwire_saves tickwire_test_support)
target_compile_definitions(test_saves PRIVATE FIXTURES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
