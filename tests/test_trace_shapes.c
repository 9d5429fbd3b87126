/* What becomes of a trace's rows: their order, the what-ifs, and rate series. */
#include "trace_support.h"

#include "base/key_hash.h"
#include "base/random.h"
#include "trace/spool.h"
#include <math.h>

static const char LOG[] = "time,tenant,key,count\n100,a,k,1\n101,b,k,2\n102,a,j,3\n105,a,k,4\n";

START_TEST(time_is_cut_sped_up_and_looped) {
    assert_rows(LOG, ", 'from': 1, 'until': 5", "0 b k 1 2\n1 a j 1 3\n");
    assert_rows(LOG, ", 'speed': 3", "0 a j 1 3\n0 a k 1 1\n0 b k 1 2\n1 a k 1 4\n");
    g_auto(opened_trace) looped =
        open_trace("log.csv", ", 'from': 2, 'loop': true", ", 'duration': 9");
    ck_assert_str_eq(looped.rows, "0 a j 1 3\n3 a k 1 4\n4 a j 1 3\n7 a k 1 4\n8 a j 1 3\n");
    ck_assert_double_eq(test_number(looped.summary, "requests"), 17);
    g_auto(opened_trace) cut = open_trace("log.csv", "", ", 'duration': 2");
    assert_contains(cut.notes, "left out: 7");
    assert_refused(LOG, ", 'loop': true", "trace.loop", "duration");
    assert_refused(LOG, ", 'from': '1m'", "trace.from", "6s");
}

START_TEST(scaling_heats_keys_or_adds_some) {
    write_log("time,tenant,key,count\n0,a,k,2\n0,b,k,2\n0,b,,2\n");
    const char *b_more = ", 'tenants': {'b': {'scale': 1.25, 'ru': 7}}";
    g_auto(opened_trace) heated = open_trace("log.csv", ", 'scale': 2", b_more);
    ck_assert_str_eq(heated.rows, "0 a k 1 4\n0 b - 7 5\n0 b k 7 5\n");
    g_auto(opened_trace) added = open_trace("log.csv", ", 'scale': 2, 'scale_by': 'keys'", b_more);
    ck_assert_str_eq(added.rows, "0 a k 1 2\n0 a k~1 1 2\n0 b - 7 5\n0 b k 7 2\n0 b k~1 7 2\n"
                                 "0 b k~2 7 1\n");
    g_auto(opened_trace) huge = open_trace("log.csv", ", 'scale': 1e9", b_more);
    ck_assert_double_eq(test_number(huge.summary, "requests"), 7e9);
    assert_refused("time,key\n0,k\n", ", 'scale': 1e7, 'scale_by': 'keys'", "limit", "fit");
    assert_refused("time,key,count\n0,k,1e9\n",
                   ", 'scale': 1e5, 'scale_by': 'keys', 'interval': '1d'", "limit", "fit");
    assert_rows("time,count\n0,5e9\n", "", "0 trace - 1 4294967295\n0 trace - 1 705032705\n");
}

START_TEST(fractions_keep_the_expected_total) {
    g_auto(test_outcome) made = test_shell("(echo time,key; seq 10000 | sed 's/$/,k/') >log.csv");
    g_auto(opened_trace) thinned = open_trace("log.csv", ", 'scale': 0.3", "");
    ck_assert_double_eq_tol(test_number(thinned.summary, "requests"), 3000, 4 * sqrt(2100));
    g_auto(opened_trace) slowed = open_trace("log.csv", ", 'speed': 0.4, 'scale': 3", "");
    ck_assert_double_eq(test_number(slowed.summary, "requests"), 30000);
    ck_assert_double_eq(slowed.s->duration_s, 25000);
}

START_TEST(rows_with_keys_spread_over_their_interval) {
    write_log("time,key,count\n0,k,1000000\n");
    const double burstiness = _i * 0.5;
    g_autofree char *settings = g_strdup_printf(", 'interval': 1000, 'burstiness': %g", burstiness);
    g_auto(opened_trace) o = open_trace("log.csv", settings, "");
    g_autoptr(trace_cursor) cursor = trace_cursor_new(o.t, NULL);
    double sum = 0, squares = 0;
    for (size_t count; trace_cursor_next_s(cursor) != INT64_MAX;) {
        double requests = trace_cursor_take(cursor, &count)->count;
        sum += requests;
        squares += requests * requests;
    }
    ck_assert_double_eq(sum, 1e6);
    ck_assert_double_eq_tol(sqrt(squares / 1e9 - 1), hypot(burstiness, sqrt(1e-3)), 0.06);
}

START_TEST(a_tenants_keys_can_be_its_own) {
    write_log("time,tenant,key\n0,b,k\n0,a,k\n");
    g_auto(opened_trace) o = open_trace("log.csv", "", "");
    g_autoptr(trace) t = trace_open(o.s, true, NULL);
    g_autoptr(trace_cursor) cursor = trace_cursor_new(t, (bool[]){true, false});
    size_t count;
    const trace_row *rows = trace_cursor_take(cursor, &count);
    ck_assert_uint_eq(count, 2);
    for (size_t i = 0; i < count; i++) {
        const char *key = rows[i].tenant == 0 ? "a/k" : "k";
        ck_assert_uint_eq(rows[i].position, key_position(key, strlen(key)));
        ck_assert_str_eq(trace_key_name(t, rows[i].position), key);
    }
}

typedef struct {
    uint64_t digest, requests;
    int64_t last_s;
} fingerprint;

