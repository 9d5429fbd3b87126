/* Takes a trace's rows into the partitions. They come by position, so they are first added up in
 * lots; only where a partition has more to decide than that are the rows looked at again. */
#include "engine/exact/exact.h"

/* A key that may matter to a watching policy makes at least this much of its partition's second. */
static const double DOMINANT_SHARE = 0.5;

/* Rows of one client that follow each other in one partition, or a part of a row with no key. */
typedef struct {
    uint64_t low, width; /* the positions that it takes rows from */
    double ru, count;
    uint64_t last_key, top_key;
    double last_key_ru, top_key_ru;
    exact_container *container;
    const client *client;
    uint32_t partition, sender;
    bool watched; /* it has keys, and a policy asks for the top one */
    bool contested, dominated;
    double each_ru; /* if it has no key */
} lot;

typedef struct {
    const lot *lot;
    uint64_t key;
    double ru, count;
} contested_row;

struct recorded_intake {
    trace_cursor *cursor;
    VECTOR(lot) lots;    /* the first takes no rows */
    uint32_t *open_lots; /* by tenant and priority */
    VECTOR(uint32_t) row_lots;
    VECTOR(contested_row) contested, merged;
    key_index keys, batches, partitions, steered;
    VECTOR(double) key_ru, top_keys_ru;
};

struct recorded_intake *recorded_intake_new(const world *w) {
    bool *tenant_keys = g_new(bool, w->scenario->tenant_count);
    for (size_t i = 0; i < w->scenario->tenant_count; i++) {
        tenant_keys[i] = w->homes[i]->rules[TRACE_TENANT_PRIORITY].tenant_keys;
    }
    struct recorded_intake *intake = g_new0(struct recorded_intake, 1);
    intake->cursor = trace_cursor_new(w->traffic->trace, tenant_keys);
    intake->open_lots = g_new0(uint32_t, w->scenario->tenant_count * TRACE_PRIORITIES);
    *vector_push(intake->lots) = (lot){0};
    g_free(tenant_keys);
    return intake;
}

void recorded_intake_free(struct recorded_intake *intake) {
    trace_cursor_free(intake->cursor);
    vector_free(intake->lots);
    g_free(intake->open_lots);
    vector_free(intake->row_lots);
    vector_free(intake->contested);
    vector_free(intake->top_keys_ru);
    index_free(&intake->partitions);
    index_free(&intake->steered);
    vector_free(intake->merged);
    vector_free(intake->key_ru);
    index_free(&intake->keys);
    index_free(&intake->batches);
    g_free(intake);
}

int64_t recorded_next_s(const struct recorded_intake *intake) {
    return trace_cursor_next_s(intake->cursor);
}

static inline size_t sender_of(const trace_row *row) {
    return (size_t)row->tenant * TRACE_PRIORITIES + row->priority;
}

static lot lot_for(exact *e, const trace_row *row) {
    const stay *home = e->world->homes[row->tenant];
    container *c = home->container;
    if (!c->active) world_activate(e->world, c);
    return (lot){.last_key = NO_KEY,
                 .top_key = NO_KEY,
                 .container = &e->containers[c->index],
                 .client = &c->routes.at[home->first_recorded_route + row->priority].client,
                 .sender = (uint32_t)sender_of(row),
                 .each_ru = row->ru};
}

/* Deals requests with no key over the partitions that hold the positions [low, high). */
static void spread_lot(exact *e, lot part, uint64_t low, uint64_t high) {
    const store *s = &part.container->container->store;
    while (part.count > 0) {
        uint64_t middle = low + (high - low) / 2;
        if (part.count == 1) middle = low + random_bits(&e->draws) % (high - low);
        part.partition = store_find(s, middle);
        const partition *p = &s->partitions.at[part.partition];
        if (part.count == 1 || (p->low <= low && p->high >= high)) {
            part.ru = part.each_ru * part.count;
            *vector_push(e->recorded->lots) = part;
            return;
        }
        middle = p->low > low ? p->low : p->high;
        lot lower = part;
        lower.count =
            random_binomial(&e->draws, part.count, (double)(middle - low) / (double)(high - low));
        spread_lot(e, lower, low, middle);
        part.count -= lower.count;
        low = middle;
    }
}

