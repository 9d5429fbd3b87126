/* Data that lies on keys as their requests do: when it fills a partition, and where a split cuts.
 */
#include "engine/world/world.h"

#include "traffic/curve.h"

/* The service refuses to store more under one key. */
static const double KEY_MAX_GB = 20;

/* A share of a tenant's data on one set of keys. */
typedef struct {
    const stay *stay;
    double share;
    size_t source; /* SIZE_MAX for data that is spread evenly */
} holding;

struct skewed_data {
    const container *container;
    double duration_s;
    VECTOR(holding) holdings;
    VECTOR(key_source) sources;
};

/* Just before a step if `before`. */
typedef struct {
    double time_s;
    bool before;
} moment;

static double held_gb(const holding *h, moment when) {
    const stay *s = h->stay;
    double time_s = when.before ? nextafter(when.time_s, -INFINITY) : when.time_s;
    if (time_s < s->from_s || time_s >= s->to_s) return 0;
    return h->share * curve_at(s->tenant->storage, time_s);
}

static double source_gb(const struct skewed_data *d, size_t source, moment when) {
    double gb = 0;
    for (size_t i = 0; i < d->holdings.count; i++) {
        if (d->holdings.at[i].source == source) gb += held_gb(&d->holdings.at[i], when);
    }
    return gb;
}

static double range_gb(const struct skewed_data *d, uint64_t low, uint64_t high, moment when) {
    double gb = source_gb(d, SIZE_MAX, when) * (double)(high - low) / (double)POSITION_END;
    for (size_t i = 0; i < d->sources.count; i++) {
        source_part part = source_within(&d->sources.at[i], low, high);
        if (part.unnamed_share == 0 && part.named_count == 0) continue;
        double whole_gb = source_gb(d, i, when);
        gb += part.unnamed_share * whole_gb;
        for (size_t k = 0; k < part.named_count; k++) {
            gb += fmin(KEY_MAX_GB, part.named[k].share * whole_gb);
        }
    }
    return gb;
}

/* The container's data has a point wherever any tenant's has, so between two a range's is smooth.
 */
static double reaches_s(const void *context, uint64_t low, uint64_t high, double gb,
                        double from_s) {
    const struct skewed_data *d = context;
    ts_curve all = d->container->store.data_gb;
    gb *= 1 - 1e-12;
    /* Nothing narrower than a key can be divided, and no range holds more than its container. */
    from_s = high - low < 2 ? INFINITY : curve_reaches(all, from_s, gb);
    for (size_t next = curve_points_until(all, from_s); from_s < d->duration_s; next++) {
        if (range_gb(d, low, high, (moment){from_s, false}) >= gb) return from_s;
        if (next >= all.count) break;
        double to_s = all.points[next].time_s;
        if (to_s > from_s && range_gb(d, low, high, (moment){to_s, true}) >= gb) {
            while (to_s - from_s > 1e-4) {
                double middle_s = (from_s + to_s) / 2;
                *(range_gb(d, low, high, (moment){middle_s, false}) >= gb ? &to_s : &from_s) =
                    middle_s;
            }
            return to_s;
        }
        from_s = to_s;
    }
    return INFINITY;
}

/* Halving the hash range would never divide a prefix, so a partition whose data is mostly under one
 * is cut at the median of its data. */
static uint64_t cut(const void *context, uint64_t low, uint64_t high, double now_s) {
    const struct skewed_data *d = context;
    moment now = {now_s, false};
    double half_gb = range_gb(d, low, high, now) / 2;
    uint64_t below = low, above = high, middle = low + (high - low) / 2;
    bool has_prefixes = false;
    for (size_t i = 0; i < d->sources.count; i++)
        has_prefixes |= d->sources.at[i].prefixes.count > 0;
    if (!has_prefixes || half_gb == 0) return middle;
    while (above - below > 1) {
        uint64_t probe = below + (above - below) / 2;
        *(range_gb(d, low, probe, now) >= half_gb ? &above : &below) = probe;
    }
    uint64_t width = key_prefix_width(1), prefix = below - below % width;
    if (range_gb(d, MAX(low, prefix), MIN(high, prefix + width), now) <= half_gb) return middle;
    bool one_key = range_gb(d, below, above, now) > half_gb;
    return one_key ? middle : MIN(above, high - 1);
}

static const struct store_skew SKEW = {reaches_s, cut};

