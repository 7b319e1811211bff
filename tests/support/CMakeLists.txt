tickwire_layer(test_support SOURCES raw_client.c
    USES tickwire_carrier tickwire_cli PkgConfig::criterion)
