/* Curves, feeds, the calendar and keyspaces, against plain sums. */
#include "support.h"

#include "catalog.h"
#include "engine/world/source.h"
#include "traffic/calendar.h"
#include "traffic/curve.h"

static const ts_point POINTS[] = {{10, 0}, {20, 4}, {20, 1}, {30, 1}, {40, 0}};
static const ts_curve CURVE = {POINTS, G_N_ELEMENTS(POINTS)};

START_TEST(a_curve_has_lines_steps_and_flat_ends) {
    ck_assert_double_eq(curve_at(CURVE, 15), 2);
    ck_assert_double_eq(curve_at(CURVE, 20), 1);
    ck_assert_double_eq(curve_before(CURVE, 20), 4);
    ck_assert_double_eq(curve_at(CURVE, 99), 0);
    ck_assert_double_eq(curve_integral(CURVE, 0, 99), 20 + 10 + 5);
    ck_assert_double_eq(curve_integral(CURVE, 15, 25), 15 + 5);
    ck_assert_double_eq(curve_reaches(CURVE, 0, 3), 17.5);
    ck_assert(isinf(curve_reaches(CURVE, 20, 3)));
    ck_assert_double_eq(curve_rises(CURVE, 0), 10);
    ck_assert(isinf(curve_rises(CURVE, 40)));
}

START_TEST(a_feed_repeats_and_swings) {
    feed f = {.rate = CURVE, .repeat_s = 50, .scale = 2, .growth_max = 1};
    span across = span_between(25, 65);
    ck_assert_double_eq(feed_requests(&f, &across), 2 * (5 + 5 + 5));
    ck_assert_double_eq(feed_next_active_s(&f, 145), 160);
    ck_assert_double_eq(feed_next_point_s(&f, 61), 70);
    feed_add_daily(&f, 0.5, 45 + DAY_S / 2.0);
    ck_assert_double_eq_tol(feed_requests(&f, &across), 15, 1e-9);
    ck_assert_double_eq_tol(feed_rate_max(&f), 2 * 1.5 * 4, 1e-9);
}

START_TEST(zipf_sums_match_the_terms) {
    static const double EXPONENTS[] = {0, 0.5, 0.999999, 1, 1.2, 3};
    for (size_t i = 0; i < G_N_ELEMENTS(EXPONENTS); i++) {
        double sum = 0;
        for (int rank = 100000; rank > 7; rank--) sum += pow(rank, -EXPONENTS[i]);
        ck_assert_double_eq_tol(zipf_sum(EXPONENTS[i], 7, 100000) / sum, 1, 1e-9);
    }
    ck_assert_double_eq_tol(zipf_sum(2, 0, 1e12), M_PI * M_PI / 6, 1e-9);
}

START_TEST(placed_keys_lie_at_their_hashes) {
    key_cache *cache = key_cache_new();
    uint64_t low = POSITION_END / 7, high = POSITION_END / 3;
    double sum = 0;
    for (int rank = 3; rank <= 1234; rank++) {
        g_autofree char *text = g_strdup_printf("user-%d", rank);
        uint64_t position = key_position(text, strlen(text));
        if (low <= position && position < high) sum += 1.0 / rank;
    }
    ck_assert_double_eq_tol(placed_weight(key_cache_get(cache, "user-", 1, 2, 1234), low, high),
                            sum, 1e-12);
    key_cache_free(cache);
}

static double share_within(const key_source *s, uint64_t low, uint64_t high) {
    source_part part = source_within(s, low, high);
    for (size_t i = 0; i < part.named_count; i++) part.unnamed_share += part.named[i].share;
    return part.unnamed_share;
}

