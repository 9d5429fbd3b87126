/* `plan` against arithmetic, and its search against functions whose answers are known. */
#include "support.h"

#include "base/random.h"
#include "study/search.h"
#include <gsl/gsl_randist.h>
#include <math.h>

static void write_scenario(const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    test_write("s.json", json);
}

static cJSON *plan(int status, const char *arguments) {
    g_auto(test_outcome) run = test_shell("tenantsim plan s.json -o - %s", arguments);
    ck_assert_msg(run.status == status, "status %d: %s", run.status, run.err);
    cJSON *answer = json_parse(run.out, "plan", NULL);
    ck_assert_ptr_nonnull(answer);
    return answer;
}

#define assert_between(value, low, high)                                                           \
    ck_assert_msg((value) >= (low) && (value) <= (high), "%s is %g", #value, value)

/* The share of a Poisson count that lies beyond `room`. */
static double overflow(double mean, double room) {
    double beyond = 0;
    for (unsigned n = (unsigned)room + 1; n < 3 * mean + 50; n++) {
        beyond += (n - room) * gsl_ran_poisson_pdf(n, mean);
    }
    return beyond / mean;
}

static const char EVEN_LOAD[] =
    "{'duration': '1h', 'tenants': {'app': {'rate': 300, 'ru': 50, 'retries': 0}},"
    " 'models': {'phase1': {'partitions': 4}, 'phase3': {}},"
    " 'expect': {'models.phase1.failure_rate': {'max': 0.01}}}";

START_TEST(the_least_throughput_covers_chance_peaks) {
    ck_assert(overflow(75, 16600 / 200.0) > 0.01 && overflow(75, 16900 / 200.0) < 0.01);
    write_scenario(EVEN_LOAD);
    g_autoptr(cJSON) answer = plan(0, "--min models.phase1.throughput");
    assert_between(test_number(answer, "value"), 16600, 16900);
    assert_between(test_number(answer, "beyond.value") / test_number(answer, "value"), 0.99,
                   0.9999);
    assert_contains(test_text(answer, "beyond.reason"), "models.phase1.failure_rate");
    ck_assert_int_eq(cJSON_GetArraySize(json_get(answer, "gaps")), 0);
}
END_TEST

/* 15,000 RU/s is sized at 21,500, which is 107.5 requests a second for each partition. */
START_TEST(capacity_stays_at_its_first_size_while_traffic_grows) {
    write_scenario(EVEN_LOAD);
    g_autoptr(cJSON) answer = plan(0, "--max tenants.app.scale --model phase1");
    double mean = 75 * test_number(answer, "value");
    ck_assert(overflow(mean * 0.99, 107.5) < 0.01 && overflow(mean * 1.02, 107.5) > 0.01);
}
END_TEST

/* 17,000 RU/s fits two partitions, but on three the widest needs a third of the throughput to
 * cover 8,500. */
START_TEST(it_looks_past_an_uneven_split_and_reports_the_gap) {
    write_scenario("{'duration': '10m', 'tenants': {'app': {'rate': 17000, 'retries': 0}},"
                   " 'models': {'phase1': {'throughput': [[0, 18000], ['1m', 21000]],"
                   " 'partitions': 2, 'split_time': '1m'}}}");
    g_autoptr(cJSON) answer = plan(0, "--min models.phase1.throughput.1.1");
    assert_between(test_number(answer, "value"), 17000 * 0.99, 17000 * 1.01);
    ck_assert_int_eq(cJSON_GetArraySize(json_get(answer, "gaps")), 1);
    assert_between(test_number(answer, "gaps.0.from"), 20001, 20200);
    assert_between(test_number(answer, "gaps.0.to"), 25500 * 0.96, 25500);
}
END_TEST

/* A key of 5,500 RU/s fits only while throughput / ceil(throughput / 6,000) is above that. */
START_TEST(it_finds_the_lowest_tooth_when_partitions_follow_throughput) {
    write_scenario("{'duration': '10m', 'models': {'phase1': {'throughput': 20000}},"
                   " 'tenants': {'app': {'rate': 5500, 'key': 'k', 'retries': 0}}}");
    g_autoptr(cJSON) answer = plan(0, "--min models.phase1.throughput");
    assert_between(test_number(answer, "value"), 5500 * 0.99, 5500 * 1.01);
    assert_between(test_number(answer, "gaps.0.from"), 6001, 6060);
    assert_between(test_number(answer, "gaps.0.to"), 11000 * 0.97, 11000);
}
END_TEST

START_TEST(it_counts_partitions_in_whole_numbers) {
    write_scenario("{'duration': '10m', 'tenants': {'app': {'rate': 6200, 'ru': 10}},"
                   " 'models': {'old': {'type': 'phase3', 'capacity': 'serverless-legacy'}}}");
    g_autoptr(cJSON) answer = plan(0, "--min models.old.partitions");
    ck_assert_double_eq(test_number(answer, "value"), ceil(62000 / 5000.0));
    ck_assert_double_eq(test_number(answer, "beyond.value"), 12);
}
END_TEST

/* Demand is 5,000 RU/s and grows by 50 a minute, so the minute around 100m has none to spare. */
START_TEST(it_says_how_long_growth_fits) {
    write_scenario("{'duration': '10m', 'tenants': {'app': {'rate': [[0, 5000], ['200m', 15000]]}},"
                   " 'models': {'phase1': {'throughput': 10000, 'partitions': 1}},"
                   " 'expect': {'models.phase1.headroom.aggregate': {'min': 0}}}");
    g_autoptr(cJSON) answer = plan(0, "--max duration --between 10m,4h --probes 1");
    assert_between(test_number(answer, "value"), 99 * 60, 102 * 60);
}
END_TEST

START_TEST(more_seeds_ask_for_more_and_state_their_confidence) {
    write_scenario(EVEN_LOAD);
    const char *question = "--min models.phase1.throughput --set duration=20 --probes 1";
    g_autoptr(cJSON) one = plan(0, question);
    g_autofree char *alone = g_strconcat(question, " --seeds 59 --jobs 1", NULL);
    g_autofree char *together = g_strconcat(question, " --seeds 59 --jobs 3", NULL);
    g_autoptr(cJSON) many = plan(0, alone);
    g_autoptr(cJSON) again = plan(0, together);
    ck_assert(cJSON_Compare(many, again, true));
    ck_assert_double_gt(test_number(many, "value"), test_number(one, "value"));
    assert_between(test_number(many, "seeds.chance"), 0.95, 0.951);
    g_auto(test_outcome) check = test_shell(
        "for seed in $(seq 59); do tenantsim check s.json --seed $seed --set duration=20 "
        "--set models.phase1.throughput=%.0f || exit 1; done",
        test_number(many, "value"));
    ck_assert_int_eq(check.status, 0);
}
END_TEST

START_TEST(it_says_why_no_value_works) {
    write_scenario("{'duration': '10m', 'tenants': {'app': {'rate': 300, 'ru': 50, 'key': 'k'}}}");
    g_autoptr(cJSON) answer = plan(1, "--min models.phase1.throughput");
    ck_assert(cJSON_IsNull(json_get(answer, "value")));
    g_auto(test_outcome) run = test_shell("tenantsim plan s.json --min models.phase1.throughput");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.out, "SEV2 for app");
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"--min models.phase1.thruput", "the nearest is \"throughput\""},
    {"--min models.phase1.qos", "is not one number"},
    {"--max tenants.ap.scale", "the nearest is \"app\""},
    {"--min models.phase3.throughput", "serverless"},
    {"--min models.phase1.throughput --model phase3", "--model"},
    {"--min models.phase1.throughput --between 9,1", "--between"},
    {"--min models.phase1.throughput --between 1,000,20,000", "LOW,HIGH"},
    {"--min duration --max duration", "one question"},
    {"--between 1,2", "needs --min or --max"},
    {"--max tenants.app.scale --set expect.models.phase1.faild.max=1", "matches nothing"},
    {"-o s.json", "is also an input"},
};

