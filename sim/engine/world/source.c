#include "engine/world/source.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>

enum { NAMED_KEYS_MAX = 1 << 17, PLACED_KEYS_MIN = 256, PLACED_DATA_KEYS_MAX = 1 << 20 };

/* A key is named if a rule about keys would catch more than this share of its attempts. */
static const double CAUGHT_SHARE_MIN = 1e-3;

/* Spreading the tail evenly hides some unevenness between partitions. It may be this share of the
 * limit, times the root of their number since such errors average out, but never more than this
 * share of the noise of a second. */
static const double HIDDEN_SHARE_OF_LIMIT = 5e-4, HIDDEN_SHARE_OF_NOISE = 0.25;
static const double UNPLACED_KEY_SHARE_OF_LIMIT = 5e-3;

/* The tenant's name goes before the first level, which makes that a text. */
static void hash_typed(key_source *s, keys_spec keys, const char *owner) {
    g_autoptr(cJSON) key = json_parse(keys.key, "key", NULL);
    bool has_levels = cJSON_IsArray(key);
    if (keys.subkeys && has_levels)
        s->prefix_width = key_prefix_width((size_t)cJSON_GetArraySize(key));
    if (*owner && !has_levels) return;
    if (*owner) {
        g_autofree char *json = g_strchomp(json_print(key->child));
        g_autofree char *text =
            g_strconcat(owner, key->child->valuestring ? key->child->valuestring : json, NULL);
        cJSON_ReplaceItemInArray(key, 0, cJSON_CreateString(text));
    }
    s->position = key_position_of(key);
}

key_source source_new(keys_spec keys, const char *tenant) {
    const char *name = keys.keyspace ? keys.keyspace->name : keys.key;
    g_autofree char *owner = name && tenant ? g_strconcat(tenant, "/", NULL) : g_strdup("");
    key_source s = {keys.keyspace, keys.key && !keys.subkeys,
                    g_strconcat(owner, name, keys.keyspace ? "-" : "", NULL),
                    .after_rank = keys.after_rank,
                    .prefix_width = keys.subkeys ? key_prefix_width(1) : 0};
    s.position = keys.key ? key_position(s.text, strlen(s.text)) : NO_KEY;
    if (keys.typed) hash_typed(&s, keys, owner);
    s.identity = g_strdup_printf("%d %" G_GUINT64_FORMAT " %.0f %.0f %s", keys.subkeys, s.position,
                                 keys.keyspace ? keys.keyspace->keys : 0, s.after_rank, s.text);
    return s;
}

void source_clear(key_source *s) {
    g_free(s->text);
    g_free(s->identity);
    vector_free(s->named);
    vector_free(s->prefixes);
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
    double attempts = rate * (1 + 3 * burstiness) * (1 + (double)MIN(c->retries, c->timeout_s));
    use->asked_ru_per_s += attempts * ru;
    use->asked_ru_squared_per_s += attempts * ru * ru;
    use->dearest_ru = MAX(use->dearest_ru, ru);
    if (!use->rules || rules_key_threshold_ru(c->rules, TS_PARTITION_MAX_RU_PER_S) <
                           rules_key_threshold_ru(use->rules, TS_PARTITION_MAX_RU_PER_S)) {
        use->rules = c->rules;
    }
}

static double share_of(const key_source *s, double rank) {
    return rank <= s->after_rank ? 0 : pow(rank, -s->keyspace->zipf) * s->share_per_weight;
}

static bool needs_name(double share, const source_use *use, double limit_ru_per_s) {
    if (share * use->ru_per_s >= NOTABLE_SHARE_OF_LIMIT * limit_ru_per_s) return true;
    /* A key's RU in a second are taken as a steady part and a Poisson number of the dearest
     * attempts, with the true mean and variance. */
    double attempts = share * use->asked_ru_squared_per_s / (use->dearest_ru * use->dearest_ru);
    double steady_ru = share * use->asked_ru_per_s - attempts * use->dearest_ru;
    double free_ru = rules_key_threshold_ru(use->rules, limit_ru_per_s) - steady_ru + RU_EPSILON;
    if (free_ru < 0) return true;
    double free_attempts = free_ru / use->dearest_ru;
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
    /* At its peak a container has split this far, or is too far over its limit for keys to matter.
     */
    double partitions = fmax(around->partitions, use->ru_per_s / limit);
    double allowed_ru =
        fmin(HIDDEN_SHARE_OF_LIMIT * limit * sqrt(partitions), HIDDEN_SHARE_OF_NOISE * noise_ru);
    /* Counts are powers of four, so that containers and models can share the hashing. */
    double count = PLACED_KEYS_MIN;
    while (count < PLACED_KEYS_MAX && count < space->keys) {
        double spread = zipf_sum(2 * space->zipf, count, space->keys) / partitions;
        if (ru_per_weight * sqrt(spread) <= allowed_ru &&
            use->ru_per_s * share_of(s, count) <= UNPLACED_KEY_SHARE_OF_LIMIT * limit) {
            break;
        }
        count *= 4;
    }
    return MIN(count, space->keys);
}

