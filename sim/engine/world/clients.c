/* What clients make of the outcomes of their attempts. */
#include "engine/world/world.h"

void world_count(world *w, const route *r, const tally *outcomes) {
    tally_add(metrics_tenant(w->metrics, r->client.tenant), outcomes, 1);
}

void world_steer(world *w G_GNUC_UNUSED, int64_t now_s G_GNUC_UNUSED) {
}

void world_close_minute(world *w) {
    world_steer(w, w->minute_end_s);
}
