/* Keys whose demand, over some whole minute, is more than any throughput could serve. Both add a
 * text for each of the worst few. */
#pragma once

#include "engine/world/world.h"

/* Of synthetic traffic. The containers must have been made. */
void doomed_keys_in_world(const world *w, GPtrArray *texts);

/* Of recorded traffic, tenant by tenant, which holds under every model. */
void doomed_keys_in_trace(const traffic *t, GPtrArray *texts);
