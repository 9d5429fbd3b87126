/* The oracle's traffic, and what happens to each attempt. */
#include "oracle_world.h"

#include "base/key_hash.h"
#include <gsl/gsl_randist.h>
#include <math.h>

static const double NEARLY_ZERO_RU = 1e-6;

typedef struct {
    gsl_ran_discrete_t *ranks;
    uint64_t *positions[2]; /* by rank, as the client's key and the platform's; 0 until needed */
} tenant_keys;

struct oracle {
    const scenario *s;
    tenant_keys *keys;
};

typedef struct {
    oracle_tenant *tenant;
    oracle_partition *partition;
    uint64_t position;
    double first_s, due_s, retries;
    int priority;
    double excess_ru, arrival;
    bool served;
} attempt;

typedef VECTOR(attempt) attempt_list;

oracle *oracle_new(const scenario *s) {
    oracle *o = g_new(oracle, 1);
    *o = (oracle){s, g_new0(tenant_keys, s->tenant_count)};
    for (size_t i = 0; i < s->tenant_count; i++) {
        const keyspace_spec *keyspace = s->tenants[i]->keys.keyspace;
        size_t count = keyspace ? (size_t)keyspace->keys : 1;
        double *weights = g_new(double, count);
        for (size_t r = 0; r < count; r++) {
            weights[r] = keyspace ? pow((double)r + 1, -keyspace->zipf) : 1;
        }
        o->keys[i] = (tenant_keys){gsl_ran_discrete_preproc(count, weights),
                                   {g_new0(uint64_t, count), g_new0(uint64_t, count)}};
        g_free(weights);
    }
    return o;
}

void oracle_free(oracle *o) {
    for (size_t i = 0; i < o->s->tenant_count; i++) {
        gsl_ran_discrete_free(o->keys[i].ranks);
        g_free(o->keys[i].positions[0]);
        g_free(o->keys[i].positions[1]);
    }
    g_free(o->keys);
    g_free(o);
}

static uint64_t draw_position(oracle_world *w, const oracle_tenant *tenant, tenant_keys *keys) {
    const tenant_spec *spec = tenant->spec;
    if (!spec->keys.key && !spec->keys.keyspace) {
        return (uint64_t)gsl_rng_get(w->random) << 30 ^ gsl_rng_get(w->random);
    }
    bool platform = tenant->container->platform_keys && w->fault != ORACLE_IGNORES_PLATFORM_KEYS;
    size_t rank = gsl_ran_discrete(w->random, keys->ranks);
    uint64_t *position = &keys->positions[platform][rank];
    if (!*position) {
        char text[256];
        int length =
            g_snprintf(text, sizeof text, "%s%s%s", platform ? spec->name : "", platform ? "/" : "",
                       spec->keys.key ? spec->keys.key : spec->keys.keyspace->name);
        if (!spec->keys.key) length += g_snprintf(text + length, 24, "-%zu", rank + 1);
        *position = key_position(text, (size_t)length);
    }
    return *position;
}

static void add_requests(oracle_world *w, oracle_tenant *tenant, tenant_keys *keys, double now_s,
                         attempt_list *due) {
    double mean = oracle_mean_rate(tenant->spec, now_s);
    double variance = tenant->spec->burstiness * tenant->spec->burstiness;
    if (variance > 0 && w->fault != ORACLE_IGNORES_BURSTINESS) {
        mean *= gsl_ran_gamma(w->random, 1 / variance, variance);
    }
    for (unsigned left = gsl_ran_poisson(w->random, mean); left > 0; left--) {
        *vector_push(*due) = (attempt){tenant, .position = draw_position(w, tenant, keys),
                                       .first_s = now_s, .due_s = now_s};
    }
}

static oracle_minute *minute_of(const attempt *a) {
    return &a->tenant->minutes[(size_t)a->due_s / 60];
}

