/* Which region serves whom, and when. */
#include "traffic/traffic.h"

#include <math.h>

static size_t first_up(ts_list regions, double time_s) {
    const region_spec *all = regions.items;
    for (size_t i = 0; i < regions.count; i++) {
        if (!region_is_down(&all[i], time_s)) return i;
    }
    return NO_REGION;
}

static size_t serving(ts_list regions, size_t home, double time_s) {
    const region_spec *all = regions.items;
    if (regions.count == 0 || !region_is_down(&all[home], time_s)) return home;
    const char *const *preferred = all[home].failover.items;
    for (size_t i = 0; i < all[home].failover.count; i++) {
        size_t other = regions_find(regions, preferred[i]);
        if (!region_is_down(&all[other], time_s)) return other;
    }
    return first_up(regions, time_s);
}

static double next_change_s(ts_list regions, double after_s) {
    const region_spec *all = regions.items;
    double next_s = INFINITY;
    for (size_t i = 0; i < regions.count; i++) {
        const outage_spec *outages = all[i].down.items;
        for (size_t j = 0; j < all[i].down.count; j++) {
            double change_s = outages[j].from_s > after_s ? outages[j].from_s : outages[j].until_s;
            if (change_s > after_s) next_s = fmin(next_s, change_s);
        }
    }
    return next_s;
}

/* Writes fail from the loss of their region until it is back or another takes over for good. */
void traffic_find_epochs(traffic *t) {
    const scenario *s = t->scenario;
    size_t writer = 0;
    double takeover_s = INFINITY;
    for (epoch now = {0}; now.from_s < s->duration_s; now.from_s = now.to_s) {
        now.serving = g_new0(size_t, t->region_count);
        g_ptr_array_add(t->owned, now.serving);
        for (size_t i = 0; i < t->region_count; i++) {
            now.serving[i] = serving(s->regions, i, now.from_s);
        }
        takeover_s = fmin(takeover_s, now.from_s + ceil(s->write_failover_s / MINUTE_S) * MINUTE_S);
        size_t heir = now.serving[writer];
        if (takeover_s <= now.from_s && heir != NO_REGION) writer = heir;
        if (heir == writer) takeover_s = INFINITY;
        now.writer = heir == writer ? writer : NO_REGION;
        now.to_s = next_change_s(s->regions, now.from_s);
        if (takeover_s > now.from_s) now.to_s = fmin(now.to_s, takeover_s);
        *vector_push(t->epochs) = now;
    }
}

size_t traffic_destination(const traffic *t, const stream *s, const epoch *when) {
    size_t region = when->serving[s->region];
    feed_kind kind = t->feeds.at[s->feed].kind;
    if (kind == FEED_COPIES || kind == FEED_JOB_COPIES) {
        return region == s->region ? region : NO_REGION;
    }
    return s->to_writer ? when->writer : region;
}
