/* What a team that foresees all but launches and the loss of a region knows of a container. */
#include "engine/world/world.h"

#include "traffic/curve.h"
#include <stdlib.h>

/* A container's RU in one minute. */
typedef struct {
    double local, fan_out, everywhere; /* the last is kept by the first region */
    bool touched;
} minute_ru;

typedef struct {
    const world *world;
    const stay **last; /* by tenant: where it ends up */
    minute_ru *ru;     /* by container */
    VECTOR(container *) touched;
} peak_search;

static container *home_in(const peak_search *search, size_t tenant, int64_t minute) {
    const stay *home = search->last[tenant];
    if ((double)(minute * MINUTE_S) < home->from_s) home = search->world->homes[tenant];
    return home->container;
}

static minute_ru *touch(peak_search *search, container *c) {
    minute_ru *ru = &search->ru[c->index];
    if (!ru->touched) *vector_push(search->touched) = c;
    ru->touched = true;
    return ru;
}

static void add_feeds(peak_search *search, calendar *days, int64_t minute) {
    const traffic *t = days->traffic;
    calendar_open(days, minute);
    for (size_t i = 0; i < days->active.count; i++) {
        const feed *f = &t->feeds.at[days->active.at[i]];
        double requests = days->requests[days->active.at[i]];
        container *home = home_in(search, f->tenant, minute);
        minute_ru *ru = touch(search, world_region(search->world, home, f->region));
        ru->local += requests * f->local_ru;
        ru->fan_out += requests * f->fan_out_ru;
        search->ru[home->index].everywhere += requests * f->everywhere_ru;
    }
}

static void end_minute(peak_search *search) {
    double minute_s = metrics_minute_s(search->world->metrics);
    for (size_t i = 0; i < search->touched.count; i++) {
        container *c = search->touched.at[i]->first_region;
        const minute_ru *ru = &search->ru[search->touched.at[i]->index];
        double demand = (ru->local + search->ru[c->index].everywhere) / minute_s;
        c->peak_demand_ru_per_s = MAX(c->peak_demand_ru_per_s, demand);
        c->peak_fan_out_ru_per_s = MAX(c->peak_fan_out_ru_per_s, ru->fan_out / minute_s);
    }
    while (search->touched.count) {
        const container *c = search->touched.at[--search->touched.count];
        search->ru[c->index] = search->ru[c->first_region->index] = (minute_ru){0};
    }
}

void world_find_peaks(world *w) {
    peak_search search = {w, g_new(const stay *, w->scenario->tenant_count),
                          .ru = g_new0(minute_ru, w->containers.count)};
    for (size_t i = 0; i < w->stays.count; i++) {
        search.last[w->stays.at[i]->tenant->index] = w->stays.at[i];
    }
    trace_minute_reader recorded = {.from = w->traffic->trace};
    const trace_minute *next = trace_next_minute(&recorded);
    calendar days;
    calendar_start(&days, w->traffic);
    for (;;) {
        int64_t minute = calendar_next_minute(&days);
        if (next) minute = MIN(minute, next->minute);
        if ((double)minute * MINUTE_S >= w->scenario->duration_s) break;
        add_feeds(&search, &days, minute);
        for (; next && next->minute == minute; next = trace_next_minute(&recorded)) {
            touch(&search, home_in(&search, next->tenant, minute))->local += next->ru;
        }
        end_minute(&search);
    }
    calendar_clear(&days);
    vector_free(search.touched);
    g_free(search.ru);
    g_free(search.last);
}

static int by_launch_time(const void *a, const void *b, void *unused G_GNUC_UNUSED) {
    return COMPARE(((const launch *)a)->at_s, ((const launch *)b)->at_s);
}

void world_list_launches(world *w) {
    const traffic *t = w->traffic;
    for (size_t i = 0; i < w->stays.count; i++) {
        const stay *s = w->stays.at[i];
        const traffic_start *own = &t->starts[s->tenant->index];
        for (size_t j = own[0].launch; j < own[1].launch; j++) {
            const launch *l = &t->launches.at[j];
            if (s->from_s <= l->at_s && l->at_s < s->to_s)
                *vector_push(s->container->launches) = *l;
        }
    }
    for (size_t i = 0; i < w->containers.count; i++) {
        container *c = w->containers.at[i];
        if (c->launches.count < 2) continue;
        g_qsort_with_data(c->launches.at, (int)c->launches.count, sizeof(launch), by_launch_time,
                          NULL);
    }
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
