tickwire_layer(directory SOURCES filter.c code.c find_request.c matcher.c USES tickwire_json)