static char *text_of(const key_source *s, double rank) {
    return !s->keyspace ? g_strdup(s->text) : g_strdup_printf("%s%.0f", s->text, rank);
}

static void name_key(key_source *s, double rank, double share) {
    g_autofree char *text = text_of(s, rank);
    named_key key = {s->keyspace ? key_position(text, strlen(text)) : s->position, share, rank};
    *(s->prefix_width ? vector_push(s->prefixes) : vector_push(s->named)) = key;
}

/* A tenant's one key may be a key of this keyspace, and must then be the same key in both. */
static void name_shared_keys(key_source *s, double named_ranks, const source_setting *around) {
    for (const key_source *o = around->sources; o < around->sources + around->source_count; o++) {
        if (o->position == NO_KEY || !g_str_has_prefix(o->text, s->text)) continue;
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

/* False if it has no keyspace, and so nothing more to place. */
static bool begin_placing(key_source *s) {
    if (s->position != NO_KEY) name_key(s, 1, 1);
    s->even_share = s->position == NO_KEY;
    if (!s->keyspace) return false;
    s->share_per_weight = 1 / zipf_sum(s->keyspace->zipf, s->after_rank, s->keyspace->keys);
    return true;
}

static void end_placing(key_source *s, double count, key_cache *cache) {
    const keyspace_spec *space = s->keyspace;
    vector_sort(s->named, by_position);
    vector_sort(s->prefixes, by_position);
    s->placed_count = count;
    s->placed = key_cache_get(cache, s->text, space->zipf, s->after_rank, (size_t)count);
    s->even_share = zipf_sum(space->zipf, count, space->keys) * s->share_per_weight;
    const named_key *keys = s->prefix_width ? s->prefixes.at : s->named.at;
    for (size_t i = 0; i < s->named.count + s->prefixes.count; i++) {
        if (keys[i].rank > count) s->even_share -= keys[i].share;
    }
}

void source_place(key_source *s, const source_use *use, const source_setting *around) {
    if (!begin_placing(s)) return;
    double ranks = s->after_rank;
    while (ranks < MIN(s->keyspace->keys, NAMED_KEYS_MAX) &&
           (needs_name(share_of(s, ranks + 1), use, around->limit_ru_per_s) ||
            (s->prefix_width && ranks < PLACED_KEYS_MIN))) {
        ranks++;
        name_key(s, ranks, share_of(s, ranks));
    }
    name_shared_keys(s, ranks, around);
    end_placing(s, count_to_place(s, use, around), around->cache);
}

void source_place_data(key_source *s, double notable_share, key_cache *cache) {
    if (!begin_placing(s)) return;
    double keys = s->keyspace->keys, count = PLACED_KEYS_MIN;
    for (double rank = s->after_rank + 1;
         rank <= MIN(keys, NAMED_KEYS_MAX) && share_of(s, rank) > notable_share;) {
        name_key(s, rank, share_of(s, rank));
        rank++;
    }
    while (count < MIN(keys, PLACED_DATA_KEYS_MAX) &&
           share_of(s, count) > UNPLACED_KEY_SHARE_OF_LIMIT * notable_share) {
        count *= 4;
    }
    end_placing(s, MIN(count, keys), cache);
}

static size_t count_below(const named_key *keys, size_t count, uint64_t position) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (keys[middle].position < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A prefix counts evenly over its range, and not at the point where it was placed. */
static double prefix_correction(const key_source *s, uint64_t low, uint64_t high) {
    double share = 0;
    size_t first = count_below(s->prefixes.at, s->prefixes.count, low - low % s->prefix_width);
    for (const named_key *k = s->prefixes.at + first; k < s->prefixes.at + s->prefixes.count; k++) {
        uint64_t from = source_prefix_low(s, k);
        if (from >= high) break;
        uint64_t overlap = MIN(high, from + s->prefix_width) - MAX(low, from);
        share += k->share * (double)overlap / (double)s->prefix_width;
        if (k->rank <= s->placed_count && low <= k->position && k->position < high)
            share -= k->share;
    }
    return share;
}

source_part source_within(const key_source *s, uint64_t low, uint64_t high) {
    size_t first = count_below(s->named.at, s->named.count, low), end = first;
    double share = s->even_share * (double)(high - low) / (double)POSITION_END;
    if (s->placed) share += placed_weight(s->placed, low, high) * s->share_per_weight;
    if (s->prefixes.count) share += prefix_correction(s, low, high);
    for (; end < s->named.count && s->named.at[end].position < high; end++) {
        if (s->named.at[end].rank <= s->placed_count) share -= s->named.at[end].share;
    }
    /* What is left where every key is named is rounding error. */
    return (source_part){end > first ? &s->named.at[first] : NULL, end - first,
                         share > 1e-13 ? share : 0};
}

char *source_key_text(const key_source *s, uint64_t position) {
    source_part part = source_within(s, position, position + 1);
    return part.named ? text_of(s, part.named->rank) : NULL;
}
