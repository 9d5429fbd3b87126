/* Chooses the resolution from the traffic alone, so that the choice of models never changes it. */
#include "engine/engine.h"

#include "traffic/curve.h"

/* A draw of exact's, like a minute of a feed in flow, takes some 100 ns. */
static const double CHEAP_DRAWS = 2e7, STEPS_PER_HOUR = 3e10;

/* Flow steps through a short run on many samples, which is no faster than exact below this. */
static const double CHEAP_DRAWS_PER_S = 1e4;

/* Counts as if all tenants shared a container and every partition were watched. */
static double exact_draws_per_s(const traffic *t) {
    const double ru_per_partition = 6000, gb_per_partition = 25;
    const scenario *s = t->scenario;
    double *rates = g_new(double, t->feeds.count), ru_per_s = 0, data_gb = 0, draws_per_s = 0;
    for (size_t i = 0; i < t->feeds.count; i++) {
        rates[i] = feed_rate_max(&t->feeds.at[i]);
        ru_per_s += rates[i] * t->feeds.at[i].mean_ru;
    }
    for (size_t i = 0; i < s->tenant_count; i++) data_gb += curve_max(s->tenants[i]->storage);
    double partitions = 1 + fmax(ru_per_s / ru_per_partition, data_gb / gb_per_partition);
    for (size_t i = 0; i < t->streams.count; i++) {
        const stream *part = &t->streams.at[i];
        draws_per_s += 1 + fmin(rates[part->feed] * part->share, part->keys.key ? 1 : partitions);
    }
    g_free(rates);
    return draws_per_s;
}

resolution_choice engine_choose(const traffic *t) {
    const scenario *s = t->scenario;
    bool recorded = false;
    for (size_t i = 0; i < s->tenant_count; i++) recorded |= s->tenants[i]->recorded;
    double per_s = exact_draws_per_s(t), models = (double)s->model_count;
    bool cheap = per_s * s->duration_s <= CHEAP_DRAWS ||
                 (s->duration_s <= SHORT_RUN_S && per_s <= CHEAP_DRAWS_PER_S);
    if (!recorded &&
        (s->resolution == RESOLUTION_AUTO ? !cheap : s->resolution == RESOLUTION_FLOW)) {
        double feed_minutes = (double)t->streams.count * s->duration_s / MINUTE_S;
        return (resolution_choice){
            RESOLUTION_FLOW, &FLOW_RESOLUTION,
            feed_minutes * models > STEPS_PER_HOUR ? "this run may take hours" : NULL};
    }
    resolution_choice exact = {RESOLUTION_EXACT, &EXACT_RESOLUTION, NULL};
    if (per_s * s->duration_s * models > STEPS_PER_HOUR) {
        exact.warning = recorded ? "this run may take hours"
                                 : "this run may take hours; --resolution flow is far faster";
    } else if (s->resolution == RESOLUTION_FLOW) {
        exact.warning = "recorded requests always run at exact resolution";
    }
    return exact;
}