/* The new lot that takes the row, or 0 if it has no key and is dealt with. */
G_GNUC_NO_INLINE static uint32_t open_lot(exact *e, const trace_row *row) {
    struct recorded_intake *intake = e->recorded;
    lot made = lot_for(e, row);
    if (row->position == NO_KEY) {
        made.count = row->count;
        spread_lot(e, made, 0, POSITION_END);
        return 0;
    }
    const store *s = &made.container->container->store;
    made.partition = store_find(s, row->position);
    made.low = s->partitions.at[made.partition].low;
    made.width = s->partitions.at[made.partition].high - made.low;
    made.watched = isfinite(made.container->container->watch_share);
    *vector_push(intake->lots) = made;
    return intake->open_lots[made.sender] = (uint32_t)intake->lots.count - 1;
}

static void fill_lots(exact *e, const trace_row *rows, size_t count) {
    struct recorded_intake *intake = e->recorded;
    vector_reserve(intake->row_lots, count);
    uint32_t *row_lots = intake->row_lots.at, *open_lots = intake->open_lots;
    for (size_t i = 0; i < count; i++) {
        const trace_row *row = &rows[i];
        uint32_t index = open_lots[sender_of(row)];
        lot *l = &intake->lots.at[index];
        if (G_UNLIKELY(row->position - l->low >= l->width)) {
            index = open_lot(e, row);
            l = &intake->lots.at[index];
        }
        row_lots[i] = index;
        double ru = row->ru * row->count;
        l->ru += ru;
        l->count += row->count;
        if (!l->watched) continue;
        l->last_key_ru = l->last_key_ru * (l->last_key == row->position) + ru;
        l->last_key = row->position;
        if (G_LIKELY(l->last_key_ru <= l->top_key_ru)) continue;
        l->top_key_ru = l->last_key_ru;
        l->top_key = row->position;
    }
}

static exact_partition *partition_of(const lot *l) {
    return &l->container->partitions.at[l->partition];
}

static uint64_t place_of(const lot *l) {
    return l->container->container->index << 32 | l->partition;
}

static double limit_of(const lot *l) {
    return store_limit_of(&l->container->container->store, l->partition);
}

/* The sum of the top keys of its partition's lots, which no one key can pass. */
static double *top_keys_ru(struct recorded_intake *intake, const lot *l) {
    size_t number = index_add(&intake->partitions, place_of(l));
    if (number == intake->top_keys_ru.count) *vector_push(intake->top_keys_ru) = 0;
    return &intake->top_keys_ru.at[number];
}

static void steer_once(exact *e, exact_container *x) {
    size_t before = e->recorded->steered.count;
    if (index_add(&e->recorded->steered, x->container->index) == before) exact_steer(e, x);
}

static void load_partition(exact *e, const lot *l) {
    if (l->container->container->steered.count) steer_once(e, l->container);
    l->container->ru_in_second[e->now_s - e->world->minute_start_s] += l->ru;
    partition_of(l)->second_ru += l->ru;
    exact_meter(l->container, l->partition, NO_KEY, l->ru);
    if (l->watched) *top_keys_ru(e->recorded, l) += l->top_key_ru;
}

/* Whether its partition has more to decide in this second than adding up the rows. */
static bool is_contested(const exact *e, const lot *l) {
    const exact_partition *p = partition_of(l);
    return p->due || !l->container->plain || p->second_ru >= limit_of(l) ||
           (p->station && ledger_owes(&p->station->own, e->now_s));
}

static void serve_outright(const lot *l, int64_t now_s) {
    station *s = exact_station(l->container, l->partition);
    size_t index = station_cell(s, l->client, NO_KEY);
    tally all = {.requests = l->count, .ru_offered = l->ru, .served = l->count, .ru_served = l->ru};
    tally_add(&s->cells.at[index].counts, &all, 1);
    station_use(s, l->ru, now_s);
    s->used_share = MAX(s->used_share, partition_of(l)->second_ru / s->own.limit_ru_per_s);
}