START_TEST(bad_questions_are_refused) {
    write_scenario(EVEN_LOAD);
    g_auto(test_outcome) run =
        test_shell("tenantsim plan s.json --set duration=5 %s", REFUSALS[_i][0]);
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, REFUSALS[_i][1]);
}
END_TEST

/* Login asks for 4,000 RU/s throughout, and export for 8,000 from minute 4. */
START_TEST(the_standard_answers_match_arithmetic) {
    write_scenario("{'duration': '12m', 'tenants': {"
                   " 'log.in': {'tier': 'critical', 'rate': 4000},"
                   " 'tiny': {'rate': 100},"
                   " 'export': {'tier': 'offline', 'rate': [['4m', 0], ['4m', 8000]]}},"
                   " 'models': {'phase1': {'throughput': 10000, 'partitions': 2}, 'phase2': {}}}");
    g_autoptr(cJSON) answer = plan(0, "--set 'tenants.*.retries=1' --probes 1");
    const cJSON *shared = json_find(answer, "models.phase1");
    const cJSON *apart = json_find(answer, "models.phase2");
    ck_assert_double_eq(test_number(shared, "first_sev_s"), 240);
    assert_between(test_number(shared, "containers.shared.least.value"), 12000, 12500);
    assert_between(test_number(shared, "tenants.export.room"), 0.96 * 5900 / 8000, 5900 / 8000.0);
    ck_assert(cJSON_IsNull(json_find(shared, "tenants.tiny.room")));
    ck_assert_str_eq(test_text(shared, "move_out.tenant"), "export");
    ck_assert_double_eq(test_number(shared, "move_out.after.tenant_minutes"), 0);

    ck_assert(cJSON_IsNull(json_get(apart, "first_sev_s")));
    assert_between(test_number(apart, "containers.log.in.least.value"), 4000, 4200);
    ck_assert_double_eq(test_number(apart, "containers.tiny.least.value"), 400);
    assert_between(test_number(apart, "tenants.log.in.room"), 0.96 * 5800 / 4000, 5800 / 4000.0);
    ck_assert(cJSON_IsNull(json_get(apart, "move_out")));
    g_auto(test_outcome) text = test_shell("tenantsim plan s.json --probes 1 --model phase1 -j2");
    assert_contains(text.out, "move export out of shared");
}

