tickwire_layer(new SOURCES copier.c command.c USES tickwire_cli PkgConfig::jansson)
target_compile_definitions(tickwire_new PRIVATE _GNU_SOURCE)
