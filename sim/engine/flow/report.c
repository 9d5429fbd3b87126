/* Hands a container's minute to the metrics and to the policies' watch. */
#include "engine/flow/flow.h"

#include "metrics/peak.h"

/* In steady minutes evidence is dear, so it is given ever more rarely while throttling lasts. */
static const double EVIDENCE_GAP_SHARE = 0.4, EVIDENCE_GAP_MAX_MINUTES = 120;

/* Within a step, the heat map is drawn anew when another partition becomes the worst, or when the
 * worst one or the whole container passes its highest load by this much. */
static const double HEAT_GAIN = 1.03;

/* This far from the threshold of a watch, chance is taken to make no difference. */
static const double SURE_DEVIATIONS = 2.5;

/* A peak is estimated anew when its mean has moved by this share. */
static const double PEAK_DRIFT = 0.02;

static second_moments moments_of(const second_load *load) {
    return (second_moments){load->mean_ru, load->variance, 3 * load->variance * load->tail_ru};
}

static double top_key_ru_per_s(const flow_container *x, const group *g) {
    double top = 0;
    for (const group_atom *a = g->atoms.at; a < g->atoms.at + g->atoms.count; a++) {
        double own = a->share * x->bundles.sources[a->source].offered.ru;
        /* Only the largest part of a key needs to look for the others. */
        if (a->key == NO_KEY || own * (double)g->parts.count <= top) continue;
        double ru = 0;
        for (const group_atom *b = g->atoms.at; b < g->atoms.at + g->atoms.count; b++) {
            if (b->key == a->key) ru += b->share * x->bundles.sources[b->source].offered.ru;
        }
        top = MAX(top, ru);
    }
    return top;
}

/* Near the threshold chance decides which partitions are busy in a minute, as it does in exact. */
static void note_busy(flow *f, const flow_container *x, const group *g, double above_ru_per_s) {
    world *w = f->world;
    container *c = x->container;
    double minute_s = metrics_minute_s(w->metrics), mean_ru = g->load.mean_ru;
    if (isinf(above_ru_per_s)) return;
    double deviation_ru = sqrt(g->load.variance / minute_s);
    if (mean_ru + SURE_DEVIATIONS * deviation_ru <= above_ru_per_s) return;
    if (mean_ru - SURE_DEVIATIONS * deviation_ru > above_ru_per_s) deviation_ru = 0;
    double top_key_share = top_key_ru_per_s(x, g) / mean_ru;
    for (size_t i = 0; i < g->members.count; i++) {
        /* A partition made in this minute has had only part of its demand. */
        int64_t born_s = c->store.partitions.at[g->members.at[i]].born_s;
        double part = (double)(w->minute_end_s - MAX(born_s, w->minute_start_s)) / minute_s;
        double demand =
            part * (mean_ru + (deviation_ru ? deviation_ru * random_normal(&f->luck) : 0));
        if (demand <= above_ru_per_s) continue;
        world_note_busy(w, c, g->members.at[i], demand, demand * top_key_share);
    }
}

static void report_heat(const flow *f, flow_container *x, const group *worst,
                        container_minute *minute, double scale) {
    size_t step = steps_at(f->world->metrics->heat_steps, (double)f->world->minute_start_s);
    heat_mark now = {step, worst->members.at[0], minute->worst_load,
                     minute->busiest_second_ru / minute->capacity_ru_per_s};
    heat_mark *drawn = &x->heat;
    bool same_worst = step == drawn->step && now.worst_partition == drawn->worst_partition;
    if (same_worst && now.worst_load <= drawn->worst_load * HEAT_GAIN &&
        now.load <= drawn->load * HEAT_GAIN)
        return;
    if (same_worst) now.worst_load = MAX(now.worst_load, drawn->worst_load);
    if (same_worst) now.load = MAX(now.load, drawn->load);
    *drawn = now;
    flow_weigh_all(x);
    minute->has_heat = true;
    memset(minute->heat, 0, sizeof minute->heat);
    for (size_t i = 0; i < x->groups.live.count; i++) {
        const group *g = x->groups.live.at[i];
        float load = (float)(scale * g->load.mean_ru / g->limit_ru_per_s);
        for (size_t band = 0; band < HEAT_BANDS; band++) {
            if (g->in_band[band] && load > minute->heat[band]) minute->heat[band] = load;
        }
    }
}

static double highest_second_ru(peak_memo *memo, const second_load *load, double span_s) {
    if (load->mean_ru <= 0) return 0;
    if (span_s != memo->span_s ||
        fabs(load->mean_ru - memo->mean_ru) > PEAK_DRIFT * memo->mean_ru) {
        *memo = (peak_memo){load->mean_ru, span_s,
                            peak_expected(moments_of(load), 1, span_s) / load->mean_ru};
    }
    return memo->ratio * load->mean_ru;
}

