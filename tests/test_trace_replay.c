/* Traces through the models, as a user runs them. */
#include "trace_support.h"

#include <math.h>

static cJSON *replay(const char *arguments) {
    g_auto(test_outcome) outcome = test_shell("tenantsim replay %s -o out.json", arguments);
    ck_assert_msg(outcome.status == 0, "%s", outcome.err);
    return json_read_file(test_path("out.json"), NULL);
}

static const char MAKE_LOG[] =
    "awk 'BEGIN { for (i = 0; i < 20000; i++) printf \"%d,t%d,u%d,%.2f\\n\", i / 200, rand() * 5,"
    " 300 * rand() ^ 3, rand() * 200 }' >rows; echo time,tenant,key,ru >head; cat head rows "
    ">log.csv";

static const char *const WHAT_IFS[] = {
    "", "--set trace.scale=2.5 --set trace.speed=1.5 --set trace.scale_by=keys",
    "--set models.phase1.partition_key=platform --set trace.interval=10 --set trace.burstiness=1"};

START_TEST(neither_row_order_nor_jobs_show_in_the_result) {
    g_auto(test_outcome) same =
        test_shell("%s; tenantsim replay log.csv %s --jobs 1 -o a.json && sort -t, -k4 rows | cat "
                   "head - >log.csv"
                   " && tenantsim replay log.csv %s --jobs 3 -o b.json && cmp a.json b.json",
                   MAKE_LOG, WHAT_IFS[_i], WHAT_IFS[_i]);
    ck_assert_msg(same.status == 0, "%s", same.err);
    g_autoptr(cJSON) result = json_read_file(test_path("a.json"), NULL);
    ck_assert_double_gt(test_number(result, "models.phase1.throttled"), 0);
    ck_assert_double_eq(test_number(result, "models.phase3.requests"),
                        test_number(result, "trace.requests"));
}

START_TEST(a_hot_key_is_held_to_its_partitions_limit) {
    g_auto(test_outcome) made = test_shell("(echo time,tenant,key,ru,count; seq 0 119 | sed "
                                           "'s|.*|&,a,hot,10,1500\\n&,b,,1,1|') >log.csv");
    g_autoptr(cJSON) result = replay("log.csv --set tenants.a.retries=0 --set tenants.b.retries=0");
    ck_assert_double_eq_tol(test_number(result, "models.phase3.tenants.a.failure_rate"), 1 / 3.0,
                            1e-3);
    ck_assert_double_eq(test_number(result, "models.phase3.tenants.b.failed"), 0);
}

/* Two tenants put 9,000 RU/s on a partition, on one key or on two. */
START_TEST(load_splits_a_partition_unless_one_key_makes_it) {
    g_auto(test_outcome) made =
        test_shell("(echo time,tenant,key,ru,count; seq 0 419 | sed "
                   "'s|.*|&,a,k,1,7900\\n&,b,%s,1,400\\n&,b,j,1,700|') >log.csv",
                   _i ? "k" : "i");
    g_autoptr(cJSON) result = replay("log.csv --model phase3 --set models.phase3.partitions=1 "
                                     "--set models.phase3.split_time=1m");
    ck_assert_double_eq(test_number(result, "models.phase3.containers.shared.splits"), !_i);
    ck_assert_double_eq_tol(test_number(result, "models.phase3.normalized_ru"), 0.9, 1e-9);
}

START_TEST(a_launch_lies_over_recorded_traffic) {
    write_log("time,tenant,count\n0,old,100\n59,old,100\n");
    g_autoptr(cJSON) result = replay("log.csv --set tenants.new.rate=1000");
    ck_assert_double_eq(test_number(result, "models.phase2.tenants.old.requests"), 200);
    ck_assert_double_eq_tol(test_number(result, "models.phase2.tenants.new.requests"), 60000, 1200);
}

START_TEST(no_output_overwrites_a_trace) {
    write_log("time\n0\n");
    g_auto(test_outcome) outcome = test_shell(
        "for c in replay fit; do tenantsim $c log.csv -o ./log.csv; echo $?; done; cat log.csv");
    ck_assert_str_eq(outcome.out, "2\n2\ntime\n0\n");
}

static const struct {
    const char *file, *options, *figure;
    double value;
} REAL_TRACES[] = {{"elastic_web_access.csv",
                    "--set trace.columns.tenant=section --set trace.columns.key=client",
                    "models.phase1.tenants.blog.requests", 1934},
                   {"azure_llm_2023_conv.csv", "--set trace.columns.ru=ContextTokens",
                    "models.phase1.ru_offered", 22361870},
                   {"azure_llm_2023_code.csv", "", "models.phase1.requests", 8819},
                   {"cosmos_partition_key_ru.jsonl", "", "models.phase2.ru_offered", 76.483824},
                   {"cosmos_partition_key_ru.jsonl", "", "trace.keys", 9},
                   {"cosmos_data_plane.jsonl", "", "models.phase3.ru_offered", 303.87},
                   {"servegen_m_large_client_rates.csv",
                    "--set trace.columns.tenant=client --model phase1 --resolution flow",
                    "models.phase1.containers.shared.peak_demand", 582.9912454}};

START_TEST(a_real_trace_gives_its_known_totals) {
    g_autofree char *name = g_strconcat("traces/", REAL_TRACES[_i].file, NULL);
    const char *path = test_shared(name);
    if (!path) return;
    g_autofree char *arguments = g_strdup_printf("'%s' %s", path, REAL_TRACES[_i].options);
    g_autoptr(cJSON) result = replay(arguments);
    ck_assert_double_eq_tol(test_number(result, "%s", REAL_TRACES[_i].figure),
                            REAL_TRACES[_i].value, 1e-6);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, neither_row_order_nor_jobs_show_in_the_result, 0,
                        G_N_ELEMENTS(WHAT_IFS));
    tcase_add_test(tests, a_hot_key_is_held_to_its_partitions_limit);
    tcase_add_loop_test(tests, load_splits_a_partition_unless_one_key_makes_it, 0, 2);
    tcase_add_test(tests, a_launch_lies_over_recorded_traffic);
    tcase_add_test(tests, no_output_overwrites_a_trace);
    tcase_add_loop_test(tests, a_real_trace_gives_its_known_totals, 0, G_N_ELEMENTS(REAL_TRACES));
}