START_TEST(a_source_s_parts_add_up_wherever_it_is_cut) {
    key_cache *cache = key_cache_new();
    keyspace_spec space = {"u", 1e9, 1.1};
    for (int kind = 0; kind < 3; kind++) {
        key_source s = source_new(
            (keys_spec){.keyspace = &space, .subkeys = kind == 1, .after_rank = kind == 2}, NULL);
        source_place_data(&s, 1e-3, cache);
        uint64_t cuts[] = {POSITION_END / 3, key_position("u-1", 3), key_position("u-2", 3) + 1};
        for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
            ck_assert_double_eq_tol(
                share_within(&s, 0, cuts[i]) + share_within(&s, cuts[i], POSITION_END), 1, 1e-8);
        }
        source_clear(&s);
    }
    key_cache_free(cache);
}

static scenario *read_members(const char *members) {
    g_autoptr(cJSON) document = test_json("{'duration': '2d', %s}", members);
    scenario *s = scenario_read(document, "test", ".", &BUILT_IN_CATALOG, NULL);
    ck_assert(s && scenario_check_tenants(s, NULL));
    return s;
}

START_TEST(the_calendar_passes_over_silence) {
    g_autoptr(scenario) s = read_members("'tenants': {'a': {'repeat': '1d', 'rate': "
                                         "[[7230, 0], [7230, 5], [7290, 5], [7290, 0]]}}");
    g_autoptr(traffic) t = traffic_new(s, NULL);
    calendar days;
    calendar_start(&days, t);
    double requests = 0;
    int opened = 0;
    for (int64_t minute; (minute = calendar_next_minute(&days)) != INT64_MAX; opened++) {
        calendar_open(&days, minute);
        requests += days.requests[0];
    }
    calendar_clear(&days);
    ck_assert_double_eq(requests, 2 * 60 * 5);
    ck_assert_int_le(opened, 6);
}

START_TEST(arrivals_have_the_variance_of_their_bursts) {
    g_autoptr(scenario) s = read_members("'tenants': {'a': {'rate': 50, 'burstiness': 0.2}}");
    g_autoptr(traffic) t = traffic_new(s, NULL);
    double sum = 0, squares = 0, seconds = 1000 * MINUTE_S;
    for (int64_t minute = 0; minute < 1000; minute++) {
        arrivals drawn;
        traffic_draw(t, t->feeds.at, minute, &drawn);
        for (size_t i = 0; i < MINUTE_S; i++) {
            sum += drawn.in_second[i];
            squares += pow(drawn.in_second[i] - 50, 2);
        }
    }
    ck_assert_double_eq_tol(sum / seconds, 50, 0.25);
    ck_assert_double_eq_tol(squares / seconds, 50 + 10 * 10, 5);
}

START_TEST(a_spread_of_costs_has_the_stated_moments) {
    g_autoptr(scenario) s = read_members("'tenants': {'a': {'rate': 1, 'ru': 10, 'ru_spread': 5}}");
    g_autoptr(traffic) t = traffic_new(s, NULL);
    double shares = 0, mean = 0, variance = 0;
    for (const stream *part = t->streams.at; part < t->streams.at + t->streams.count; part++) {
        shares += part->share;
        mean += part->share * part->ru;
        variance += part->share * pow(part->ru - 10, 2);
    }
    ck_assert_double_eq_tol(shares, 1, 1e-12);
    ck_assert_double_eq_tol(mean, 10, 1e-9);
    ck_assert_double_eq_tol(sqrt(variance), 50, 1e-5);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_curve_has_lines_steps_and_flat_ends);
    tcase_add_test(tests, a_feed_repeats_and_swings);
    tcase_add_test(tests, zipf_sums_match_the_terms);
    tcase_add_test(tests, placed_keys_lie_at_their_hashes);
    tcase_add_test(tests, a_source_s_parts_add_up_wherever_it_is_cut);
    tcase_add_test(tests, the_calendar_passes_over_silence);
    tcase_add_test(tests, arrivals_have_the_variance_of_their_bursts);
    tcase_add_test(tests, a_spread_of_costs_has_the_stated_moments);
}
