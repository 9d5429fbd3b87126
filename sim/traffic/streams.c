/* Turns a tenant's mix into streams: salted keys and each point of a spread of costs get theirs. */
#include "traffic/traffic.h"

#include <math.h>

/* Gauss-Hermite quadrature: five values of a standard normal variate, and their chances. */
static const double NORMAL_VALUES[COST_POINTS] = {-2.856970013873, -1.355626179974, 0,
                                                  1.355626179974, 2.856970013873};
static const double NORMAL_CHANCES[COST_POINTS] = {0.011257411328, 0.222075922005, 0.533333333334,
                                                   0.222075922005, 0.011257411328};

static double lognormal_mean(double sigma) {
    double mean = 0;
    for (size_t i = 0; i < COST_POINTS; i++) {
        mean += NORMAL_CHANCES[i] * exp(sigma * NORMAL_VALUES[i]);
    }
    return mean;
}

/* Five points miss the far tail, so sigma is widened until they have the stated deviation. */
static double sigma_for(double spread) {
    double low = 0, high = 8;
    while (high - low > 1e-9) {
        double sigma = (low + high) / 2, mean = lognormal_mean(sigma);
        *(lognormal_mean(2 * sigma) / (mean * mean) < 1 + spread * spread ? &low : &high) = sigma;
    }
    return low;
}

static void add_costs(stream whole, double spread, stream_list *streams) {
    if (spread == 0) {
        *vector_push(*streams) = whole;
        return;
    }
    double sigma = sigma_for(spread), mean = lognormal_mean(sigma);
    for (size_t i = 0; i < COST_POINTS; i++) {
        stream part = whole;
        part.share *= NORMAL_CHANCES[i];
        part.ru *= exp(sigma * NORMAL_VALUES[i]) / mean;
        *vector_push(*streams) = part;
    }
}

/* The salted forms of a key are a small keyspace, KEY#salt-1 and so on. Takes `name`. */
static void add_salted(const traffic *t, stream whole, char *name, double spread,
                       stream_list *streams) {
    keyspace_spec *salts = g_new(keyspace_spec, 1);
    *salts = (keyspace_spec){name, whole.keys.salt.keys, 0};
    g_ptr_array_add(t->owned, name);
    g_ptr_array_add(t->owned, salts);
    whole.keys = (keys_spec){.keyspace = salts};
    add_costs(whole, spread, streams);
}

static void add_salted_ranks(const traffic *t, stream whole, double spread, stream_list *streams) {
    const keyspace_spec *space = whole.keys.keyspace;
    int hottest = (int)MIN(whole.keys.salt.hottest, space->keys);
    double share_per_weight = whole.share / zipf_sum(space->zipf, 0, space->keys);
    for (int rank = 1; rank <= hottest; rank++) {
        whole.share = share_per_weight * pow(rank, -space->zipf);
        add_salted(t, whole, g_strdup_printf("%s-%d#salt", space->name, rank), spread, streams);
    }
    whole.share = share_per_weight * zipf_sum(space->zipf, hottest, space->keys);
    whole.keys.after_rank = hottest;
    whole.fan_out = FAN_OUT_NONE;
    if (whole.share > 0) add_costs(whole, spread, streams);
}

void traffic_mix_streams(const traffic *t, const tenant_spec *tenant, const keys_spec *hot_key,
                         stream_list *streams) {
    for (size_t i = 0; i < tenant->mix.count; i++) {
        mix_spec part = ((const mix_spec *)tenant->mix.items)[i];
        if (hot_key) part.keys = *hot_key;
        stream whole = {.tenant = tenant->index,
                        .share = part.share,
                        .ru = isnan(part.ru) ? tenant->ru : part.ru,
                        .keys = part.keys,
                        .writes = charge_is_write(&part.charge),
                        .fan_out = mix_fan_out(&part),
                        .visit_ru = part.charge.visit_ru};
        if (whole.fan_out == FAN_OUT_ALL) whole.keys = (keys_spec){0};
        double spread = part.charge.ru_spread;
        if (!whole.keys.salt.on) {
            add_costs(whole, spread, streams);
        } else if (whole.keys.key) {
            add_salted(t, whole, g_strconcat(whole.keys.key, "#salt", NULL), spread, streams);
        } else {
            add_salted_ranks(t, whole, spread, streams);
        }
    }
}
