/* Finds a steady state by running one station through it. */
#include "engine/flow/table.h"

#include <limits.h>

/* A thin lane would hardly be seen, so requests that cost nothing are added up to this rate. They
 * fare as its own do, and disturb no one. */
static const double PROBES_PER_S = 3;

/* Stands for a count of zero in a ratio. */
static const double NONE_SERVED = 0.01;

static const double WARM_UP_MAX_S = 1200;

/* One stream for each band of costs, with the mean and the variance of the band's RU. */
static void add_streams(table_entry *e, const situation *s, size_t lane_index, double scale) {
    double requests_per_s = 0;
    for (int band = 0, next; band != INT_MAX; band = next) {
        moments sum = {0};
        next = INT_MAX;
        for (const piece *p = s->pieces.at; p < s->pieces.at + s->pieces.count; p++) {
            if (p->lane != lane_index) continue;
            if (p->cost_band == band) moments_add(&sum, &p->offered, 1);
            if (p->cost_band > band) next = MIN(next, p->cost_band);
        }
        if (sum.ru_squared <= 0) continue;
        double ru = sum.ru_squared / sum.ru;
        *vector_push(e->streams) = (sampled_stream){scale * sum.ru / ru, ru};
        requests_per_s += scale * sum.ru / ru;
    }
    if (requests_per_s < PROBES_PER_S) {
        *vector_push(e->streams) = (sampled_stream){PROBES_PER_S - requests_per_s, 0};
    }
}

/* Over full load a backlog grows by the excess; under it, it wanders. */
static double warm_up_s(const table_entry *e, const situation *s) {
    double longest_wait_s = 0, dearest_ru = 0, delay_s = 0;
    for (const lane *l = s->lanes.at; l < s->lanes.at + s->lanes.count; l++) {
        delay_s = MAX(delay_s, l->client->rules->fairness.delay_s);
        if (l->client->retries > 0)
            longest_wait_s = MAX(longest_wait_s, (double)l->client->timeout_s);
    }
    for (size_t i = 0; i < e->streams.count; i++) dearest_ru = MAX(dearest_ru, e->streams.at[i].ru);
    double gap = fmax(fabs(e->pressure - 1), 1e-9), settling_s = 0;
    if (longest_wait_s > 0) {
        settling_s = fmin(2 / gap, 3 * e->noise * e->noise / (gap * gap) + (e->pressure > 1) / gap);
    }
    return ceil(
        fmin(delay_s, HOUR_S) +
        fmin(WARM_UP_MAX_S, 2 + longest_wait_s + settling_s + 3 * dearest_ru / e->limit_ru_per_s));
}

table_entry *entry_new(const situation *s, double scale, double pressure, uint64_t seed) {
    table_entry *e = g_new(table_entry, 1);
    *e = (table_entry){s->limit_ru_per_s,
                       s->alone,
                       .pressure = pressure,
                       .lane_count = s->lanes.count,
                       .lanes = g_new0(sampled_lane, s->lanes.count),
                       .draws = {seed}};
    double variance = 0, of_bursts = 0;
    for (size_t i = 0; i < s->lanes.count; i++) {
        const lane *l = &s->lanes.at[i];
        const moments *m = &l->offered;
        add_streams(e, s, i, scale);
        e->lanes[i] = (sampled_lane){l->client, l->key, l->key_count,
                                     m->ru > 0 ? sqrt(m->burst_variance) / m->ru : 0,
                                     .end_stream = e->streams.count};
        size_t *first = &e->lanes[i].bursts_with;
        while (*first < i && !(l->own_bursts && s->lanes.at[*first].kind_id == l->kind_id))
            ++*first;
        variance += scale * (m->ru_squared + scale * m->burst_variance);
        of_bursts += scale * scale * m->burst_variance;
    }
    e->burst_share = of_bursts > 0 ? of_bursts / variance : 0;
    e->noise = sqrt(variance) / (s->limit_ru_per_s * MAX(1, pressure));
    e->warm_up_s = warm_up_s(e, s);
    return e;
}

static void offer(table_entry *e, station *s, const client *from, double ru, double count,
                  int64_t now_s) {
    const sampled_lane *l = &e->lanes[from->id];
    bool one_by_one = count < (double)l->key_count;
    for (uint64_t left = l->key_count; count > 0; left--) {
        uint64_t nth = one_by_one ? random_bits(&e->draws) % l->key_count : left - 1;
        double own = one_by_one ? 1 : random_binomial(&e->draws, count, 1 / (double)left);
        if (own > 0) station_offer(s, station_cell(s, from, l->key + nth), ru, own, now_s);
        count -= own;
    }
}

