#include "trace/series.h"

/* A sample this little late is jitter; a later one leaves a gap with no traffic. */
static const double LATE_INTERVALS = 1.5;
static const double RATE_MAX = 1e12, BURSTINESS_MAX = 100;

static int by_tenant_and_time(const void *left, const void *right) {
    const sample *a = left, *b = right;
    if (a->tenant != b->tenant) return COMPARE(a->tenant, b->tenant);
    if (a->second != b->second) return COMPARE(a->second, b->second);
    if (a->requests != b->requests) return COMPARE(a->requests, b->requests);
    return a->ru != b->ru ? COMPARE(a->ru, b->ru) : COMPARE(a->gap_cv, b->gap_cv);
}

void series_sort(sample_list *samples) {
    vector_sort(*samples, by_tenant_and_time);
}

static int by_value(const void *a, const void *b) {
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* On a regular grid it is the least gap, however many samples are missing. With jitter it is the
 * commonest. */
double series_interval_s(const sample_list *samples) {
    VECTOR(int64_t) gaps = {0};
    for (size_t i = 1; i < samples->count; i++) {
        const sample *s = &samples->at[i];
        if (s->tenant == s[-1].tenant && s->second > s[-1].second) {
            *vector_push(gaps) = s->second - s[-1].second;
        }
    }
    vector_sort(gaps, by_value);
    double interval_s = NAN;
    bool regular = gaps.count && gaps.at[0] > 1;
    for (size_t start = 0, end = 0, most = 0; start < gaps.count; start = end) {
        while (end < gaps.count && gaps.at[end] == gaps.at[start]) end++;
        regular = regular && gaps.at[start] % gaps.at[0] == 0;
        if (end - start > most) interval_s = (double)gaps.at[start];
        most = MAX(most, end - start);
    }
    if (regular) interval_s = (double)gaps.at[0];
    vector_free(gaps);
    return interval_s;
}

typedef VECTOR(ts_point) point_list;

/* One tenant's steps, in RU/s, and the sums over them. */
typedef struct {
    point_list points;
    double requests, ru, peak;
    double extra_variance, squared_rate;
    bool has_cost;
} steps;

static void add_step(point_list *points, double from_s, double until_s, double value) {
    ts_point *end = &points->at[points->count - 1];
    if (end->time_s < from_s) {
        *vector_push(*points) = (ts_point){from_s, 0};
    } else if (points->count > 1 && end[-1].value == value) {
        end[-1].time_s = end->time_s = until_s;
        return;
    } else {
        points->count--;
    }
    *vector_push(*points) = (ts_point){from_s, value};
    *vector_push(*points) = (ts_point){until_s, value};
    *vector_push(*points) = (ts_point){until_s, 0};
}

/* Samples of one tenant and time, as from several hosts, add up. */
static void add_samples(steps *out, const sample *first, const sample *end, double held_s,
                        const timeline *time, double scale) {
    double from_s = MAX(timeline_run_s(time, (double)first->second), 0);
    double until_s = MIN(timeline_run_s(time, (double)first->second + held_s), time->length_s);
    double rate = 0, ru_per_s = 0, length_s = until_s - from_s;
    if (length_s <= 0) return;
    for (const sample *s = first; s < end; s++) {
        double factor = scale * time->speed / (s->is_rate ? 1 : held_s);
        rate += s->requests * factor;
        ru_per_s += s->ru * factor;
        out->has_cost |= s->has_cost;
        /* Counts of a renewal process have cv^2 times the variance of Poisson ones. */
        out->extra_variance +=
            ((double)s->gap_cv * s->gap_cv - 1) * s->requests * factor * length_s;
    }
    out->requests += rate * length_s;
    out->ru += ru_per_s * length_s;
    out->squared_rate += rate * rate * length_s;
    out->peak = MAX(out->peak, ru_per_s);
    if (ru_per_s > 0) add_step(&out->points, from_s, until_s, ru_per_s);
}

static steps tenant_steps(const sample *first, const sample *end, const timeline *time,
                          double scale) {
    steps out = {0};
    *vector_push(out.points) = (ts_point){0, 0};
    for (const sample *next = first; first < end; first = next) {
        while (next < end && next->second == first->second) next++;
        double gap_s = next < end ? (double)(next->second - first->second) : INFINITY;
        double held_s = gap_s <= LATE_INTERVALS * time->interval_s ? gap_s : time->interval_s;
        add_samples(&out, first, next, held_s, time, scale);
    }
    return out;
}

/* A tenant has one cost, the mean, and the rate that gives each interval its RU at that cost. */
static bool set_traffic(tenant_spec *tenant, steps *own, const timeline *time, scenario *s,
                        GError **error) {
    g_ptr_array_add(s->owned, own->points.at);
    if (tenant->rate.count) {
        return fail_input(error,
                          "%s: tenants.%s.rate: the trace gives this tenant's rate; use "
                          "`scale`, or give the added traffic a tenant of its own",
                          s->origin, tenant->name);
    }
    if (own->has_cost && own->ru > 0) {
        tenant->ru = own->ru / own->requests;
        mix_spec *parts = tenant->mix.items;
        for (size_t i = 0; i < tenant->mix.count; i++) parts[i].ru = tenant->ru;
    }
    if (!(own->peak / tenant->ru <= RATE_MAX)) {
        return fail_input(error, "%s: trace: %s passes the limit of %g requests a second",
                          s->origin, tenant->name, RATE_MAX);
    }
    for (size_t i = 0; i < own->points.count; i++) own->points.at[i].value /= tenant->ru;
    tenant->rate = (ts_curve){own->points.at, own->points.count};
    tenant->repeat_s = time->period_s;
    if (tenant->burstiness == 0) tenant->burstiness = s->trace.burstiness;
    if (tenant->burstiness == 0 && own->extra_variance > 0) {
        tenant->burstiness = MIN(sqrt(own->extra_variance / own->squared_rate), BURSTINESS_MAX);
    }
    return true;
}

/* Falls come first, so that two steps that meet never count together. */
static int by_time_and_change(const void *left, const void *right) {
    const ts_point *a = left, *b = right;
    return a->time_s != b->time_s ? COMPARE(a->time_s, b->time_s) : COMPARE(a->value, b->value);
}

static void add_changes(point_list *changes, const tenant_spec *tenant) {
    double before = 0;
    for (size_t i = 0; i < tenant->rate.count; i++) {
        ts_point point = tenant->rate.points[i];
        double change = (point.value - before) * tenant->ru * tenant->scale;
        if (change != 0) *vector_push(*changes) = (ts_point){point.time_s, change};
        before = point.value;
    }
}

bool series_apply(const sample_list *samples, const roster *tenants, const timeline *time,
                  scenario *s, demand_totals *totals, GError **error) {
    demand_totals *each = g_new0(demand_totals, s->tenant_count);
    point_list changes = {0};
    bool going = true;
    for (size_t start = 0, end = 0; going && start < samples->count; start = end) {
        const sample *first = &samples->at[start];
        while (end < samples->count && samples->at[end].tenant == first->tenant) end++;
        tenant_spec *tenant = tenants->entries.at[first->tenant].spec;
        steps own = tenant_steps(first, samples->at + end, time, s->trace.scale);
        going = set_traffic(tenant, &own, time, s, error);
        each[tenant->index] = (demand_totals){own.requests, own.ru, .own_peaks = own.peak};
        add_changes(&changes, tenant);
    }
    for (size_t i = 0; i < s->tenant_count; i++) {
        totals->requests += each[i].requests * s->tenants[i]->scale;
        totals->ru += each[i].ru * s->tenants[i]->scale;
        totals->own_peaks += each[i].own_peaks * s->tenants[i]->scale;
    }
    vector_sort(changes, by_time_and_change);
    double level = 0;
    for (size_t i = 0; i < changes.count; i++) {
        level += changes.at[i].value;
        totals->shared_peak = MAX(totals->shared_peak, level);
    }
    vector_free(changes);
    g_free(each);
    return going;
}
