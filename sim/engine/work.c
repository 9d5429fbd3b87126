#include "engine/engine.h"

#include "traffic/curve.h"

/* Counts as if all tenants shared a container and every partition were watched. */
double engine_exact_work(const traffic *t) {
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
    return draws_per_s * s->duration_s;
}
