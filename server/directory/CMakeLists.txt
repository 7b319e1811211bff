tickwire_layer(directory
    SOURCES filter.c code.c guess_limit.c find_request.c matcher.c
    USES tickwire_json)
