/* Each region of a container is a container of its own, with the first one's size. */
#include "engine/world/world.h"

void world_mirror(container *c) {
    for (container *r = c->next_region; r; r = r->next_region) {
        r->store = c->store;
        r->watch_share = c->watch_share;
    }
}
