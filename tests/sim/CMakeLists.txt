tickwire_layer(rig SOURCES rig.c USES tickwire_session tickwire_client_core)

tickwire_test(rig SOURCES rig_test.c USES tickwire_rig)

add_subdirectory(cases)
add_subdirectory(random)
