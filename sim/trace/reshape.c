#include "trace/reshape.h"

#include "base/random.h"
#include "base/units.h"

static const double ROW_REQUESTS_MAX = 1e13, ROWS_MAX = 2e9, SPREAD_MAX_S = 31 * DAY_S;

typedef struct {
    const intake *in;
    const timeline *time;
    observed_requests *observed;
    spool *out;
    GError **error;
    bool failed;

    /* The rows in hand fall on the run's seconds from `first_s` on, by these weights. */
    double from_s, until_s;
    int64_t first_s;
    VECTOR(double) edges;
    rng second_stream, stream;
    record row;
} reshaper;

static double tenant_scale(const intake *in, size_t tenant) {
    return in->spec->scale * in->tenants.entries.at[tenant].spec->scale;
}

static double top_scale(const intake *in) {
    double most = 1;
    for (size_t i = 0; i < in->tenants.entries.count; i++) most = MAX(most, tenant_scale(in, i));
    return most;
}

uint64_t reshape_key_copies(const intake *in) {
    return in->spec->scale_by == SCALE_BY_KEYS ? (uint64_t)ceil(top_scale(in)) - 1 : 0;
}

bool reshape_is_needed(const intake *in, const timeline *time) {
    const row_tally *tally = &in->tally;
    bool needed = !spool_is_one_run(in->rows) || tally->throttled || time->speed != 1 ||
                  time->interval_s > 1 || time->start_s != tally->earliest.second ||
                  timeline_run_s(time, (double)tally->latest.second) >= time->length_s;
    for (size_t i = 0; i < in->tenants.entries.count; i++) needed |= tenant_scale(in, i) != 1;
    return needed;
}

static void weigh_seconds(reshaper *r, double burstiness, rng stream) {
    r->edges.count = 0;
    double sum = *vector_push(r->edges) = 0;
    for (int64_t second = r->first_s; (double)second < r->until_s; second++) {
        double covered_s = MIN((double)second + 1, r->until_s) - MAX((double)second, r->from_s);
        sum += covered_s * MAX(random_gamma_of_mean_1(&stream, burstiness), 1e-9);
        *vector_push(r->edges) = sum;
    }
}

static void add_to_second(void *context, size_t second, double count) {
    reshaper *r = context;
    r->row.second = r->first_s + (int64_t)second;
    r->failed = r->failed || !spool_add(r->out, &r->row, (uint64_t)count, r->error);
}

static void add_requests(reshaper *r, double expected) {
    if (expected > ROW_REQUESTS_MAX && !r->failed) {
        error_set(r->error, EXIT_BAD_INPUT, "a row makes more than the limit of 10^13 requests");
        r->failed = true;
    }
    double count = floor(expected);
    if (count < expected) count += random_uniform(&r->stream) < expected - count;
    random_deal(&r->stream, count, r->edges.at, r->edges.count - 1, add_to_second, r);
}

/* Scaled by 2.5, a key keeps its traffic, and gains a full copy and one with half as much. */
static void add_scaled(reshaper *r, const record *row, double requests) {
    double scale = tenant_scale(r->in, row->row.tenant);
    bool copied = r->in->spec->scale_by == SCALE_BY_KEYS && row->row.position != NO_KEY;
    r->row = *row;
    add_requests(r, requests * (copied ? MIN(scale, 1) : scale));
    for (uint64_t copy = 1; copied && (double)copy < scale && !r->failed; copy++) {
        r->row.row.position = key_copy_position(row->row.position, copy);
        r->row.tenant_position = key_copy_position(row->tenant_position, copy);
        add_requests(r, requests * MIN(scale - (double)copy, 1));
    }
}

static int by_tenant(gconstpointer a, gconstpointer b, gpointer ranks) {
    const uint64_t *rank = ranks;
    return COMPARE(rank[((const record *)a)->row.tenant], rank[((const record *)b)->row.tenant]);
}

