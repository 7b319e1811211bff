/* Fills the render state's columns with values, interpolated at the render time. */
#ifndef CLIENT_LIB_CORE_RENDER_VALUES_H
#define CLIENT_LIB_CORE_RENDER_VALUES_H

#include "client_lib/core/render_state.h"

/* Gives an inactive column its rows. False when memory runs out. */
bool render_activate_column(const render_state *render, column *values);

/* Brings a row up to the render time, and returns its value. */
void *render_value(render_state *render, column *values, uint32_t row);

/* The same for every row. */
void render_column(render_state *render, column *values);

#endif
