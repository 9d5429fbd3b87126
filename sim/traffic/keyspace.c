#include "traffic/keyspace.h"

#include <math.h>

typedef struct {
    uint64_t position;
    double weight_before; /* of all the keys at lower positions */
} placed_key;

struct placed_keys {
    placed_key *keys; /* by position, and one more that holds the total */
    uint32_t *starts; /* the first key in each bucket of positions */
    unsigned shift;   /* from a position to its bucket */
};

struct key_cache {
    GMutex lock;
    GHashTable *by_name;
};

double zipf_sum(double exponent, double after, double last) {
    /* Past the first terms, the midpoint rule with one correction is right to ten digits. */
    enum { SUMMED_TERMS = 200 };
    double sum = 0;
    while (after < last && after < SUMMED_TERMS) sum += pow(++after, -exponent);
    if (after >= last) return sum;
    double a = after + 0.5, b = last + 0.5, power = 1 - exponent, width = log1p((b - a) / a);
    double area = pow(a, power) * (power == 0 ? width : expm1(power * width) / power);
    return sum + area - exponent / 24 * (pow(a, -exponent - 1) - pow(b, -exponent - 1));
}

uint64_t *keyspace_positions(const char *stem, size_t count) {
    uint64_t *positions = g_new(uint64_t, count);
    g_autoptr(GString) text = g_string_new(stem);
    size_t digits = text->len;
    g_string_append_c(text, '0');
    for (size_t i = 0; i < count; i++) {
        /* Counting in the text itself is several times as fast as printing each rank. */
        size_t at = text->len;
        while (at > digits && text->str[at - 1] == '9') text->str[--at] = '0';
        if (at == digits) {
            g_string_insert_c(text, (gssize)digits, '1');
        } else {
            text->str[at - 1]++;
        }
        positions[i] = key_position(text->str, text->len);
    }
    return positions;
}

/* Positions are uniform, so a counting sort into buckets leaves only a few keys to order. */
static placed_keys *place(const char *stem, double zipf, double after_rank, size_t count) {
    placed_keys *placed = g_new0(placed_keys, 1);
    unsigned bits = g_bit_storage(count / 4);
    size_t buckets = (size_t)1 << bits;
    placed->shift = 62 - bits;
    uint64_t *positions = keyspace_positions(stem, count);
    uint32_t *starts = placed->starts = g_new0(uint32_t, buckets + 1);
    placed_key *keys = placed->keys = g_new0(placed_key, count + 1);
    for (size_t i = 0; i < count; i++) starts[positions[i] >> placed->shift]++;
    for (size_t b = 1; b <= buckets; b++) starts[b] += starts[b - 1];
    /* In runs, so that the cache misses of one step overlap and do not wait on pow. */
    enum { RUN = 256 };
    for (size_t first = 0; first < count; first += RUN) {
        uint32_t places[RUN];
        size_t run = MIN(RUN, count - first);
        for (size_t i = 0; i < run; i++) {
            places[i] = --starts[positions[first + i] >> placed->shift];
            __builtin_prefetch(&keys[places[i]], 1);
        }
        for (size_t i = 0; i < run; i++) {
            double rank = (double)(first + i) + 1;
            keys[places[i]] =
                (placed_key){positions[first + i], rank <= after_rank ? 0 : pow(rank, -zipf)};
        }
    }
    g_free(positions);
    for (size_t i = 1; i < count; i++) {
        placed_key key = keys[i];
        size_t j = i;
        for (; j > 0 && keys[j - 1].position > key.position; j--) keys[j] = keys[j - 1];
        keys[j] = key;
    }
    keys[count].position = UINT64_MAX;
    double sum = 0;
    for (size_t i = 0; i <= count; i++) {
        double weight = keys[i].weight_before;
        keys[i].weight_before = sum;
        sum += weight;
    }
    return placed;
}

static double weight_below(const placed_keys *placed, uint64_t position) {
    const placed_key *key = &placed->keys[placed->starts[position >> placed->shift]];
    while (key->position < position) key++;
    return key->weight_before;
}

double placed_weight(const placed_keys *keys, uint64_t low, uint64_t high) {
    return weight_below(keys, high) - weight_below(keys, low);
}

static void placed_free(void *data) {
    placed_keys *placed = data;
    g_free(placed->keys);
    g_free(placed->starts);
    g_free(placed);
}

key_cache *key_cache_new(void) {
    key_cache *cache = g_new0(key_cache, 1);
    g_mutex_init(&cache->lock);
    cache->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, placed_free);
    return cache;
}

void key_cache_free(key_cache *cache) {
    g_hash_table_unref(cache->by_name);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

const placed_keys *key_cache_get(key_cache *cache, const char *stem, double zipf, double after_rank,
                                 size_t count) {
    g_autofree char *name = g_strdup_printf("%zu %a %a %s", count, zipf, after_rank, stem);
    g_mutex_lock(&cache->lock);
    placed_keys *placed = g_hash_table_lookup(cache->by_name, name);
    if (!placed) {
        placed = place(stem, zipf, after_rank, count);
        g_hash_table_insert(cache->by_name, g_steal_pointer(&name), placed);
    }
    g_mutex_unlock(&cache->lock);
    return placed;
}
