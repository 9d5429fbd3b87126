/* The oracle's containers: their size at the start, and the splits and changes that follow. */
#include "oracle_world.h"

#include "base/key_hash.h"
#include <math.h>

/* Of points that share a time, the last counts. */
static double curve_at(ts_curve curve, double time_s) {
    size_t i = 0;
    while (i + 1 < curve.count && curve.points[i + 1].time_s <= time_s) i++;
    ts_point left = curve.points[i];
    if (i + 1 == curve.count || time_s <= left.time_s) return left.value;
    ts_point right = curve.points[i + 1];
    return left.value +
           (right.value - left.value) * (time_s - left.time_s) / (right.time_s - left.time_s);
}

/* The middle of a second gives its mean, as long as the curve's points lie on whole seconds. */
double oracle_mean_rate(const tenant_spec *tenant, double second) {
    double time_s = second + 0.5;
    double rate =
        curve_at(tenant->rate, isnan(tenant->repeat_s) ? time_s : fmod(time_s, tenant->repeat_s));
    if (tenant->daily.on) {
        rate *= 1 + tenant->daily.swing * cos(2 * M_PI * (time_s - tenant->daily.peak_s) / 86400);
    }
    return rate * tenant->scale;
}

static double stored_gb(const oracle_world *w, const oracle_container *c, double time_s) {
    double gb = 0;
    for (size_t i = 0; i < w->s->tenant_count; i++) {
        if (w->tenants[i].container == c) gb += curve_at(w->tenants[i].spec->storage, time_s);
    }
    return gb;
}

static double peak_demand(const oracle_world *w, const oracle_container *c) {
    double peak = 0, minute_ru = 0;
    for (long second = 0; second < (long)w->s->duration_s; second++) {
        if (second % 60 == 0) minute_ru = 0;
        for (size_t i = 0; i < w->s->tenant_count; i++) {
            const tenant_spec *spec = w->tenants[i].spec;
            if (w->tenants[i].container != c) continue;
            minute_ru += oracle_mean_rate(spec, (double)second) * spec->ru;
        }
        peak = fmax(peak, minute_ru / oracle_minute_s(w));
    }
    return peak;
}

static double whole_above(double value) {
    return ceil(value - 1e-9);
}

static const cJSON *model_json(const oracle_world *w) {
    return json_get(w->s->resolved, "models")->child;
}

static const cJSON *setting(const oracle_world *w, const char *container, const char *name) {
    const cJSON *own = json_get(json_get(json_get(model_json(w), "containers"), container), name);
    return own ? own : json_get(model_json(w), name);
}

static bool is_text(const cJSON *value, const char *text) {
    return g_strcmp0(cJSON_GetStringValue(value), text) == 0;
}

static void read_settings(const oracle_world *w, oracle_container *c) {
    const cJSON *load_split = is_text(setting(w, c->name, "capacity"), "serverless")
                                  ? setting(w, c->name, "load_split")
                                  : NULL;
    c->steps = setting(w, c->name, "throughput");
    c->qos = cJSON_IsTrue(setting(w, c->name, "qos"));
    c->platform_keys = is_text(setting(w, c->name, "partition_key"), "platform");
    c->hot_key_share = cJSON_IsTrue(setting(w, c->name, "hot_key"))
                           ? cJSON_GetNumberValue(setting(w, c->name, "hot_key_share"))
                           : NAN;
    c->split_time_s = ceil(cJSON_GetNumberValue(setting(w, c->name, "split_time")));
    c->imbalance = cJSON_GetNumberValue(setting(w, c->name, "storage_imbalance"));
    c->sync_every_s = json_number(setting(w, c->name, "sync"), "every");
    c->sync_limit = json_number(setting(w, c->name, "sync"), "partition_limit");
    c->load_above = json_number(load_split, "above");
    c->load_for_s = json_number(load_split, "for");
    c->budget_share = cJSON_GetNumberValue(setting(w, c->name, "container_budget"));
    c->budget_spares_critical = cJSON_IsTrue(setting(w, c->name, "container_budget_spares"));
}

static oracle_partition new_partition(oracle_world *w, const oracle_container *c, uint64_t from,
                                      uint64_t to, double owed_ru) {
    double draw = w->fault == ORACLE_IGNORES_IMBALANCE ? 0 : gsl_rng_uniform(w->random);
    return (oracle_partition){from, to, 1 + draw * c->imbalance, owed_ru, .split_s = INFINITY};
}

