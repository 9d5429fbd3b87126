/* A tenant's feeds. Its rate, each launch, each hot key and its job have one in each region with
 * clients, and one more for the copies of their writes: the work grows with the regions and not
 * with their square. */
#include "traffic/traffic.h"

#include <math.h>

typedef struct {
    traffic *traffic;
    const tenant_spec *tenant;
    double *region_shares;
    stream_list mix;
    feed plain; /* what its feeds have in common */
} builder;

static ts_curve keep_curve(const builder *b, const ts_point *points, size_t count) {
    ts_point *kept = g_memdup2(points, count * sizeof *points);
    g_ptr_array_add(b->traffic->owned, kept);
    return (ts_curve){kept, count};
}

/* `until_s` is NAN for never. */
static ts_curve pulse(const builder *b, double from_s, double ramp_s, double until_s, double rate) {
    ts_point points[] = {{from_s, 0}, {from_s + ramp_s, rate}, {until_s, rate}, {until_s, 0}};
    return keep_curve(b, points, isnan(until_s) ? 2 : 4);
}

static void add_stream(traffic *t, feed *f, stream s, size_t region) {
    if (f->stream_count++ == 0) f->first_stream = t->streams.count;
    s.feed = t->feeds.count;
    s.region = region;
    s.to_writer |= s.writes && !t->scenario->multi_write;
    f->mean_ru += s.share * s.ru;
    *vector_push(t->streams) = s;
}

/* Sets the costs for sizing, with the writes' as those of every region if there are several. */
static void sum_costs(const builder *b, feed *f) {
    for (const stream *s = b->mix.at; s < b->mix.at + b->mix.count; s++) {
        double ru = s->ru;
        if (s->fan_out == FAN_OUT_SALTS) ru += s->visit_ru * (s->keys.keyspace->keys - 1);
        if (s->fan_out == FAN_OUT_ALL) {
            f->fan_out_ru += s->share * s->visit_ru;
            ru = fmax(0, ru - s->visit_ru);
        }
        bool everywhere = s->writes && b->traffic->region_count > 1;
        *(everywhere ? &f->everywhere_ru : &f->local_ru) += s->share * ru;
    }
}

static void add_copies(builder *b, feed copies) {
    traffic *t = b->traffic;
    for (size_t region = 0; t->region_count > 1 && region < t->region_count; region++) {
        for (const stream *s = b->mix.at; s < b->mix.at + b->mix.count; s++) {
            if (s->writes) add_stream(t, &copies, *s, region);
        }
    }
    copies.draws = random_named(copies.draws, "copies");
    if (copies.stream_count) *vector_push(t->feeds) = copies;
}

static void add_local(builder *b, feed f) {
    for (size_t i = 0; i < b->mix.count; i++) add_stream(b->traffic, &f, b->mix.at[i], f.region);
    *vector_push(b->traffic->feeds) = f;
}

/* Shares a feed out among the regions. Returns the most that it asks of one, growth aside. */
static double add_everywhere(builder *b, feed whole, daily_spec daily, bool foreseen) {
    const ts_list regions = b->traffic->scenario->regions;
    feed costs = {0}, copies = whole;
    sum_costs(b, &costs);
    double swing = daily.on ? daily.swing : 0, busiest = 0;
    for (size_t i = 0; i < b->traffic->region_count; i++) {
        double share = b->region_shares[i], peak_s = daily.on ? daily.peak_s : 0;
        if (share == 0) continue;
        if (regions.count) peak_s -= ((const region_spec *)regions.items)[i].utc_offset_h * HOUR_S;
        feed local = whole;
        local.region = i;
        local.scale *= share;
        if (i > 0) local.draws = random_numbered(random_named(whole.draws, "region"), i);
        local.local_ru = foreseen ? costs.local_ru : 0;
        local.fan_out_ru = foreseen ? costs.fan_out_ru : 0;
        feed_add_daily(&local, swing, peak_s);
        feed_add_daily(&copies, swing * share, peak_s);
        add_local(b, local);
        busiest = fmax(busiest, share * (1 + swing));
    }
    copies.kind = FEED_COPIES;
    copies.everywhere_ru = foreseen ? costs.everywhere_ru : 0;
    add_copies(b, copies);
    return busiest * (costs.local_ru + costs.fan_out_ru) +
           (1 + hypot(copies.swing_cos, copies.swing_sin)) * costs.everywhere_ru;
}

static void grow_from(const builder *b, feed *f, double from_s) {
    double duration_s = b->traffic->scenario->duration_s;
    f->growth_per_s = growth_per_s(&b->tenant->growth);
    f->scale *= exp(-f->growth_per_s * from_s);
    f->growth_max = exp(f->growth_per_s * (f->growth_per_s > 0 ? duration_s : from_s));
}

static void add_rate(builder *b) {
    feed f = b->plain;
    f.rate = b->tenant->rate;
    f.repeat_s = b->tenant->repeat_s;
    grow_from(b, &f, 0);
    add_everywhere(b, f, b->tenant->daily, true);
}

