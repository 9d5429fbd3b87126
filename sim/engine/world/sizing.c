/* What a team with perfect foresight would know of a container: its peak demand and its data. */
#include "engine/world/world.h"

#include "traffic/curve.h"
#include <stdlib.h>

typedef struct {
    const world *world;
    const stay **last; /* by tenant: where it ends up */
    double *minute_ru; /* by container */
    VECTOR(container *) touched;
} peak_search;

static void add_demand(peak_search *search, size_t tenant, int64_t minute, double ru) {
    const stay *home = search->last[tenant];
    if ((double)(minute * MINUTE_S) < home->from_s) home = search->world->homes[tenant];
    container *c = home->container;
    if (search->minute_ru[c->index] == 0) *vector_push(search->touched) = c;
    search->minute_ru[c->index] += ru;
}

static void add_feeds(peak_search *search, calendar *days, int64_t minute) {
    const traffic *t = days->traffic;
    calendar_open(days, minute);
    for (size_t i = 0; i < days->active.count; i++) {
        const feed *f = &t->feeds.at[days->active.at[i]];
        add_demand(search, f->tenant, minute, days->requests[days->active.at[i]] * f->mean_ru);
    }
}

void world_find_peaks(world *w) {
    peak_search search = {w, g_new(const stay *, w->scenario->tenant_count),
                          .minute_ru = g_new0(double, w->containers.count)};
    for (size_t i = 0; i < w->stays.count; i++) {
        search.last[w->stays.at[i]->tenant->index] = w->stays.at[i];
    }
    size_t recorded_count = 0, next = 0;
    const trace_minute *recorded =
        w->traffic->trace ? trace_minutes(w->traffic->trace, &recorded_count) : NULL;
    calendar days;
    calendar_start(&days, w->traffic);
    for (;;) {
        int64_t minute = calendar_next_minute(&days);
        if (next < recorded_count) minute = MIN(minute, recorded[next].minute);
        if ((double)minute * MINUTE_S >= w->scenario->duration_s) break;
        add_feeds(&search, &days, minute);
        for (; next < recorded_count && recorded[next].minute == minute; next++) {
            add_demand(&search, recorded[next].tenant, minute, recorded[next].ru);
        }
        while (search.touched.count) {
            container *c = search.touched.at[--search.touched.count];
            double demand = search.minute_ru[c->index] / metrics_minute_s(w->metrics);
            c->peak_demand_ru_per_s = MAX(c->peak_demand_ru_per_s, demand);
            search.minute_ru[c->index] = 0;
        }
    }
    calendar_clear(&days);
    vector_free(search.touched);
    g_free(search.minute_ru);
    g_free(search.last);
}

static int by_time(const void *a, const void *b) {
    return COMPARE(*(const double *)a, *(const double *)b);
}

static void add_data_points(container *c, double time_s) {
    double before_gb = 0, after_gb = 0;
    for (size_t i = 0; i < c->stays.count; i++) {
        const stay *s = c->stays.at[i];
        ts_curve own = s->tenant->storage;
        if (s->from_s < time_s && time_s <= s->to_s) before_gb += curve_before(own, time_s);
        if (s->from_s <= time_s && time_s < s->to_s) after_gb += curve_at(own, time_s);
    }
    if (time_s > 0 && before_gb != after_gb)
        *vector_push(c->data_points) = (ts_point){time_s, before_gb};
    *vector_push(c->data_points) = (ts_point){time_s, after_gb};
}

void world_sum_data(container *c) {
    VECTOR(double) times = {0};
    *vector_push(times) = 0;
    for (size_t i = 0; i < c->stays.count; i++) {
        const stay *s = c->stays.at[i];
        *vector_push(times) = s->from_s;
        if (isfinite(s->to_s)) *vector_push(times) = s->to_s;
        for (size_t j = 0; j < s->tenant->storage.count; j++) {
            *vector_push(times) = s->tenant->storage.points[j].time_s;
        }
    }
    vector_sort(times, by_time);
    for (size_t i = 0; i < times.count; i++) {
        if (i == 0 || times.at[i] > times.at[i - 1]) add_data_points(c, times.at[i]);
    }
    vector_free(times);
    c->store.data_gb = (ts_curve){c->data_points.at, c->data_points.count};
}
