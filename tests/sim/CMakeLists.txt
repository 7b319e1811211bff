tickwire_layer(rig SOURCES sim_transport.c rig.c rig_client.c recovery.c
    USES tickwire_session tickwire_saves tickwire_connection tickwire_client_connection)

tickwire_test(rig SOURCES connection_test.c rig_test.c USES tickwire_rig)
