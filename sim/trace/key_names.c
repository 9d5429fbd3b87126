#include "trace/key_names.h"

#include "base/random.h"
#include "trace/cosmos_key.h"
#include "trace/scratch.h"

/* Keys are kept in shards by the low bits of their positions, which their copies share. */
enum { SHARDS = 256, PAGE_BYTES = 4096, SEEN_BITS = 20, SHARED_BITS = 24 };
static const uint64_t SHARED_MASK = (1 << SHARED_BITS) - 1;

typedef struct {
    uint64_t offset;
    size_t length;
} page;

typedef struct {
    VECTOR(char) text; /* keys that end in NUL */
    VECTOR(page) pages;
} shard;

struct key_names {
    VECTOR(char) queue;
    size_t queued, starts[KEY_BATCH_MAX + 1], fresh[KEY_BATCH_MAX];
    uint64_t positions[KEY_BATCH_MAX];

    shard shards[SHARDS];
    scratch bytes;
    uint32_t *seen; /* recent keys, which need not be kept again */
    GMutex lock;
    GHashTable *found;
};

key_names *key_names_new(void) {
    key_names *names = g_new0(key_names, 1);
    names->seen = g_new0(uint32_t, 1 << SEEN_BITS);
    names->found = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_mutex_init(&names->lock);
    return names;
}

void key_names_free(key_names *names) {
    if (!names) return;
    for (size_t i = 0; i < SHARDS; i++) {
        vector_free(names->shards[i].text);
        vector_free(names->shards[i].pages);
    }
    vector_free(names->queue);
    scratch_clear(&names->bytes);
    g_hash_table_unref(names->found);
    g_mutex_clear(&names->lock);
    g_free(names->seen);
    g_free(names);
}

static void write_page(key_names *names, shard *s) {
    if (!s->text.count) return;
    *vector_push(s->pages) = (page){scratch_size(&names->bytes), s->text.count};
    scratch_append(&names->bytes, s->text.at, s->text.count);
    s->text.count = 0;
}

void key_names_queue(key_names *names, const char *text, size_t length) {
    size_t start = names->starts[names->queued], end = start + length + 1;
    names->starts[++names->queued] = end;
    vector_reserve(names->queue, end);
    *(char *)mempcpy(names->queue.at + start, text, length) = '\0';
}

static inline uint32_t *seen_slot(const key_names *names, uint64_t position) {
    return &names->seen[position / (POSITION_END >> SEEN_BITS)];
}

const uint64_t *key_names_file(key_names *names) {
    const size_t *starts = names->starts;
    uint64_t *positions = names->positions;
    size_t count = names->queued, *fresh = names->fresh, fresh_count = 0;
    for (size_t i = 0; i < count; i++) {
        positions[i] =
            cosmos_key_position((cell){names->queue.at + starts[i], starts[i + 1] - starts[i] - 1});
        __builtin_prefetch(seen_slot(names, positions[i]));
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t *seen = seen_slot(names, positions[i]);
        fresh[fresh_count] = i;
        uint32_t mark = (uint32_t)positions[i] | 1; /* 0 is an empty slot */
        fresh_count += *seen != mark;               /* a branch would be guessed wrong */
        *seen = mark;
    }
    for (const size_t *i = fresh; i < fresh + fresh_count; i++) {
        shard *s = &names->shards[positions[*i] % SHARDS];
        size_t size = starts[*i + 1] - starts[*i];
        if (s->text.count + size > PAGE_BYTES) write_page(names, s);
        vector_reserve(s->text, s->text.count + size);
        memcpy(s->text.at + s->text.count, names->queue.at + starts[*i], size);
        s->text.count += size;
    }
    names->queued = 0;
    return positions;
}

bool key_names_finish(key_names *names, GError **error) {
    for (size_t i = 0; i < SHARDS; i++) write_page(names, &names->shards[i]);
    g_clear_pointer(&names->seen, g_free);
    return scratch_check(&names->bytes, error);
}

uint64_t key_copy_position(uint64_t position, uint64_t copy) {
    rng stream = random_numbered((rng){position}, copy);
    return (random_bits(&stream) % POSITION_END & ~SHARED_MASK) | (position & SHARED_MASK);
}

static char *name_if_at(const char *key, uint64_t position, uint64_t copies) {
    uint64_t own = cosmos_key_position((cell){key, strlen(key)});
    if (own == position) return g_utf8_make_valid(key, -1);
    for (uint64_t copy = 1; copy <= copies && !((own ^ position) & SHARED_MASK); copy++) {
        if (key_copy_position(own, copy) != position) continue;
        g_autofree char *valid = g_utf8_make_valid(key, -1);
        return g_strdup_printf("%s~%" G_GUINT64_FORMAT, valid, copy);
    }
    return NULL;
}

static char *search(const key_names *names, uint64_t position, uint64_t copies) {
    const shard *s = &names->shards[position % SHARDS];
    char *name = NULL;
    for (size_t i = 0; i < s->pages.count && !name; i++) {
        page p = s->pages.at[i];
        g_autofree char *text = g_malloc(p.length);
        scratch_read(&names->bytes, p.offset, text, p.length);
        for (const char *key = text; key < text + p.length && !name; key += strlen(key) + 1) {
            name = name_if_at(key, position, copies);
        }
    }
    return name;
}

const char *key_names_find(key_names *names, uint64_t position, uint64_t copies) {
    gpointer name = NULL;
    g_mutex_lock(&names->lock);
    if (!g_hash_table_lookup_extended(names->found, GSIZE_TO_POINTER(position), NULL, &name)) {
        name = search(names, position, copies);
        g_hash_table_insert(names->found, GSIZE_TO_POINTER(position), name);
    }
    g_mutex_unlock(&names->lock);
    return name;
}