/* QoS leaves it 6,000 RU/s, and it starves once over half of what it sends fails. */
START_TEST(an_offline_tenant_has_room_until_it_starves) {
    write_scenario("{'duration': '10m', 'tenants': {'app': {'rate': 4000},"
                   " 'export': {'tier': 'offline', 'rate': 4000, 'retries': 0}},"
                   " 'models': {'phase1': {'throughput': 10000, 'partitions': 1, 'qos': true}}}");
    g_autoptr(cJSON) answer = plan(0, "--probes 1");
    assert_between(test_number(answer, "models.phase1.tenants.export.room"), 2.9, 3.02);
}
END_TEST

START_TEST(the_standard_answers_add_partitions_and_keep_to_the_floor) {
    write_scenario(
        "{'duration': '10m', 'tenants': {'busy': {'rate': 25000},"
        " 'cold': {'rate': 10, 'storage': '1250GB'}}, 'models': {'phase2': {'containers':"
        " {'busy': {'throughput': 10000, 'partitions': 1}}}}}");
    g_autoptr(cJSON) answer = plan(0, "--probes 1");
    const cJSON *containers = json_find(answer, "models.phase2.containers");
    assert_between(test_number(containers, "busy.least.value"), 25000, 25500);
    ck_assert_double_eq(test_number(containers, "busy.least.partitions"), 3);
    ck_assert_double_eq(test_number(containers, "cold.least.value"), 1300);
    ck_assert_double_eq_tol(test_number(containers, "cold.least.monthly_usd"),
                            720 * 13 * 0.008 + 1250 * 0.25, 5);
}
END_TEST

/* Each region gets half of the 8,000 RU/s, and is sized at 5,800. */
START_TEST(a_container_is_planned_once_for_all_its_regions) {
    write_scenario("{'duration': '10m', 'regions': {'us': {}, 'eu': {}},"
                   " 'tenants': {'app': {'rate': 8000}}, 'models': {'phase1': {}}}");
    g_autoptr(cJSON) answer = plan(0, "--probes 1");
    const cJSON *model = json_find(answer, "models.phase1");
    double least = test_number(model, "containers.shared.least.value");
    ck_assert_int_eq(cJSON_GetArraySize(json_get(model, "containers")), 1);
    assert_between(least, 4000, 4200);
    ck_assert_double_eq_tol(test_number(model, "containers.shared.least.monthly_usd"),
                            2 * 720 * least / 100 * 0.008, 0.01);
    assert_between(test_number(model, "tenants.app.room"), 0.96 * 5800 / 4000, 5800 / 4000.0);
}
END_TEST

/* Returns how many values it tried. */
static size_t search_for(search *s, double from, double to) {
    for (double value; !isnan(value = search_next(s));) {
        ck_assert(value >= s->low && value <= s->high && s->probes.count < 300);
        bool holds = value >= from && value <= to;
        search_record(s, (probe){value, holds ? NULL : g_strdup("no"), .kind = value < from});
    }
    return s->probes.count;
}

START_TEST(the_search_ends_within_one_percent_in_few_steps) {
    rng stream = {7};
    for (int i = 0; i < 2000; i++) {
        double edge = pow(10, 8 * random_uniform(&stream) - 2);
        double start = edge * pow(4, 2 * random_uniform(&stream) - 1);
        bool least = i % 2, band = i % 4 > 1;
        search s = {least ? SEARCH_LEAST : SEARCH_GREATEST, 0, 1e12, start,
                    .budget = band ? 200 : 13};
        double far = band ? 1.03 : INFINITY;
        size_t tried = search_for(&s, least ? edge : edge / far, least ? edge * far : edge);
        ck_assert(band || tried <= 14);
        ck_assert_ptr_nonnull(search_best(&s));
        ck_assert_double_le(fabs(log(search_best(&s)->value / edge)), log(1.01));
        search_clear(&s);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_offline_tenant_has_room_until_it_starves);
    tcase_add_test(tests, the_least_throughput_covers_chance_peaks);
    tcase_add_test(tests, capacity_stays_at_its_first_size_while_traffic_grows);
    tcase_add_test(tests, it_looks_past_an_uneven_split_and_reports_the_gap);
    tcase_add_test(tests, it_finds_the_lowest_tooth_when_partitions_follow_throughput);
    tcase_add_test(tests, it_counts_partitions_in_whole_numbers);
    tcase_add_test(tests, it_says_how_long_growth_fits);
    tcase_add_test(tests, more_seeds_ask_for_more_and_state_their_confidence);
    tcase_add_test(tests, it_says_why_no_value_works);
    tcase_add_loop_test(tests, bad_questions_are_refused, 0, G_N_ELEMENTS(REFUSALS));
    tcase_add_test(tests, the_standard_answers_match_arithmetic);
    tcase_add_test(tests, the_standard_answers_add_partitions_and_keep_to_the_floor);
    tcase_add_test(tests, a_container_is_planned_once_for_all_its_regions);
    tcase_add_test(tests, the_search_ends_within_one_percent_in_few_steps);
}