static void report_peaks(const flow *f, flow_container *x, const group *worst,
                         container_minute *minute) {
    const world *w = f->world;
    double minute_s = (double)(w->minute_end_s - w->minute_start_s);
    second_load whole = {0};
    for (size_t i = 0; i < x->bundles.offered_sources.count; i++) {
        bundling_add_load(&x->bundles, x->bundles.offered_sources.at[i], 1, &whole);
    }
    minute->busiest_second_ru =
        fmax(x->busiest_second_ru, highest_second_ru(&x->whole_peak, &whole, minute_s));
    double seconds = minute_s * (double)worst->members.count;
    second_load usable = flow_usable_load(x, worst);
    minute->used_share =
        highest_second_ru(&x->worst_peak, &usable, seconds) / worst->limit_ru_per_s;
    for (size_t i = 0; x->stepping && i < x->groups.live.count; i++) {
        const group *g = x->groups.live.at[i];
        minute->used_share = MAX(minute->used_share, g->spike_ru / g->limit_ru_per_s);
    }
    if (!bills_by_use(w->metrics->containers[x->container->index].size.billing)) return;
    flow_weigh_all(x);
    double hour_s = fmin(HOUR_S, w->scenario->duration_s);
    for (size_t i = 0; i < x->groups.live.count; i++) {
        const group *g = x->groups.live.at[i];
        usable = flow_usable_load(x, g);
        second_moments second = moments_of(&usable);
        double count = (double)g->members.count, least_ru = x->stepping ? g->scaled_ru_per_s : 0;
        double own_ru = fmax(least_ru, peak_expected(second, SCALE_INTERVAL_S, hour_s));
        double any_ru = fmax(least_ru, peak_expected(second, SCALE_INTERVAL_S, hour_s * count));
        minute->scaled_share = fmax(minute->scaled_share, any_ru / g->limit_ru_per_s);
        minute->above_floor_ru_per_s +=
            count * scale_above_floor_ru_per_s(own_ru / g->limit_ru_per_s, g->limit_ru_per_s);
    }
}

static void report_demand(flow *f, flow_container *x) {
    world *w = f->world;
    container *c = x->container;
    container_minute *minute = metrics_container(w->metrics, c->index);
    minute->capacity_ru_per_s = level_mean(&c->capacity, w);
    double whole = (double)(w->minute_end_s - w->minute_start_s) / metrics_minute_s(w->metrics);
    double scale = whole * c->limit.value / level_mean(&c->limit, w);
    double watched = c->watch_share * whole / scale;
    const group *worst = x->hot.at[0];
    for (size_t i = 0; i < x->hot.count; i++) {
        const group *g = x->hot.at[i];
        if (g->load.mean_ru * worst->limit_ru_per_s > worst->load.mean_ru * g->limit_ru_per_s)
            worst = g;
        note_busy(f, x, g, watched * g->limit_ru_per_s);
    }
    minute->worst_load = scale * worst->load.mean_ru / worst->limit_ru_per_s;
    report_peaks(f, x, worst, minute);
    report_heat(f, x, worst, minute, scale);
}

/* A container-wide budget refuses alike on every partition and key, so it shows as a mean one. */
static void spread_rows(flow *f, partition_minute *evidence, const store *s) {
    evidence->partitions = (double)s->live_count;
    evidence->low = 0;
    evidence->high = POSITION_END / s->live_count;
    evidence->limit_ru_per_s /= evidence->partitions;
    for (partition_row *row = f->rows.at; row < f->rows.at + f->rows.count; row++) {
        tally whole = row->counts;
        row->key = NO_KEY;
        row->counts = (tally){0};
        tally_add(&row->counts, &whole, 1 / evidence->partitions);
    }
}

static void give_evidence(flow *f, const flow_container *x, const group *g, double partitions,
                          double minutes) {
    const store *s = &x->container->store;
    bool gate = g == &x->gate;
    uint32_t id = gate ? x->groups.live.at[0]->members.at[0] : g->members.at[0];
    partition_minute evidence = {.container = x->container->index,
                                 .id = id,
                                 .low = s->partitions.at[id].low,
                                 .high = s->partitions.at[id].high,
                                 .limit_ru_per_s = g->limit_ru_per_s,
                                 .partitions = partitions,
                                 .minutes = minutes,
                                 .rows = f->rows.at,
                                 .row_count = f->rows.count};
    if (gate && f->rows.count) spread_rows(f, &evidence, s);
    metrics_partition(f->world->metrics, &evidence);
}

/* The rows of a stepped minute also tell each tenant's worst partition. */
static void report_stepped(flow *f, flow_container *x, const group *g) {
    if (!g->replicas || g->replicas->rows.count == 0) return;
    stepping_list_rows(f, x, g);
    give_evidence(f, x, g, g->stands_for, 1);
}

static void report_steady(flow *f, flow_container *x) {
    x->throttled_minutes++;
    x->unshown_minutes++;
    double gap = fmin(EVIDENCE_GAP_SHARE * x->throttled_minutes, EVIDENCE_GAP_MAX_MINUTES);
    if (x->unshown_minutes < gap &&
        !metrics_needs_evidence(f->world->metrics, x->container->index)) {
        return;
    }
    for (size_t i = 0; i <= x->groups.live.count; i++) {
        bool gate = i == x->groups.live.count;
        const group *g = gate ? &x->gate : x->groups.live.at[i];
        if (!g->contested || (gate && !flow_has_gate(x))) continue;
        steady_list_rows(f, x, g, gate ? GATE_STAGE : PARTITION_STAGE, x->unshown_minutes);
        give_evidence(f, x, g, (double)MAX(g->members.count, 1), x->unshown_minutes);
    }
    x->unshown_minutes = 0;
}

void flow_report(flow *f, flow_container *x) {
    report_demand(f, x);
    if (x->throttled && !x->stepping) {
        report_steady(f, x);
        return;
    }
    x->throttled_minutes = x->unshown_minutes = 0;
    for (size_t i = 0; x->throttled && i < x->groups.live.count; i++) {
        report_stepped(f, x, x->groups.live.at[i]);
    }
    report_stepped(f, x, &x->gate);
}