static bool take_second(void *context, record_list *rows, GError **error G_GNUC_UNUSED) {
    fingerprint *f = context;
    ck_assert_int_gt(rows->at->second, f->last_s);
    f->last_s = rows->at->second;
    for (const record *r = rows->at; r < rows->at + rows->count; r++) {
        f->digest = random_mix(f->digest + r->row.position + r->tenant_position * 3 +
                               (uint64_t)(r->row.ru * 64) + r->row.tenant + r->row.count);
        f->requests += r->row.count;
    }
    return true;
}

/* Enough records for several runs on disk, taken `stride` apart. */
static fingerprint spool_in_steps(uint64_t stride) {
    enum { RECORDS = 1200007 };
    uint64_t *ranks = (uint64_t[]){7, 3, 5};
    g_autoptr(spool) s = spool_new(&ranks, true);
    for (uint64_t i = 0; i < RECORDS; i++) {
        uint64_t n = i * stride % RECORDS, bits = random_mix(n);
        uint64_t position = random_mix(bits % (1 + (bits >> 50))) >> 2;
        record r = {(int64_t)n / 9000,
                    ~position,
                    {position, (double)(bits >> 20 & 7), (bits >> 30) % 3 & 3, 0, 0}};
        if (!spool_add(s, &r, 2, NULL)) ck_abort();
    }
    ck_assert(spool_finish(s, NULL));
    ck_assert(spool_is_one_run(s) == (stride == 1));
    fingerprint f = {.last_s = -1};
    ck_assert(spool_merge(s, take_second, &f, NULL));
    ck_assert_uint_eq(f.requests, UINT64_C(2) * RECORDS);
    return f;
}

START_TEST(the_spool_gives_one_order_whatever_came_in) {
    ck_assert_uint_eq(spool_in_steps(1).digest, spool_in_steps(500009).digest);
}

static void assert_curve(const opened_trace *o, const char *tenant, const char *expected) {
    ck_assert_msg(o->t, "%s", o->error);
    ts_curve rate = scenario_find_tenant(o->s, tenant)->rate;
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < rate.count; i++) {
        g_string_append_printf(text, "%g:%g ", rate.points[i].time_s, rate.points[i].value);
    }
    ck_assert_str_eq(text->str, expected);
    ck_assert(!scenario_find_tenant(o->s, tenant)->recorded);
}

static const char *const SERIES[][2] = {
    {"time,tenant,rate\n60,a,2\n0,a,2\n180,a,1\n180,a,3\n60,b,5\n", ""},
    {"time,tenant,count\n0,a,120\n60,a,120\n180,a,240\n60,b,300\n", ", 'interval': '1m'"},
    {"Time,a,b\n0,2,\n60,2,5\n120,null,0\n180,4,\n", ", 'wide': 'rates'"},
    {"Time,a,b\n0,120,\n60,120,300\n120,0,0\n180,240,\n", ", 'wide': 'counts'"}};

START_TEST(a_series_becomes_steps) {
    write_log(SERIES[_i][0]);
    g_auto(opened_trace) o = open_trace("log.csv", SERIES[_i][1], "");
    assert_curve(&o, "a", "0:2 120:2 120:0 180:0 180:4 240:4 240:0 ");
    assert_curve(&o, "b", "0:0 60:0 60:5 120:5 120:0 ");
    ck_assert_double_eq(test_number(o.summary, "requests"), 780);
    ck_assert_double_eq(test_number(o.summary, "shared_peak"), 7);
    ck_assert_double_eq(test_number(o.summary, "own_peaks"), 9);
}

START_TEST(a_series_takes_what_ifs_jitter_costs_and_bursts) {
    write_log(SERIES[0][0]);
    g_auto(opened_trace) o = open_trace("log.csv", ", 'from': 90, 'speed': 2, 'scale': 10", "");
    assert_curve(&o, "a", "0:40 15:40 15:0 45:0 45:80 75:80 75:0 ");
    g_auto(opened_trace) twice = open_trace("log.csv", "", ", 'tenants': {'a': {'rate': 1}}");
    assert_contains(twice.error, "tenants.a.rate");

    write_log("time,rate,ru,cv\n0,4,2,3\n15,4,2,3\n31,4,2,3\n45,4,2,3\n60,4,2,3\n");
    g_auto(opened_trace) jittered = open_trace("log.csv", ", 'columns': {'gap_cv': 'cv'}", "");
    assert_curve(&jittered, "trace", "0:4 75:4 75:0 ");
    ck_assert_double_eq(jittered.s->tenants[0]->ru, 2);
    ck_assert_double_eq_tol(jittered.s->tenants[0]->burstiness, sqrt((9 - 1) / 4.0), 1e-9);
    assert_refused("time,rate\n0,1\n", "", "log.csv", "trace.interval");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, time_is_cut_sped_up_and_looped);
    tcase_add_test(tests, scaling_heats_keys_or_adds_some);
    tcase_add_test(tests, fractions_keep_the_expected_total);
    tcase_add_loop_test(tests, rows_with_keys_spread_over_their_interval, 0, 2);
    tcase_add_test(tests, a_tenants_keys_can_be_its_own);
    tcase_add_test(tests, the_spool_gives_one_order_whatever_came_in);
    tcase_add_loop_test(tests, a_series_becomes_steps, 0, G_N_ELEMENTS(SERIES));
    tcase_add_test(tests, a_series_takes_what_ifs_jitter_costs_and_bursts);
}
