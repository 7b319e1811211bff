add_library(spatial_board STATIC board.c)
target_link_libraries(spatial_board PRIVATE ecs_contenders tickwire_spatial)
# As for the ECS benchmark: every call is a real one.
set_target_properties(spatial_board PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)

target_sources(tickwire-bench PRIVATE command.c)
target_link_libraries(tickwire-bench PRIVATE spatial_board)
