#include "tools/bench/ecs/components.h"

static const tw_field location_fields[] = { { TW_FIELD(Location, x) }, { TW_FIELD(Location, y) } };

const tw_component Location_component = { TW_COMPONENT(Location, location_fields) };
const tw_component Heading_component = { TW_OPAQUE(Heading) };
const tw_component Shield_component = { TW_OPAQUE(Shield) };
const tw_component Burning_component = { TW_OPAQUE(Burning), .storage = TW_SPARSE };
