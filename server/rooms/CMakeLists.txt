tickwire_layer(rooms
    SOURCES code.c course.c crash.c errand.c pacer.c reload.c room.c rooms.c saving.c watchdog.c
    USES tickwire_loader tickwire_net tickwire_saves tickwire_session tickwire_workers)
