add_library(ecs_contenders STATIC array.c components.c tickwire.c)
target_link_libraries(ecs_contenders PRIVATE tickwire_ecs)
# A game is a shared library, so none of the ECS is inlined into it. Nor may it be here.
set_target_properties(ecs_contenders PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
# These two run the same loop, and where it happens to fall must not decide between them.
set_source_files_properties(array.c tickwire.c PROPERTIES COMPILE_OPTIONS -falign-loops=64)

target_sources(tickwire-bench PRIVATE command.c scripted.c speedup.c)
target_link_libraries(tickwire-bench PRIVATE ecs_contenders tickwire_trial tickwire_workers
    tickwire_loader)
set_source_files_properties(scripted.c TARGET_DIRECTORY tickwire-bench PROPERTIES
    COMPILE_DEFINITIONS "_GNU_SOURCE;WITH_LUAJIT=$<BOOL:${luajit_FOUND}>")
tickwire_host_games(tickwire-bench)

if(EnTT_FOUND)
    target_sources(ecs_contenders PRIVATE entt.cpp)
    target_link_libraries(ecs_contenders PRIVATE EnTT::EnTT)
    set_target_properties(ecs_contenders PROPERTIES CXX_VISIBILITY_PRESET hidden)
    target_compile_definitions(ecs_contenders INTERFACE WITH_ENTT)
endif()
