# For find_package(Tickwire): Tickwire::client, Tickwire::client_static and, unless the installation
# is of the client alone, Tickwire::game and Tickwire::ecs.
include(${CMAKE_CURRENT_LIST_DIR}/TickwireTargets.cmake)
