/* The SEV rule and the figures beside it, against arithmetic, at both resolutions. */
#include "metrics/peak.h"
#include "one_model.h"
#include <math.h>

static const char ONE[] = "'type': 'phase1', 'throughput': 10000, 'partitions': 1";

START_TEST(a_tenant_sets_its_own_threshold) {
    g_autoptr(cJSON) result =
        run(_i, ONE,
            "'duration': '10m', 'tenants': {'strict': {'rate': 125, 'ru': 50, 'retries': 0}, "
            "'lax': {'rate': 125, 'ru': 50, 'retries': 0, 'sev_threshold': 0.3}}");
    ck_assert_double_eq_tol(figure("tenants.lax.failure_rate"), 0.2, 0.01);
    ck_assert(!json_find(result, "models.m.sev.incidents.0.tenants.lax"));
    ck_assert_double_eq(figure("sev.incidents.0.tenants.strict.minutes"), 10);
    ck_assert_double_eq(figure("toil.pages"), 1);
}

START_TEST(failures_pass_along_dependencies_once) {
    g_autoptr(cJSON) result =
        run(_i, "'type': 'phase2', 'throughput': 1000",
            "'duration': '10m', 'tenants': {"
            "'login': {'rate': 200, 'ru': 10, 'retries': 0, 'depends_on': 'chat'}, "
            "'files': {'rate': 100, 'depends_on': 'login'}, "
            "'chat': {'tier': 'critical', 'rate': 100, 'depends_on': ['files', 'login']}, "
            "'apart': {'rate': 400}}");
    ck_assert_double_eq(figure("sev.count"), 1);
    ck_assert_double_eq(figure("sev.sev1"), 1);
    ck_assert_str_eq(test_text(result, "models.m.sev.incidents.0.container"), "login");
    ck_assert_double_eq_tol(figure("sev.incidents.0.tenants.chat.failure_rate"), 0.5, 0.01);
    ck_assert_double_eq(figure("tenants.chat.failed"), 0);
    ck_assert_double_eq(figure("sev.incidents.0.blast_radius.tenants"), 3);
    ck_assert_double_eq_tol(figure("sev.incidents.0.blast_radius.request_share"), 0.5, 0.01);
    ck_assert_double_eq(figure("toil.containers"), 4);
}

/* One partition in 200 is asked for twice its limit, which is 0.25% of the tenant's requests. */
START_TEST(a_dead_partition_shows_and_can_be_a_sev) {
    for (int strict = 0; strict < 2; strict++) {
        g_autofree char *rest = g_strdup_printf(
            "'duration': '6m', 'sev': {'partition': %s}, 'tenants': {"
            "'app': {'rate': 20000, 'ru': 10, 'retries': 0}, "
            "'hot': {'tier': 'offline', 'key': 'x', 'rate': 380, 'ru': 50, 'retries': 0}}",
            strict ? "0.2" : "null");
        g_autoptr(cJSON) result =
            run(_i, "'type': 'phase1', 'throughput': 2000000, 'partitions': 200", rest);
        ck_assert_double_eq(figure("sev.count"), strict);
        ck_assert_double_eq_tol(figure("tenants.app.failure_rate"), 0.0025, 0.0002);
        ck_assert_double_eq_tol(figure("tenants.app.worst_partition.failure_rate"), 0.5, 0.04);
        ck_assert_double_eq_tol(figure("tenants.app.worst_partition.range.1") -
                                    figure("tenants.app.worst_partition.range.0"),
                                0.005, 1e-9);
        ck_assert_str_eq(test_text(result, "models.m.throttled_keys.0.key"), "x");
        ck_assert_double_eq_tol(figure("throttled_keys.0.throttled"), 190 * 360, 3000);
        ck_assert_double_eq(figure("normalized_ru"), 1);
    }
}

START_TEST(an_offline_tenant_is_starved_without_a_sev) {
    g_autoptr(cJSON) result =
        run(_i, "'type': 'phase3', 'partitions': 1",
            "'duration': '10m', 'tenants': {'chat': {'rate': 120, 'ru': 50}, "
            "'export': {'tier': 'offline', 'rate': 280, 'ru': 50, 'retries': 0}}");
    ck_assert(cJSON_IsTrue(json_find(result, "models.m.tenants.export.starved")));
    ck_assert(cJSON_IsFalse(json_find(result, "models.m.tenants.chat.starved")));
    ck_assert(cJSON_IsNull(json_find(result, "models.m.tenants.chat.worst_partition")));
    ck_assert_double_eq(figure("sev.count"), 0);
    ck_assert_double_eq_tol(figure("headroom.aggregate"), -1, 0.06);
    ck_assert_double_eq_tol(figure("headroom.high_priority"), 0.4, 0.03);
    ck_assert_double_lt(figure("headroom.second"), -1.1);
}

