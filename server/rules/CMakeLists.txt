# From the bottom up: a file calls only those before it.
tickwire_layer(rules
    SOURCES blocks.c text_writer.c rules_file.c lua_syntax.c scope.c compilation.c templates.c
        compiler.c
    USES tickwire_json)
