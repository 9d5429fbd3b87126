/* `sweep`: its summary, its reuse of runs, and its shards. */
#include "support.h"

#include <math.h>

#define GRID                                                                                       \
    "tenantsim sweep s.json --vary models.phase1.throughput=4000,6000,8000 "                       \
    "--vary tenants.app.retries=0,2 --seeds 4"

static void write_scenario(void) {
    test_write("s.json",
               "{\"duration\": \"6m\", \"tenants\": {\"app\": {\"rate\": 100, \"ru\": 50}},"
               " \"models\": {\"phase1\": {\"partitions\": 1}, \"phase3\": {}}}");
}

#define must_succeed(...)                                                                          \
    do {                                                                                           \
        g_auto(test_outcome) step = test_shell(__VA_ARGS__);                                       \
        ck_assert_msg(step.status == 0, "%.900s%.900s", step.out, step.err);                       \
    } while (0)

static cJSON *read_json(const char *name) {
    cJSON *json = json_read_file(test_path(name), NULL);
    ck_assert_ptr_nonnull(json);
    return json;
}

static void assert_to_do(const char *command, const char *count) {
    g_auto(test_outcome) run = test_shell("%s", command);
    ck_assert_msg(run.status == 0, "%s", run.err);
    g_autofree char *wanted = g_strdup_printf("to do here: %s\n", count);
    assert_contains(run.err, wanted);
}

START_TEST(the_summary_holds_what_single_runs_give) {
    write_scenario();
    must_succeed(GRID " -o out && test $(wc -l <out/summary.csv) = $((1 + 3 * 2 * 4 * 2))");
    g_autoptr(cJSON) summary = read_json("out/summary.json");
    ck_assert_double_eq(test_number(summary, "points.2.values.0"), 6000);
    ck_assert_double_eq(test_number(summary, "points.2.values.1"), 0);
    ck_assert_double_eq_tol(test_number(summary, "points.0.models.phase1.failure_rate.mean"), 0.2,
                            0.01);
    double sum = 0;
    for (int seed = 1; seed <= 4; seed++) {
        must_succeed("tenantsim run s.json --set models.phase1.throughput=6000 --no-series "
                     "--set tenants.app.retries=0 --seed %d -o one.json && cmp one.json out/%s",
                     seed, test_text(summary, "points.2.runs.%d", seed - 1));
        g_autoptr(cJSON) one = read_json("one.json");
        sum += test_number(one, "models.phase1.failed");
    }
    ck_assert_double_eq_tol(test_number(summary, "points.2.models.phase1.failed.mean"), sum / 4,
                            1e-9);
}
END_TEST

static bool beats(const cJSON *a, const cJSON *b) {
    double cost = test_number(a, "cost.usd.mean") - test_number(b, "cost.usd.mean");
    double harm =
        test_number(a, "sev.tenant_minutes.mean") - test_number(b, "sev.tenant_minutes.mean");
    return cost <= 0 && harm <= 0 && (cost < 0 || harm < 0);
}

START_TEST(the_frontier_is_what_nothing_beats) {
    write_scenario();
    must_succeed(GRID " -o out");
    g_autoptr(cJSON) summary = read_json("out/summary.json");
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (cJSON *point = json_find(summary, "points.0"); point; point = point->next) {
        for (cJSON *m = json_get(point, "models")->child; m; m = m->next) g_ptr_array_add(all, m);
    }
    for (size_t i = 0; i < all->len; i++) {
        bool beaten = false;
        for (size_t j = 0; j < all->len; j++) beaten |= beats(all->pdata[j], all->pdata[i]);
        ck_assert(beaten == cJSON_IsFalse(json_get(all->pdata[i], "pareto")));
    }
    ck_assert(cJSON_IsTrue(json_find(summary, "points.0.models.phase1.pareto")));
    ck_assert(cJSON_IsFalse(json_find(summary, "points.5.models.phase1.pareto")));
}
END_TEST

START_TEST(shards_and_threads_give_the_same_bytes) {
    write_scenario();
    must_succeed(GRID " --jobs 1 -o alone && " GRID
                      " --jobs 3 -o threads && diff -r alone threads");
    must_succeed("for k in 4 0 2 1; do " GRID " --shard $k/5 -o parts || exit; done;"
                 "test ! -e parts/summary.json && " GRID " --shard 3/5 -o parts &&"
                 "diff -r alone parts");
}
END_TEST