static size_t source_for(struct skewed_data *d, const stay *s, keys_spec keys) {
    if (!keys.key && !keys.keyspace) return SIZE_MAX;
    key_source made = source_new(keys, s->rules[0].tenant_keys ? s->tenant->name : NULL);
    for (size_t i = 0; i < d->sources.count; i++) {
        if (!g_str_equal(d->sources.at[i].identity, made.identity)) continue;
        source_clear(&made);
        return i;
    }
    *vector_push(d->sources) = made;
    return d->sources.count - 1;
}

/* Data follows the writes, or all the requests of a tenant that has none. */
static void add_holdings(const traffic *t, struct skewed_data *d, const stay *s) {
    const tenant_spec *tenant = s->tenant;
    *vector_push(d->holdings) = (holding){s, 1 - tenant->storage_skew, SIZE_MAX};
    if (tenant->storage_skew == 0) return;
    const stream *first = t->mixes.at + t->starts[tenant->index].mix;
    const stream *end = t->mixes.at + t->starts[tenant->index + 1].mix;
    double written = 0;
    for (const stream *part = first; part < end; part++) written += part->writes ? part->share : 0;
    for (const stream *part = first; part < end; part++) {
        if (written > 0 && !part->writes) continue;
        double share = tenant->storage_skew * part->share / (written > 0 ? written : 1);
        holding made = {s, share, source_for(d, s, part->keys)};
        *vector_push(d->holdings) = made;
    }
}

static void note_full_keys(world *w, const struct skewed_data *d, size_t source, double most_gb) {
    const key_source *keys = &d->sources.at[source];
    const named_key *largest = NULL;
    size_t full = 0;
    for (const named_key *k = keys->named.at; k && k < keys->named.at + keys->named.count; k++) {
        full += k->share * most_gb > KEY_MAX_GB;
        if (!largest || k->share > largest->share) largest = k;
    }
    if (full == 0) return;
    double time_s = reaches_s(d, largest->position - 1, largest->position + 1, KEY_MAX_GB, 0);
    g_autofree char *text = source_key_text(keys, largest->position);
    g_autofree char *others =
        full > 1 ? g_strdup_printf(" (and %zu more after it)", full - 1) : NULL;
    g_ptr_array_add(
        w->metrics->findings,
        g_strdup_printf("container %s: key %s%s passes the 20 GB that one key can hold at "
                        "%s, on its way to %s GB; the service would refuse its further "
                        "writes, so salt it or give it `subkeys`",
                        d->container->name, text, others ? others : "",
                        units_time(floor(time_s + 1e-3)).text,
                        units_count(largest->share * most_gb).text));
}

static double source_most_gb(const struct skewed_data *d, size_t source) {
    ts_curve all = d->container->store.data_gb;
    double most_gb = source_gb(d, source, (moment){d->duration_s, true});
    for (size_t i = 0; i < all.count && all.points[i].time_s < d->duration_s; i++) {
        double time_s = all.points[i].time_s;
        most_gb = fmax(most_gb, fmax(source_gb(d, source, (moment){time_s, true}),
                                     source_gb(d, source, (moment){time_s, false})));
    }
    return most_gb;
}

void world_skew_data(world *w, container *c) {
    bool skewed = false;
    for (size_t i = 0; i < c->stays.count; i++) skewed |= c->stays.at[i]->tenant->storage_skew > 0;
    if (!skewed || curve_max(c->store.data_gb) == 0) return;
    struct skewed_data *d = c->skewed = world_allocate(w, 1, sizeof *d);
    *d = (struct skewed_data){.container = c, .duration_s = w->scenario->duration_s};
    for (size_t i = 0; i < c->stays.count; i++) add_holdings(w->traffic, d, c->stays.at[i]);
    double *most_gb = g_new(double, d->sources.count);
    for (size_t i = 0; i < d->sources.count; i++) {
        most_gb[i] = source_most_gb(d, i);
        source_place_data(&d->sources.at[i], KEY_MAX_GB / most_gb[i], w->traffic->placed_keys);
    }
    for (size_t i = 0; i < d->sources.count; i++) note_full_keys(w, d, i, most_gb[i]);
    g_free(most_gb);
    c->store.skew = &SKEW;
    c->store.skew_context = d;
}

void world_free_skew(container *c) {
    struct skewed_data *d = c->skewed;
    if (!d) return;
    for (size_t i = 0; i < d->sources.count; i++) source_clear(&d->sources.at[i]);
    vector_free(d->sources);
    vector_free(d->holdings);
}
