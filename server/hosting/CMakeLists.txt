tickwire_layer(hosting
    SOURCES code.c course.c crash.c request.c pacer.c reload.c host.c manager.c saving.c watchdog.c
    USES tickwire_loader tickwire_net tickwire_saves tickwire_session tickwire_workers)