START_TEST(a_killed_sweep_resumes) {
    write_scenario();
    must_succeed("set -- " GRID " --set duration=2h --jobs 1; \"$@\" -o killed & "
                 "until ls killed/runs/*.json >/dev/null; do sleep 0.01; done; kill -9 $!; wait;"
                 "test ! -e killed/summary.json && \"$@\" -o killed 2>&1 | grep 'done: [1-9]' &&"
                 "\"$@\" -o whole && cmp whole/summary.json killed/summary.json &&"
                 "cmp whole/summary.csv killed/summary.csv");
}
END_TEST

START_TEST(only_runs_with_the_same_inputs_are_reused) {
    write_scenario();
    assert_to_do(GRID " -o out", "24");
    assert_to_do(GRID " -o out --set duration=360", "0");
    assert_to_do(GRID " -o out --seed 2", "6");
    assert_to_do("set -- out/runs/*; for f; do : >$f; done; " GRID " -o out", "24");
    assert_to_do(GRID " -o out --set tenants.app.ru=51 --shard 0/2", "12");
    must_succeed("test ! -e out/summary.json && test ! -e out/summary.csv");
    assert_to_do("cp \"$(command -v tenantsim)\" . && echo >>tenantsim && ./" GRID
                 " -o out --dry-run",
                 "24");

    const char *replay = "tenantsim sweep t.json --vary trace.scale=1,2 -o traced";
    test_write("t.json", "{\"trace\": {\"file\": \"t.csv\"}}");
    test_write("t.csv", "time,ru\n0,5\n9,5\n");
    assert_to_do(replay, "2");
    assert_to_do(replay, "0");
    test_write("t.csv", "time,ru\n0,5\n9,6\n");
    assert_to_do(replay, "2");
}
END_TEST

START_TEST(names_and_values_stay_text_in_the_csv) {
    test_write("s.json", "{\"duration\": 5, \"tenants\": {\"a\": {\"rate\": 1}},"
                         " \"models\": {\"=1+\\\"é\\\",\": {\"type\": \"phase1\"}}}");
    g_auto(test_outcome) run = test_shell("tenantsim sweep s.json --vary 'name=@x,../y' -o out "
                                          "--vary 'tenants.a.rate=[[0,1],[5,2]],3' >/dev/null &&"
                                          "cat out/summary.csv");
    ck_assert_int_eq(run.status, 0);
    ck_assert(g_str_has_prefix(run.out, "\xef\xbb\xbf\"name\",\"tenants.a.rate\",seed,model,"));
    assert_contains(run.out, "\n\"'@x\",\"[[0,1],[5,2]]\",1,\"'=1+\"\"é\"\",\",");
    assert_contains(run.out, "\n\"../y\",3,1,");
}
END_TEST

static const char *const REFUSALS[][2] = {
    {"--vary tenants.app.ru=1,2", "-o DIR"},
    {"--vary tenants.app.ru -o out", "PATH=A,B"},
    {"--vary tenants.app.ru=1,,2 -o out", "empty"},
    {"--vary tenants.app.ru=1,x -o out", "at tenants.app.ru=x: s.json: tenants.app.ru"},
    {"--vary tenants.ap.ru=1 -o out", "the nearest is \"app\""},
    {"--vary tenants.app.rate=1,000,2,000 -o out", "twice"},
    {"--vary seed=1 --vary seed=2 -o out", "twice"},
    {"--vary seed=$(seq -s, 11) --seeds 100000 -o out", "1,100,000 runs; the limits"},
    {"--shard 2/2 -o out", "from 0 to 1"},
    {"--set trace.file=- -o out", "only once"},
    {"--set trace.file=. -o out", "lies in the input"},
    {"-o s.json", "is a file"},
};

START_TEST(bad_grids_are_refused_before_anything_is_written) {
    write_scenario();
    g_auto(test_outcome) run = test_shell("tenantsim sweep s.json %s", REFUSALS[_i][0]);
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, REFUSALS[_i][1]);
    ck_assert(!g_file_test(test_path("out"), G_FILE_TEST_EXISTS));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_summary_holds_what_single_runs_give);
    tcase_add_test(tests, the_frontier_is_what_nothing_beats);
    tcase_add_test(tests, shards_and_threads_give_the_same_bytes);
    tcase_add_test(tests, a_killed_sweep_resumes);
    tcase_add_test(tests, only_runs_with_the_same_inputs_are_reused);
    tcase_add_test(tests, names_and_values_stay_text_in_the_csv);
    tcase_add_loop_test(tests, bad_grids_are_refused_before_anything_is_written, 0,
                        G_N_ELEMENTS(REFUSALS));
}