static void add_launch(builder *b, size_t number) {
    const launch_spec *spec = (const launch_spec *)b->tenant->launches.items + number;
    if (spec->at_s >= b->traffic->scenario->duration_s) return;
    feed f = b->plain;
    f.draws = random_numbered(random_named(f.draws, "launch"), number);
    f.rate = pulse(b, spec->at_s, spec->ramp_s, spec->until_s, spec->rate);
    grow_from(b, &f, spec->at_s);
    double ru_per_s = add_everywhere(b, f, b->tenant->daily, false) * spec->rate * b->tenant->scale;
    *vector_push(b->traffic->launches) =
        (launch){.tenant = b->tenant->name,
                 .at_s = spec->at_s,
                 .until_s = isnan(spec->until_s) ? INFINITY : spec->until_s,
                 .ru_per_s = ru_per_s,
                 .lead_s = spec->lead_s,
                 .forecast_error = spec->forecast_error,
                 .forget_chance = spec->forget,
                 .draws = random_named(f.draws, "people")};
}

static void keep_together(stream *streams, size_t count) {
    bool to_writer = false;
    for (size_t i = 0; i < count; i++) to_writer |= streams[i].to_writer;
    for (size_t i = 0; i < count; i++) streams[i].to_writer = to_writer;
}

/* A job runs in the first region of its tenant's, or where its writes must go. */
static void add_job(builder *b) {
    const job_spec *job = &b->tenant->job;
    double start_s = job_start_s(job, 0);
    feed f = {b->tenant->index, FEED_JOB,        .repeat_s = NAN,
              .scale = 1,       .growth_max = 1, .draws = random_named(b->plain.draws, "job")};
    while (b->region_shares[f.region] == 0) f.region++;
    feed planned = f;
    f.rate = pulse(b, start_s, 0, NAN, job->workers / job->latency_s);
    size_t first = b->traffic->streams.count;
    add_local(b, f);
    keep_together(b->traffic->streams.at + first, b->mix.count);
    f.kind = FEED_JOB_COPIES;
    add_copies(b, f);
    if (isnan(job->deadline_s)) return;
    planned.kind = FEED_JOB_PLANNED;
    planned.scale = b->tenant->scale;
    sum_costs(b, &planned);
    double allowed_s = fmin(job->deadline_s, job->every_s);
    VECTOR(ts_point) pace = {0};
    for (size_t run = 1; start_s < b->traffic->scenario->duration_s; run++) {
        double next_s = job_start_s(job, (double)run), end_s = fmin(start_s + allowed_s, next_s);
        double rate = job->requests / allowed_s;
        ts_point points[] = {{start_s, 0}, {start_s, rate}, {end_s, rate}, {end_s, 0}};
        for (size_t i = 0; i < G_N_ELEMENTS(points); i++) *vector_push(pace) = points[i];
        start_s = next_s;
    }
    planned.rate = keep_curve(b, pace.at, pace.count);
    vector_free(pace);
    *vector_push(b->traffic->feeds) = planned;
}

static keys_spec draw_hot_key(const builder *b, size_t number, rng *draws) {
    const keyspace_spec *space = b->tenant->keys.keyspace;
    double rank = space ? 1 + floor(random_uniform(draws) * space->keys) : (double)number;
    char *key = space ? g_strdup_printf("%s-%.0f", space->name, rank)
                      : g_strdup_printf("%s-hot-%.0f", b->tenant->name, rank);
    g_ptr_array_add(b->traffic->owned, key);
    return (keys_spec){.key = key, .subkeys = b->tenant->keys.subkeys};
}

static void add_hot_keys(builder *b) {
    const hot_keys_spec *spec = &b->tenant->hot_keys;
    rng draws = random_named(b->plain.draws, "hot keys");
    double time_s = 0;
    for (size_t number = 1;; number++) {
        time_s -= spec->every_s * log1p(-random_uniform(&draws));
        if (time_s >= b->traffic->scenario->duration_s) return;
        keys_spec key = draw_hot_key(b, number, &draws);
        b->mix.count = 0;
        traffic_mix_streams(b->traffic, b->tenant, &key, &b->mix);
        feed f = b->plain;
        f.draws = random_numbered(draws, number);
        f.rate = pulse(b, floor(time_s), 0, floor(time_s) + spec->lasts_s, spec->rate);
        add_everywhere(b, f, (daily_spec){0}, true);
    }
}

static double *region_shares(const traffic *t, const tenant_spec *tenant) {
    const ts_list regions = t->scenario->regions;
    double *shares = g_new0(double, t->region_count), sum = 0;
    shares[0] = 1;
    for (size_t i = 0; i < regions.count; i++) {
        sum += shares[i] =
            tenant_spec_region_weight(tenant, (const region_spec *)regions.items + i);
    }
    for (size_t i = 0; i < regions.count; i++) shares[i] /= sum;
    return shares;
}

void traffic_add_tenant(traffic *t, const tenant_spec *tenant) {
    rng draws = random_named((rng){(uint64_t)t->scenario->seed}, "arrivals");
    builder b = {t, tenant, region_shares(t, tenant),
                 .plain = {tenant->index, .repeat_s = NAN, .scale = tenant->scale,
                           .burstiness = tenant->burstiness, .growth_max = 1,
                           .draws = random_named(draws, tenant->name)}};
    traffic_mix_streams(t, tenant, NULL, &b.mix);
    for (size_t i = 0; i < b.mix.count; i++) *vector_push(t->mixes) = b.mix.at[i];
    if (tenant->rate.count) add_rate(&b);
    for (size_t i = 0; i < tenant->launches.count; i++) add_launch(&b, i);
    if (tenant->job.on) add_job(&b);
    if (tenant->hot_keys.on) add_hot_keys(&b);
    vector_free(b.mix);
    g_free(b.region_shares);
}