static void arrive(oracle_world *w, attempt *a) {
    oracle_container *c = a->tenant->container;
    a->partition = c->partitions.at;
    while (a->position >= a->partition->to) a->partition++;
    a->priority =
        c->qos && a->tenant->spec->tier == TS_OFFLINE && w->fault != ORACLE_IGNORES_PRIORITY;
    a->arrival = gsl_rng_uniform(w->random);
    if (w->fault == ORACLE_SERVES_RETRIES_FIRST) a->arrival -= a->retries;
    if (a->retries > 0) return;
    minute_of(a)->requests++;
    minute_of(a)->ru_offered += a->tenant->spec->ru;
    oracle_note_demand(c, a->partition, a->position, a->tenant->spec->ru);
}

static int by_key(const attempt *a, const attempt *b) {
    if (a->position != b->position) return COMPARE(a->position, b->position);
    if (a->priority != b->priority) return COMPARE(a->priority, b->priority);
    return COMPARE(a->tenant->container, b->tenant->container);
}

static int by_key_and_arrival(const void *left, const void *right) {
    const attempt *a = *(attempt *const *)left, *b = *(attempt *const *)right;
    int order = by_key(a, b);
    return order ? order : COMPARE(a->arrival, b->arrival);
}

static int by_turn(const void *left, const void *right) {
    const attempt *a = *(attempt *const *)left, *b = *(attempt *const *)right;
    if (a->priority != b->priority) return COMPARE(a->priority, b->priority);
    if (a->excess_ru != b->excess_ru) return COMPARE(a->excess_ru, b->excess_ru);
    return COMPARE(a->arrival, b->arrival);
}

static void mark_hot_keys(const oracle_world *w, attempt **queue, size_t count) {
    qsort(queue, count, sizeof *queue, by_key_and_arrival);
    double asked_ru = 0;
    for (size_t i = 0; i < count; i++) {
        const oracle_container *c = queue[i]->tenant->container;
        if (i > 0 && by_key(queue[i - 1], queue[i]) != 0) asked_ru = 0;
        double free_ru = c->hot_key_share * oracle_limit(c);
        if (w->fault == ORACLE_HAS_NO_FREE_SHARE) free_ru *= 0;
        queue[i]->excess_ru = asked_ru > free_ru ? asked_ru - free_ru : 0;
        asked_ru += queue[i]->tenant->spec->ru;
    }
}

static double container_rate(const oracle_container *c) {
    return c->budget_share * oracle_limit(c) * (double)c->partitions.count;
}

static bool has_container_budget(const oracle_tenant *tenant) {
    return !isnan(tenant->container->budget_share) &&
           !(tenant->container->budget_spares_critical && tenant->spec->tier == TS_CRITICAL);
}

/* Whether the attempt's budgets are above zero, given `seconds` of their rates. */
static bool has_budget(const attempt *a, double seconds) {
    const oracle_container *c = a->tenant->container;
    return seconds * oracle_limit(c) - a->partition->owed_ru > NEARLY_ZERO_RU &&
           (!has_container_budget(a->tenant) ||
            seconds * container_rate(c) - c->owed_ru > NEARLY_ZERO_RU);
}

static void serve(const oracle_world *w, attempt_list *due) {
    if (due->count == 0) return;
    g_autofree attempt **queue = g_new(attempt *, due->count);
    bool hot_keys = false;
    for (size_t i = 0; i < due->count; i++) {
        queue[i] = &due->at[i];
        hot_keys |= !isnan(queue[i]->tenant->container->hot_key_share);
    }
    if (hot_keys) mark_hot_keys(w, queue, due->count);
    qsort(queue, due->count, sizeof *queue, by_turn);
    for (size_t i = 0; i < due->count; i++) {
        attempt *a = queue[i];
        a->served = has_budget(a, 1);
        if (!a->served) continue;
        a->partition->owed_ru += a->tenant->spec->ru;
        if (has_container_budget(a->tenant)) a->tenant->container->owed_ru += a->tenant->spec->ru;
        a->tenant->wait_max_s = fmax(a->tenant->wait_max_s, a->due_s - a->first_s);
        minute_of(a)->served++;
    }
}

