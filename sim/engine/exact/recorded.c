/* Takes a trace's rows into the partitions. Rows of a second that fits are only counted. */
#include "engine/exact/exact.h"

typedef struct {
    exact_container *container;
    uint32_t partition;
    const client *client;
    uint64_t key;
    double ru, count;
} placed_row;

struct recorded_intake {
    trace_cursor *cursor;
    VECTOR(placed_row) rows, merged;
    key_index keys, batches;
    VECTOR(double) key_ru;
};

struct recorded_intake *recorded_intake_new(const world *w) {
    bool *tenant_keys = g_new(bool, w->scenario->tenant_count);
    for (size_t i = 0; i < w->scenario->tenant_count; i++) {
        tenant_keys[i] = w->homes[i]->rules[TRACE_TENANT_PRIORITY].tenant_keys;
    }
    struct recorded_intake *intake = g_new0(struct recorded_intake, 1);
    intake->cursor = trace_cursor_new(w->traffic->trace, tenant_keys);
    g_free(tenant_keys);
    return intake;
}

void recorded_intake_free(struct recorded_intake *intake) {
    trace_cursor_free(intake->cursor);
    vector_free(intake->rows);
    vector_free(intake->merged);
    vector_free(intake->key_ru);
    index_free(&intake->keys);
    index_free(&intake->batches);
    g_free(intake);
}

int64_t recorded_next_s(const struct recorded_intake *intake) {
    return trace_cursor_next_s(intake->cursor);
}

static void keep_row(exact *e, placed_row row) {
    exact_meter(row.container, row.partition, row.key, row.ru * row.count);
    row.container->partitions.at[row.partition].second_ru += row.ru * row.count;
    *vector_push(e->recorded->rows) = row;
}

/* Deals requests with no key over the partitions that hold the positions [low, high). */
static void spread_row(exact *e, placed_row row, uint64_t low, uint64_t high) {
    const store *s = &row.container->container->store;
    while (row.count > 0) {
        uint64_t middle = low + (high - low) / 2;
        if (row.count == 1) middle = low + random_bits(&e->draws) % (high - low);
        row.partition = store_find(s, middle);
        const partition *p = &s->partitions.at[row.partition];
        if (row.count == 1 || (p->low <= low && p->high >= high)) {
            keep_row(e, row);
            return;
        }
        middle = p->low > low ? p->low : p->high;
        placed_row lower = row;
        lower.count =
            random_binomial(&e->draws, row.count, (double)(middle - low) / (double)(high - low));
        spread_row(e, lower, low, middle);
        row.count -= lower.count;
        low = middle;
    }
}

static void place_row(exact *e, const trace_row *row) {
    const stay *home = e->world->homes[row->tenant];
    const container *c = home->container;
    exact_container *x = &e->containers[c->index];
    if (!c->active) world_activate(e->world, x->container);
    x->ru_in_second[e->now_s - e->world->minute_start_s] += row->ru * row->count;
    placed_row placed = {x,
                         0,
                         &c->routes.at[home->first_recorded_route + row->priority].client,
                         row->position,
                         row->ru,
                         row->count};
    if (row->position == NO_KEY) {
        spread_row(e, placed, 0, POSITION_END);
        return;
    }
    placed.partition = store_find(&c->store, row->position);
    keep_row(e, placed);
}

/* Whether its partition has more to decide in this second than adding up the rows. */
static bool is_contested(const exact *e, const placed_row *row) {
    const exact_partition *p = &row->container->partitions.at[row->partition];
    const station *s = p->station;
    return p->due || !row->container->plain ||
           p->second_ru >= row->container->container->limit.value ||
           (s && ledger_owes(&s->own, e->now_s));
}

static void serve_outright(const placed_row *row) {
    station *s = exact_station(row->container, row->partition);
    double ru = row->ru;
    size_t index = station_cell(s, row->client, NO_KEY);
    tally_add(&s->cells.at[index].counts,
              &(tally){.requests = 1, .ru_offered = ru, .served = 1, .ru_served = ru}, row->count);
    double used_share =
        row->container->partitions.at[row->partition].second_ru / s->own.limit_ru_per_s;
    s->used_share = MAX(s->used_share, used_share);
}

static size_t key_number(struct recorded_intake *intake, const placed_row *row) {
    size_t number =
        index_add(&intake->keys, index_pair(row->container->container->index, row->key));
    if (number == intake->key_ru.count) *vector_push(intake->key_ru) = 0;
    return number;
}

/* Keys too small to matter lose their names, so that their rows merge into a few batches. */
static void merge_row(struct recorded_intake *intake, placed_row row) {
    double limit = row.container->container->limit.value;
    size_t key = key_number(intake, &row);
    double ru = intake->key_ru.at[key];
    if (ru < NOTABLE_SHARE_OF_LIMIT * limit &&
        ru * (row.client->retries + 1) < rules_key_threshold_ru(row.client->rules, limit)) {
        row.key = NO_KEY;
    }
    uint64_t cost;
    memcpy(&cost, &row.ru, sizeof cost);
    uint64_t place =
        index_pair(row.container->container->index << 32 | row.partition, row.client->id);
    size_t number = index_add(&intake->batches, index_pair(index_pair(place, row.key), cost));
    if (number == intake->merged.count) {
        *vector_push(intake->merged) = row;
    } else {
        intake->merged.at[number].count += row.count;
    }
}

void recorded_take_second(exact *e) {
    struct recorded_intake *intake = e->recorded;
    size_t count, contested = 0;
    const trace_row *rows = trace_cursor_take(intake->cursor, &count);
    intake->rows.count = intake->merged.count = intake->key_ru.count = 0;
    index_clear(&intake->keys);
    index_clear(&intake->batches);
    for (size_t i = 0; i < count; i++) place_row(e, &rows[i]);
    placed_row *placed = intake->rows.at;
    for (size_t i = 0; i < intake->rows.count; i++) {
        if (!is_contested(e, &placed[i])) {
            serve_outright(&placed[i]);
            continue;
        }
        exact_due_station(e, placed[i].container, placed[i].partition);
        size_t key = key_number(intake, &placed[i]);
        intake->key_ru.at[key] += placed[i].ru * placed[i].count;
        placed_row other = placed[contested];
        placed[contested++] = placed[i];
        placed[i] = other;
    }
    for (size_t i = 0; i < contested; i++) merge_row(intake, placed[i]);
    for (size_t i = 0; i < intake->merged.count; i++) {
        const placed_row *row = &intake->merged.at[i];
        station *s = exact_station(row->container, row->partition);
        station_offer(s, station_cell(s, row->client, row->key), row->ru, row->count, e->now_s);
    }
    for (size_t i = 0; i < intake->rows.count; i++) {
        placed[i].container->partitions.at[placed[i].partition].second_ru = 0;
    }
}