/* The throughput that the schedule sets in this second, or NAN. */
static double scheduled(const oracle_container *c, double now_s) {
    if (!cJSON_IsArray(c->steps)) return now_s == 0 ? cJSON_GetNumberValue(c->steps) : NAN;
    double throughput = NAN;
    for (const cJSON *step = c->steps->child; step; step = step->next) {
        double time_s = step == c->steps->child ? 0 : ceil(step->child->valuedouble);
        if (time_s == now_s) throughput = step->child->next->valuedouble;
    }
    return throughput;
}

static void provision(oracle_world *w, oracle_container *c) {
    const cJSON *mode = setting(w, c->name, "capacity");
    double count = cJSON_GetNumberValue(setting(w, c->name, "partitions"));
    c->serverless_limit = is_text(mode, "manual") ? NAN : is_text(mode, "serverless") ? 1e4 : 5e3;
    c->throughput = scheduled(c, 0);
    if (isnan(c->serverless_limit) && isnan(c->throughput)) {
        c->throughput = fmax(400, 100 * whole_above(peak_demand(w, c) / 70));
        c->throughput = fmin(c->throughput, count * 1e4);
    }
    if (isnan(count)) {
        count = isnan(c->throughput) ? peak_demand(w, c) / 0.7 / c->serverless_limit
                                     : c->throughput / 6000;
        count = fmax(1, whole_above(fmax(count, stored_gb(w, c, 0) / 40)));
    }
    uint64_t width = POSITION_END / (uint64_t)count;
    for (uint64_t i = 1; i <= (uint64_t)count; i++) {
        uint64_t to = i == (uint64_t)count ? POSITION_END : i * width;
        *vector_push(c->partitions) = new_partition(w, c, (i - 1) * width, to, 0);
    }
    if (isnan(c->sync_limit)) c->sync_limit = oracle_limit(c);
    c->scale_up_s = c->headroom_aggregate = c->headroom_partition = INFINITY;
}

static const char *container_name(const oracle_world *w, const char *tenant) {
    const cJSON *listed, *member;
    cJSON_ArrayForEach (listed, json_get(model_json(w), "containers")) {
        const cJSON *members = json_get(listed, "tenants");
        if (!members && g_str_equal(listed->string, tenant)) return listed->string;
        cJSON_ArrayForEach (member, members) {
            if (is_text(member, tenant)) return listed->string;
        }
    }
    return is_text(json_get(model_json(w), "placement"), "shared") ? "shared" : tenant;
}

void oracle_place_tenants(oracle_world *w) {
    for (size_t i = 0; i < w->s->tenant_count; i++) {
        const char *name = container_name(w, w->tenants[i].spec->name);
        size_t c = 0;
        while (c < w->container_count && !g_str_equal(w->containers[c].name, name)) c++;
        if (c == w->container_count) w->containers[w->container_count++].name = name;
        w->tenants[i].container = &w->containers[c];
    }
    for (size_t i = 0; i < w->container_count; i++) {
        read_settings(w, &w->containers[i]);
        provision(w, &w->containers[i]);
    }
}

double oracle_limit(const oracle_container *c) {
    return isnan(c->throughput) ? c->serverless_limit : c->throughput / (double)c->partitions.count;
}

static void split(oracle_world *w, oracle_container *c, size_t index) {
    g_clear_pointer(&c->partitions.at[index].minute_requests.at, g_free);
    oracle_partition parent = c->partitions.at[index];
    uint64_t middle = parent.from + (parent.to - parent.from) / 2;
    (void)vector_push(c->partitions);
    oracle_partition *at = c->partitions.at;
    for (size_t i = c->partitions.count - 1; i > index; i--) at[i] = at[i - 1];
    at[index] = new_partition(w, c, parent.from, middle, parent.owed_ru / 2);
    at[index + 1] = new_partition(w, c, middle, parent.to, parent.owed_ru / 2);
    c->minute_parent_ru = fmax(c->minute_parent_ru, parent.minute_ru);
    c->splits++;
}

static double share_of(const oracle_partition *p) {
    return (double)(p->to - p->from) / (double)POSITION_END;
}

static void finish_scale_up(oracle_world *w, oracle_container *c) {
    /* Widths are either alike, but for rounding, or at least twice apart. */
    double margin = w->fault == ORACLE_SCALES_HIGHEST_FIRST ? 0.9 : 1.1;
    while ((double)c->partitions.count * 1e4 < c->scale_up_throughput) {
        size_t widest = 0;
        for (size_t i = 1; i < c->partitions.count; i++) {
            const oracle_partition *at = c->partitions.at;
            if (share_of(&at[i]) > margin * share_of(&at[widest])) widest = i;
        }
        split(w, c, widest);
    }
    c->throughput = c->scale_up_throughput;
    c->scale_up_s = INFINITY;
}

