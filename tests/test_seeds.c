/* Many seeds: means, intervals and chances. */
#include "support.h"

#include "catalog.h"
#include "study/seeds.h"
#include <math.h>

static cJSON *near_the_limit(double seed) {
    return test_json(
        "{'duration': '2m', 'seed': %.0f, 'sev': {'for': '1m'},"
        " 'tenants': {'app': {'rate': 15.5, 'ru': 500, 'retries': 0}, 'b': {'rate': 1}},"
        " 'models': {'phase1': {'throughput': 10000, 'partitions': 1}, 'phase2': {}}}",
        seed);
}

static cJSON *run_seeds(cJSON *document, unsigned count, unsigned jobs) {
    run_request request = {document, "test.json", ".", .catalog = &BUILT_IN_CATALOG, .jobs = jobs};
    cJSON *result = seeds_run(&request, count, NULL);
    ck_assert_ptr_nonnull(result);
    cJSON_Delete(document);
    return result;
}

START_TEST(the_summary_is_that_of_the_single_runs) {
    enum { COUNT = 10 };
    g_autoptr(cJSON) result = run_seeds(near_the_limit(5), COUNT, 3);
    double sum = 0, squares = 0, with_sev = 0;
    for (int i = 0; i < COUNT; i++) {
        g_autoptr(cJSON) one = test_run(near_the_limit(5 + i), NULL);
        double failed = test_number(one, "models.phase1.tenants.app.failed");
        sum += failed;
        squares += failed * failed;
        with_sev += test_number(one, "models.phase1.sev.sev2") > 0;
        if (i == 0)
            ck_assert_double_eq(test_number(result, "models.phase1.tenants.app.failed"), failed);
    }
    const cJSON *seeds = json_find(result, "models.phase1.seeds");
    double deviation = sqrt((squares - sum * sum / COUNT) / (COUNT - 1));
    ck_assert_double_eq_tol(test_number(seeds, "tenants.app.failed.mean"), sum / COUNT, 1e-9);
    ck_assert_double_eq_tol(test_number(seeds, "tenants.app.failed.high"),
                            sum / COUNT + 2.2622 * deviation / sqrt(COUNT), 1e-3);
    ck_assert_double_eq(test_number(seeds, "chance.sev2.mean"), with_sev / COUNT);
    ck_assert_double_eq(test_number(seeds, "chance.sev1.low"), 0);
    ck_assert_double_eq_tol(test_number(seeds, "chance.sev1.high"), 0.2775, 1e-4);
}
END_TEST

/* 200 intervals miss the true mean 10 times on average, and 1 to 22 times in 99.9% of cases. */
START_TEST(intervals_cover_the_true_mean_as_often_as_they_say) {
    int missed = 0;
    for (int i = 0; i < 200; i++) {
        g_autoptr(cJSON) result =
            run_seeds(test_json("{'duration': 10, 'seed': %d, 'tenants': {'a': {'rate': 100}},"
                                " 'models': {'phase1': {}}}",
                                4 * i),
                      4, 1);
        missed += test_number(result, "models.phase1.seeds.requests.low") > 1000 ||
                  test_number(result, "models.phase1.seeds.requests.high") < 1000;
    }
    ck_assert(missed >= 1 && missed <= 22);
}
END_TEST

START_TEST(any_number_of_jobs_gives_the_same_bytes) {
    g_autoptr(cJSON) alone = run_seeds(near_the_limit(1), 30, 1);
    g_autoptr(cJSON) together = run_seeds(near_the_limit(1), 30, 4);
    g_autofree char *expected = json_print(alone), *found = json_print(together);
    ck_assert(g_str_equal(found, expected));
}
END_TEST

START_TEST(one_seed_claims_no_interval) {
    g_autoptr(cJSON) result = run_seeds(near_the_limit(1), 1, 1);
    ck_assert_int_eq(cJSON_GetArraySize(json_find(result, "models.phase1.seeds.failure_rate")), 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_summary_is_that_of_the_single_runs);
    tcase_add_test(tests, intervals_cover_the_true_mean_as_often_as_they_say);
    tcase_add_test(tests, any_number_of_jobs_gives_the_same_bytes);
    tcase_add_test(tests, one_seed_claims_no_interval);
}
