if(NOT TICKWIRE_WEB)
    return()
endif()

tickwire_layer(test_certificates SOURCES certificate_files.c USES tickwire_web tickwire_test_support)

tickwire_test(web SOURCES certificates_test.c origins_test.c USES tickwire_test_certificates)