static void set_throughput(oracle_container *c, double throughput, double now_s) {
    if (isfinite(c->scale_up_s)) return;
    if (throughput <= (double)c->partitions.count * 1e4) {
        c->throughput = throughput;
    } else {
        c->scale_up_s = now_s + c->split_time_s;
        c->scale_up_throughput = throughput;
    }
}

static void start_split(const oracle_container *c, oracle_partition *p, double now_s) {
    p->split_s = fmin(p->split_s, now_s + c->split_time_s);
}

static void run_splits(oracle_world *w, oracle_container *c, double now_s) {
    double gb = fmax(stored_gb(w, c, now_s), stored_gb(w, c, now_s + 1 - 1e-6));
    for (size_t i = 0; i < c->partitions.count;) {
        oracle_partition *p = &c->partitions.at[i];
        if (gb * share_of(p) * p->overfill >= 50 - 1e-9) start_split(c, p, now_s);
        if (p->split_s <= now_s) {
            split(w, c, i);
        } else {
            i++;
        }
    }
}

void oracle_start_second(oracle_world *w, oracle_container *c, double now_s) {
    run_splits(w, c, now_s);
    if (c->scale_up_s <= now_s) finish_scale_up(w, c);
    c->highest_throughput = fmax(c->highest_throughput, c->throughput);
    if (now_s > 0 && !isnan(scheduled(c, now_s))) {
        double least =
            fmax(400, whole_above(fmax(stored_gb(w, c, now_s), c->highest_throughput / 100)));
        set_throughput(c, fmax(scheduled(c, now_s), fmin(least, c->throughput)), now_s);
    }
    if (c->scale_up_s <= now_s) finish_scale_up(w, c);
    run_splits(w, c, now_s);
    bool hasty = w->fault == ORACLE_SYNCS_AT_ONCE && !isnan(c->sync_every_s);
    double wanted = whole_above((double)c->partitions.count * c->sync_limit);
    if (now_s > 0 && (fmod(now_s, c->sync_every_s) == 0 || hasty) && wanted > c->throughput) {
        set_throughput(c, wanted, now_s);
    }
    c->minute_limit += oracle_limit(c);
    c->minute_capacity += oracle_limit(c) * (double)c->partitions.count;
}

void oracle_note_demand(oracle_container *c, oracle_partition *p, uint64_t position, double ru) {
    c->minute_ru += ru;
    p->minute_ru += ru;
    if (!isnan(c->load_above)) *vector_push(p->minute_requests) = (oracle_request){position, ru};
}

static int by_position(const void *left, const void *right) {
    const oracle_request *a = left, *b = right;
    return COMPARE(a->position, b->position);
}

static double top_key_ru(oracle_partition *p) {
    vector_sort(p->minute_requests, by_position);
    const oracle_request *at = p->minute_requests.at;
    double top = 0, ru = 0;
    for (size_t i = 0; i < p->minute_requests.count; i++) {
        ru = at[i].ru + (i > 0 && at[i].position == at[i - 1].position ? ru : 0);
        top = fmax(top, ru);
    }
    return top;
}

void oracle_end_minute(oracle_world *w, oracle_container *c, double now_s) {
    double seconds = fmod(now_s - 1, 60) + 1, busiest_ru = c->minute_parent_ru;
    double limit = c->minute_limit / seconds, capacity = c->minute_capacity / seconds;
    for (size_t i = 0; i < c->partitions.count; i++) {
        oracle_partition *p = &c->partitions.at[i];
        busiest_ru = fmax(busiest_ru, p->minute_ru);
        p->busy_minutes =
            p->minute_ru / oracle_minute_s(w) > c->load_above * limit ? p->busy_minutes + 1 : 0;
        if (p->busy_minutes > 0 && p->busy_minutes * 60 >= c->load_for_s &&
            (top_key_ru(p) <= 0.9 * p->minute_ru || w->fault == ORACLE_SPLITS_FOR_ONE_KEY)) {
            start_split(c, p, now_s);
        }
        p->minute_ru = 0;
        p->minute_requests.count = 0;
    }
    if (now_s <= 60) c->first_spare = capacity - c->minute_ru / oracle_minute_s(w);
    c->headroom_aggregate =
        fmin(c->headroom_aggregate, 1 - c->minute_ru / oracle_minute_s(w) / capacity);
    c->headroom_partition =
        fmin(c->headroom_partition, 1 - busiest_ru / oracle_minute_s(w) / limit);
    c->minute_ru = c->minute_limit = c->minute_capacity = c->minute_parent_ru = 0;
}

void oracle_container_clear(oracle_container *c) {
    for (size_t i = 0; i < c->partitions.count; i++) {
        vector_free(c->partitions.at[i].minute_requests);
    }
    vector_free(c->partitions);
}