static bool take_second(void *context, record_list *rows, GError **error G_GNUC_UNUSED) {
    reshaper *r = context;
    const intake *in = r->in;
    double second = (double)rows->at->second, from_s = timeline_run_s(r->time, second);
    double until_s = timeline_run_s(r->time, second + r->time->interval_s);
    r->from_s = MAX(from_s, 0);
    r->until_s = MIN(until_s, r->time->length_s);
    double share = r->until_s > r->from_s ? (r->until_s - r->from_s) / (until_s - from_s) : 0;
    r->first_s = (int64_t)r->from_s;
    r->stream = random_numbered(r->second_stream, (uint64_t)(rows->at->second - r->time->start_s));
    rng bursts = random_numbered(r->stream, 0);
    /* Inside an interval, all of a tenant's rows rise and fall together. */
    bool by_tenants = r->time->interval_s > 1 && share > 0;
    if (by_tenants) {
        g_qsort_with_data(rows->at, (gint)rows->count, sizeof(record), by_tenant,
                          in->tenants.ranks.at);
    }
    double weighed_at = -1;
    for (const record *row = rows->at; row < rows->at + rows->count && !r->failed; row++) {
        double requests = row->row.count * share;
        bool throttled = row->row.priority == RECORD_THROTTLED;
        r->observed->all += requests;
        r->observed->throttled += throttled ? requests : 0;
        r->observed->outside += row->row.count - requests;
        if (throttled || share == 0) continue;
        double burstiness = in->tenants.entries.at[row->row.tenant].spec->burstiness;
        burstiness = !by_tenants ? 0 : burstiness > 0 ? burstiness : in->spec->burstiness;
        if (weighed_at != burstiness || (burstiness > 0 && row->row.tenant != r->row.row.tenant)) {
            weigh_seconds(r, burstiness,
                          random_numbered(bursts, in->tenants.ranks.at[row->row.tenant]));
            weighed_at = burstiness;
        }
        add_scaled(r, row, requests);
    }
    return !r->failed;
}

static bool copy_second(void *context, record_list *rows, GError **error) {
    for (const record *row = rows->at; row < rows->at + rows->count; row++) {
        if (!spool_add(((reshaper *)context)->out, row, row->row.count, error)) return false;
    }
    return true;
}

static bool respool(intake *in, reshaper *r,
                    bool (*take)(void *context, record_list *second, GError **error)) {
    g_autoptr(spool) before = in->rows;
    r->out = in->rows = spool_new(&in->tenants.ranks.at, in->tenant_keys);
    return spool_merge(before, take, r, r->error) && spool_finish(r->out, r->error);
}

/* A row becomes one for each copy of its key and each second that it is dealt to. */
static bool check_growth(const intake *in, const timeline *time, GError **error) {
    double keys = (double)reshape_key_copies(in) + 1,
           seconds = ceil(time->interval_s / time->speed);
    double span_s =
        (double)(in->tally.latest.second - in->tally.earliest.second) + time->interval_s;
    double rows = MIN((double)in->tally.rows * keys * seconds, in->tally.requests * top_scale(in)) *
                  MIN(time->length_s * time->speed / span_s, 1);
    if (seconds > SPREAD_MAX_S && in->tally.requests > 0) {
        return fail_input(error, "trace.interval and trace.speed spread a row past the limit of %s",
                          units_time(SPREAD_MAX_S).text);
    }
    return (keys <= SECOND_ROWS_MAX && (keys * seconds == 1 || rows <= ROWS_MAX)) ||
           fail_input(error,
                      "adding keys or spreading rows could make more than the limit of %s rows, or "
                      "%s in a second; cut a window, or use `fit`",
                      units_count(ROWS_MAX).text, units_count(SECOND_ROWS_MAX).text);
}

bool reshape(intake *in, const timeline *time, observed_requests *observed, GError **error) {
    if (!check_growth(in, time, error)) return false;
    reshaper r = {in, time, observed, .error = error,
                  .second_stream = random_named((rng){(uint64_t)in->s->seed}, "trace")};
    bool done = respool(in, &r, take_second) &&
                (spool_is_one_run(in->rows) || respool(in, &r, copy_second));
    vector_free(r.edges);
    return done;
}