/* Each run is 4,000 inserts of 5.52 RU at 400 RU/s, and the last is cut short. */
START_TEST(a_late_job_is_a_sev3) {
    g_autoptr(cJSON) result =
        run(_i, "'type': 'phase1', 'throughput': 400",
            "'duration': 630, 'tenants': {'load': {'tier': 'offline', 'ru': 5.52, 'job': "
            "{'requests': 4000, 'workers': 10, 'every': '5m', 'deadline': 40}}}");
    ck_assert_double_eq_tol(figure("tenants.load.jobs.1.duration_s"), 55, 1.5);
    ck_assert_double_eq_tol(figure("tenants.load.jobs.1.late_s"), 15, 1.5);
    ck_assert(cJSON_IsNull(json_find(result, "models.m.tenants.load.jobs.2.finish_s")));
    ck_assert_double_eq_tol(figure("tenants.load.jobs.2.done_share"), 30 / 55.2, 0.02);
    ck_assert_double_eq(figure("tenants.load.job.runs"), 3);
    ck_assert_double_eq(figure("tenants.load.job.late"), 2);
    ck_assert_double_eq(figure("sev.sev3"), 2);
    ck_assert_double_eq(figure("sev.causes.under_provisioned"), 2);
    ck_assert_double_eq(figure("sev.incidents.1.start_s"), 340);
    ck_assert_double_eq(figure("toil.pages"), 0);
}

/* 100 requests a second on each of 4 partitions: the highest of a minute's 240 counts is 129. */
START_TEST(normalized_ru_is_the_busiest_second_of_a_partition) {
    g_autoptr(cJSON) result = run(_i, "'type': 'phase1', 'throughput': 40000, 'partitions': 4",
                                  "'duration': '4h', 'tenants': {'app': {'rate': 400, 'ru': 20}}");
    double sum = 0;
    for (int minute = 0; minute < 240; minute++) {
        sum += test_number(result, "models.m.series.normalized_ru.%d", minute);
    }
    ck_assert_double_eq_tol(sum / 240, 129.3 * 20 / 10000, 0.005);
}

static const double RATES[] = {0.001, 0.05, 1, 3.9, 4.1, 19, 21, 5000};

START_TEST(peak_estimates_agree_with_drawing_every_interval) {
    enum { TRIALS = 4000, RU = 7 };
    double rate = RATES[_i / 2], interval_s = _i % 2 ? 5 : 1, simulated = 0, drawn = 0;
    second_moments second = {rate * RU, rate * RU * RU, rate * RU * RU * RU};
    rng draws = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        double most = 0;
        for (int i = 0; i < 60 / (int)interval_s; i++) {
            most = fmax(most, random_poisson(&draws, rate * interval_s));
        }
        simulated += most * RU / interval_s / TRIALS;
        drawn += peak_drawn(second, interval_s, 60, &draws) / TRIALS;
    }
    double tolerance = 0.04 * (simulated - second.mean_ru) + 0.02 * RU / interval_s;
    ck_assert_double_eq_tol(drawn, simulated, tolerance);
    ck_assert_double_eq_tol(peak_expected(second, interval_s, 60), simulated, tolerance);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_tenant_sets_its_own_threshold, 0, 2);
    tcase_add_loop_test(tests, failures_pass_along_dependencies_once, 0, 2);
    tcase_add_loop_test(tests, a_dead_partition_shows_and_can_be_a_sev, 0, 2);
    tcase_add_loop_test(tests, an_offline_tenant_is_starved_without_a_sev, 0, 2);
    tcase_add_loop_test(tests, a_late_job_is_a_sev3, 0, 2);
    tcase_add_loop_test(tests, normalized_ru_is_the_busiest_second_of_a_partition, 0, 2);
    tcase_add_loop_test(tests, peak_estimates_agree_with_drawing_every_interval, 0,
                        2 * G_N_ELEMENTS(RATES));
}