/* Moves a second's counts to the lanes. */
static void take_counts(table_entry *e, station *s, int64_t now_s) {
    enum { CELLS_KEPT_MAX = 200 };
    int64_t counted_s = now_s + 1 - (int64_t)e->warm_up_s;
    for (size_t i = 0; i < s->cells.count; i++) {
        cell *c = &s->cells.at[i];
        if (counted_s > 0) {
            sampled_lane *l = &e->lanes[c->client->id];
            tally_add(&l->counts, &c->counts, 1);
            l->second_ru += c->counts.ru_served;
            l->clumps[FAILURE_CLUMPS].in_stretch += c->counts.failed;
            l->clumps[REFUSAL_CLUMPS].in_stretch += c->counts.throttled;
        }
        c->counts = (tally){0};
    }
    for (sampled_lane *l = e->lanes; l < e->lanes + e->lane_count; l++) {
        l->served_ru_squared += l->second_ru * l->second_ru;
        l->second_ru = 0;
    }
    for (clump_kind of = 0; of < CLUMP_KINDS && counted_s > 0; of++) {
        if (counted_s % clump_stretch_s(of)) continue;
        for (size_t i = 0; i < e->lane_count; i++)
            clump_sample_end_stretch(&e->lanes[i].clumps[of]);
    }
    if (s->cells.count > CELLS_KEPT_MAX + s->batches.count) station_restart_counts(s, now_s + 1);
}

static void run_seconds(table_entry *e, admission *a, station *s, const client *clients,
                        int64_t from_s, int64_t to_s) {
    for (int64_t now_s = from_s; now_s < to_s; now_s++) {
        for (size_t i = 0, next = 0; i < e->lane_count; i++) {
            sampled_lane *l = &e->lanes[i];
            l->burst = l->bursts_with < i ? e->lanes[l->bursts_with].burst
                                          : random_gamma_of_mean_1(&e->draws, l->burstiness);
            for (; next < l->end_stream; next++) {
                const sampled_stream *from = &e->streams.at[next];
                double count = random_poisson(&e->draws, from->requests_per_s * l->burst);
                offer(e, s, &clients[i], from->ru, count, now_s);
            }
        }
        stations_serve(a, &s, 1, now_s);
        take_counts(e, s, now_s);
    }
}

static void conclude(sampled_lane *l, const wait_histogram *waits, double seconds) {
    double concluded = l->counts.served + l->counts.failed, mean_ru = l->counts.ru_served / seconds;
    if (l->burstiness > 0 && mean_ru > 0) {
        double poisson = mean_ru * l->counts.ru_served / l->counts.served;
        double bursts = l->served_ru_squared / seconds - mean_ru * mean_ru - poisson;
        l->bursts_served = fmin(1, sqrt(fmax(0, bursts)) / mean_ru / l->burstiness);
    }
    for (clump_kind of = 0; of < CLUMP_KINDS; of++) {
        l->clumps[of].in_stretch = 0;
        l->spreads[of] = clump_sample_spread(&l->clumps[of]);
    }
    if (concluded <= 0) return;
    double odds = l->counts.failed / fmax(l->counts.served, NONE_SERVED);
    double retries = (l->counts.throttled - l->counts.failed) / concluded;
    l->failure_odds = (struct sampled_value){odds, log(odds)};
    l->retries = (struct sampled_value){retries, log(retries)};
    if (retries <= 0) return;
    if (!l->waits) l->waits = g_new0(wait_histogram, 1);
    wait_add(l->waits, waits, 1);
}

void entry_sample(table_entry *e, admission *a, double seconds) {
    client *clients = g_new(client, e->lane_count);
    wait_histogram *waits = g_new0(wait_histogram, e->lane_count);
    for (size_t i = 0; i < e->lane_count; i++) {
        clients[i] = *e->lanes[i].client;
        clients[i].id = i;
        clients[i].waits = NULL;
    }
    /* A bank is full in the long run under the limit, and empty over it. */
    station *s =
        station_new(0, e->limit_ru_per_s, e->pressure < 1 ? -(int64_t)TS_DURATION_MAX_S : 0, NULL);
    if (e->alone) s->container = &s->own;
    a->draws = random_numbered(e->draws, (uint64_t)e->sampled_s);
    int64_t start_s = (int64_t)e->warm_up_s;
    run_seconds(e, a, s, clients, 0, start_s);
    for (size_t i = 0; i < e->lane_count; i++) clients[i].waits = &waits[i];
    run_seconds(e, a, s, clients, start_s, start_s + (int64_t)seconds);
    e->sampled_s += floor(seconds);
    for (size_t i = 0; i < e->lane_count; i++) conclude(&e->lanes[i], &waits[i], e->sampled_s);
    station_free(s);
    g_free(waits);
    g_free(clients);
}

void entry_free(table_entry *e) {
    for (size_t i = 0; i < e->lane_count; i++) g_free(e->lanes[i].waits);
    vector_free(e->streams);
    g_free(e->lanes);
    g_free(e);
}