static void retry_or_fail(const oracle_world *w, attempt a, attempt_list *waiting) {
    const tenant_spec *spec = a.tenant->spec;
    a.tenant->throttled++;
    double wait_s = 1, patience_s = spec->timeout_s - (a.due_s - a.first_s);
    if (w->fault == ORACLE_TIMES_OUT_EARLY) patience_s--;
    while (wait_s <= patience_s && !has_budget(&a, wait_s + 1) &&
           w->fault != ORACLE_RETURNS_INTO_DEBT) {
        wait_s++;
    }
    if (wait_s > patience_s ||
        a.retries >= spec->retries + (w->fault == ORACLE_RETRIES_ONCE_MORE)) {
        minute_of(&a)->failed++;
        return;
    }
    a.retries++;
    a.due_s += wait_s;
    *vector_push(*waiting) = a;
}

static void repay(const oracle_world *w, oracle_container *c) {
    for (size_t i = 0; i < c->partitions.count; i++) {
        double *owed_ru = &c->partitions.at[i].owed_ru;
        *owed_ru = w->fault == ORACLE_FORGIVES_DEBT ? 0 : fmax(0, *owed_ru - oracle_limit(c));
    }
    if (isnan(c->budget_share)) return;
    bool forgives = w->fault == ORACLE_FORGIVES_CONTAINER_DEBT;
    c->owed_ru = forgives ? 0 : fmax(0, c->owed_ru - container_rate(c));
}

static void run_second(oracle *o, oracle_world *w, double now_s, attempt_list *due,
                       attempt_list *waiting) {
    for (size_t i = 0; i < w->container_count; i++) {
        oracle_start_second(w, &w->containers[i], now_s);
    }
    size_t kept = due->count = 0;
    for (size_t i = 0; i < waiting->count; i++) {
        attempt a = waiting->at[i];
        *(a.due_s == now_s ? vector_push(*due) : &waiting->at[kept++]) = a;
    }
    waiting->count = kept;
    for (size_t i = 0; i < w->s->tenant_count; i++) {
        add_requests(w, &w->tenants[i], &o->keys[i], now_s, due);
    }
    for (size_t i = 0; i < due->count; i++) arrive(w, &due->at[i]);
    serve(w, due);
    for (size_t i = 0; i < due->count; i++) {
        if (!due->at[i].served) retry_or_fail(w, due->at[i], waiting);
    }
    for (size_t i = 0; i < w->container_count; i++) {
        repay(w, &w->containers[i]);
        if (fmod(now_s + 1, 60) == 0 || now_s + 1 == w->s->duration_s) {
            oracle_end_minute(w, &w->containers[i], now_s + 1);
        }
    }
}

cJSON *oracle_run(oracle *o, unsigned long seed, oracle_fault fault) {
    const scenario *s = o->s;
    size_t minute_count = (size_t)ceil(s->duration_s / 60);
    g_autofree oracle_tenant *tenants = g_new0(oracle_tenant, s->tenant_count);
    g_autofree oracle_container *containers = g_new0(oracle_container, s->tenant_count);
    g_autofree oracle_minute *minutes = g_new0(oracle_minute, s->tenant_count * minute_count);
    oracle_world w = {s,       fault,     gsl_rng_alloc(gsl_rng_mt19937), minute_count, 0,
                      tenants, containers};
    gsl_rng_set(w.random, seed);
    for (size_t i = 0; i < s->tenant_count; i++) {
        tenants[i] = (oracle_tenant){s->tenants[i], .minutes = &minutes[i * minute_count]};
    }
    oracle_place_tenants(&w);
    attempt_list due = {0}, waiting = {0};
    for (long second = 0; second < (long)s->duration_s; second++) {
        run_second(o, &w, (double)second, &due, &waiting);
    }
    for (size_t i = 0; i < waiting.count; i++) waiting.at[i].tenant->pending++;
    cJSON *figures = oracle_figures(&w);
    for (size_t i = 0; i < w.container_count; i++) oracle_container_clear(&containers[i]);
    vector_free(due);
    vector_free(waiting);
    gsl_rng_free(w.random);
    return figures;
}