/* True if its rows need a second look. */
static bool decide_lot(exact *e, lot *l) {
    exact_partition *p = partition_of(l);
    if (l->watched && l->top_key_ru > 0) {
        l->dominated = *top_keys_ru(e->recorded, l) >= DOMINANT_SHARE * p->second_ru;
        if (!l->dominated) exact_meter_key(p, l->top_key, l->top_key_ru);
    }
    l->contested = is_contested(e, l);
    if (!l->contested) {
        serve_outright(l, e->now_s);
        return l->dominated;
    }
    exact_due_station(e, l->container, l->partition);
    if (l->width) return true;
    *vector_push(e->recorded->contested) = (contested_row){l, NO_KEY, l->each_ru, l->count};
    return false;
}

static void look_again(struct recorded_intake *intake, const trace_row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const lot *l = &intake->lots.at[intake->row_lots.at[i]];
        const trace_row *row = &rows[i];
        if (l->dominated) exact_meter_key(partition_of(l), row->position, row->ru * row->count);
        if (!l->contested) continue;
        *vector_push(intake->contested) = (contested_row){l, row->position, row->ru, row->count};
    }
}

static double *key_ru(struct recorded_intake *intake, const contested_row *row) {
    size_t number =
        index_add(&intake->keys, index_pair(row->lot->container->container->index, row->key));
    if (number == intake->key_ru.count) *vector_push(intake->key_ru) = 0;
    return &intake->key_ru.at[number];
}

/* Keys too small to matter lose their names, so that their rows merge into a few batches. */
static void merge_row(struct recorded_intake *intake, contested_row row) {
    const client *sender = row.lot->client;
    double limit = limit_of(row.lot), ru = *key_ru(intake, &row);
    if (ru < NOTABLE_SHARE_OF_LIMIT * limit &&
        ru * (sender->retries + 1) < rules_key_threshold_ru(sender->rules, limit)) {
        row.key = NO_KEY;
    }
    uint64_t cost, place = index_pair(place_of(row.lot), sender->id);
    memcpy(&cost, &row.ru, sizeof cost);
    size_t number = index_add(&intake->batches, index_pair(index_pair(place, row.key), cost));
    if (number == intake->merged.count) {
        *vector_push(intake->merged) = row;
    } else {
        intake->merged.at[number].count += row.count;
    }
}

static void offer_contested(exact *e) {
    struct recorded_intake *intake = e->recorded;
    const contested_row *rows = intake->contested.at;
    size_t count = intake->contested.count;
    for (size_t i = 0; i < count; i++) *key_ru(intake, &rows[i]) += rows[i].ru * rows[i].count;
    for (size_t i = 0; i < count; i++) merge_row(intake, rows[i]);
    for (size_t i = 0; i < intake->merged.count; i++) {
        const contested_row *row = &intake->merged.at[i];
        station *s = partition_of(row->lot)->station;
        station_offer(s, station_cell(s, row->lot->client, row->key), row->ru, row->count,
                      e->now_s);
    }
    intake->contested.count = intake->merged.count = intake->key_ru.count = 0;
    index_clear(&intake->keys);
    index_clear(&intake->batches);
}

void recorded_take_second(exact *e) {
    struct recorded_intake *intake = e->recorded;
    size_t count;
    const trace_row *rows = trace_cursor_take(intake->cursor, &count);
    fill_lots(e, rows, count);
    lot *first = intake->lots.at + 1, *end = intake->lots.at + intake->lots.count;
    for (const lot *l = first; l < end; l++) load_partition(e, l);
    bool unfinished = false;
    for (lot *l = first; l < end; l++) unfinished |= decide_lot(e, l);
    if (unfinished) look_again(intake, rows, count);
    offer_contested(e);
    for (const lot *l = first; l < end; l++) {
        partition_of(l)->second_ru = 0;
        intake->open_lots[l->sender] = 0;
    }
    intake->lots.count = 1;
    intake->top_keys_ru.count = 0;
    index_clear(&intake->partitions);
    index_clear(&intake->steered);
}
