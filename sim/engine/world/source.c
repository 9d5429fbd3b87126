#include "engine/world/source.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

enum { NAMED_KEYS_MAX = 1 << 17, PLACED_KEYS_MIN = 256 };

/* A key is named if a rule about keys would catch more than this share of its attempts. */
static const double CAUGHT_SHARE_MIN = 1e-3;

/* Spreading the tail evenly hides some unevenness between partitions. It may be this share of the
 * limit, times the root of their number since such errors average out, but never more than this
 * share of the noise of a second. */
static const double HIDDEN_SHARE_OF_LIMIT = 5e-4, HIDDEN_SHARE_OF_NOISE = 0.25;
static const double UNPLACED_KEY_SHARE_OF_LIMIT = 5e-3;

key_source source_new(keys_spec keys, char *text) {
    return (key_source){keys.keyspace, keys.key != NULL, .text = text};
}

void source_clear(key_source *s) {
    g_free(s->text);
    vector_free(s->named);
}

double rules_key_threshold_ru(const ts_class *rules, double limit_ru_per_s) {
    double least = INFINITY;
    if (rules->fairness.by == TS_GROUP_BY_KEY) least = rules->fairness.free_share * limit_ru_per_s;
    for (const ts_budget *b = rules->budgets; b < rules->budgets + rules->budget_count; b++) {
        if (b->scope == TS_PER_KEY) least = fmin(least, b->ru_per_s + b->share * limit_ru_per_s);
    }
    return least;
}

void source_use_add(source_use *use, const client *c, double rate, double burstiness, double ru) {
    use->ru_per_s += rate * ru;
    use->ru_squared_per_s += rate * ru * ru;
    use->attempts_per_s +=
        rate * (1 + 3 * burstiness) * (1 + (double)MIN(c->retries, c->timeout_s));
    use->dearest_ru = MAX(use->dearest_ru, ru);
    if (!use->rules || rules_key_threshold_ru(c->rules, TS_PARTITION_MAX_RU_PER_S) <
                           rules_key_threshold_ru(use->rules, TS_PARTITION_MAX_RU_PER_S)) {
        use->rules = c->rules;
    }
}

static double share_of(const key_source *s, double rank) {
    return pow(rank, -s->keyspace->zipf) * s->share_per_weight;
}

static bool needs_name(double share, const source_use *use, double limit_ru_per_s) {
    if (share * use->ru_per_s >= NOTABLE_SHARE_OF_LIMIT * limit_ru_per_s) return true;
    double free_attempts = rules_key_threshold_ru(use->rules, limit_ru_per_s) / use->dearest_ru;
    double attempts = share * use->attempts_per_s;
    if (!(free_attempts < 10 * attempts + 10) || attempts <= 0) return false;
    if (free_attempts > 1000) return free_attempts < attempts + 3.5 * sqrt(attempts);
    return attempts > free_attempts + 1 ||
           gsl_cdf_poisson_Q((unsigned)free_attempts, attempts) > CAUGHT_SHARE_MIN;
}

static double count_to_place(const key_source *s, const source_use *use,
                             const source_setting *around) {
    const keyspace_spec *space = s->keyspace;
    double limit = around->limit_ru_per_s, ru_per_weight = use->ru_per_s * s->share_per_weight;
    double noise_ru = sqrt(limit * use->ru_squared_per_s / use->ru_per_s);
    double allowed_ru = fmin(HIDDEN_SHARE_OF_LIMIT * limit * sqrt(around->partitions),
                             HIDDEN_SHARE_OF_NOISE * noise_ru);
    /* Counts are powers of four, so that containers and models can share the hashing. */
    double count = PLACED_KEYS_MIN;
    while (count < PLACED_KEYS_MAX && count < space->keys) {
        double spread = zipf_sum(2 * space->zipf, count, space->keys) / around->partitions;
        if (ru_per_weight * sqrt(spread) <= allowed_ru &&
            use->ru_per_s * share_of(s, count) <= UNPLACED_KEY_SHARE_OF_LIMIT * limit) {
            break;
        }
        count *= 4;
    }
    return MIN(count, space->keys);
}

static char *text_of(const key_source *s, double rank) {
    return s->one_key ? g_strdup(s->text) : g_strdup_printf("%s%.0f", s->text, rank);
}

static void name_key(key_source *s, double rank, double share) {
    g_autofree char *text = text_of(s, rank);
    *vector_push(s->named) = (named_key){key_position(text, strlen(text)), share, rank};
}

/* A tenant's one key may be a key of this keyspace, and must then be the same key in both. */
static void name_shared_keys(key_source *s, double named_ranks, const source_setting *around) {
    for (const key_source *o = around->sources; o < around->sources + around->source_count; o++) {
        if (!o->one_key || !g_str_has_prefix(o->text, s->text)) continue;
        const char *digits = o->text + strlen(s->text);
        guint64 rank;
        if (*digits != '0' &&
            g_ascii_string_to_unsigned(digits, 10, 1, (guint64)s->keyspace->keys, &rank, NULL) &&
            (double)rank > named_ranks) {
            name_key(s, (double)rank, share_of(s, (double)rank));
        }
    }
}

static int by_position(const void *a, const void *b) {
    return COMPARE(((const named_key *)a)->position, ((const named_key *)b)->position);
}

void source_place(key_source *s, const source_use *use, const source_setting *around) {
    if (s->one_key) name_key(s, 1, 1);
    if (!s->keyspace) {
        s->even_share = !s->one_key;
        return;
    }
    const keyspace_spec *space = s->keyspace;
    s->share_per_weight = 1 / zipf_sum(space->zipf, 0, space->keys);
    double ranks = 0;
    while (ranks < MIN(space->keys, NAMED_KEYS_MAX) &&
           needs_name(share_of(s, ranks + 1), use, around->limit_ru_per_s)) {
        ranks++;
        name_key(s, ranks, share_of(s, ranks));
    }
    name_shared_keys(s, ranks, around);
    vector_sort(s->named, by_position);
    s->placed_count = count_to_place(s, use, around);
    s->placed = key_cache_get(around->cache, s->text, space->zipf, (size_t)s->placed_count);
    s->even_share = zipf_sum(space->zipf, s->placed_count, space->keys) * s->share_per_weight;
    for (size_t i = 0; i < s->named.count; i++) {
        if (s->named.at[i].rank > s->placed_count) s->even_share -= s->named.at[i].share;
    }
}

static size_t named_below(const key_source *s, uint64_t position) {
    size_t low = 0, high = s->named.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (s->named.at[middle].position < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

source_part source_within(const key_source *s, uint64_t low, uint64_t high) {
    size_t first = named_below(s, low), end = first;
    double share = s->even_share * (double)(high - low) / (double)POSITION_END;
    if (s->placed) share += placed_weight(s->placed, low, high) * s->share_per_weight;
    for (; end < s->named.count && s->named.at[end].position < high; end++) {
        if (s->named.at[end].rank <= s->placed_count) share -= s->named.at[end].share;
    }
    /* What is left where every key is named is rounding error. */
    return (source_part){end > first ? &s->named.at[first] : NULL, end - first,
                         share > 1e-13 ? share : 0};
}

char *source_key_text(const key_source *s, uint64_t position) {
    source_part part = source_within(s, position, position + 1);
    return part.named_count ? text_of(s, part.named->rank) : NULL;
}
