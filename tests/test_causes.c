/* Each cause, from scenarios in which arithmetic leaves no doubt, at both resolutions. */
#include "support.h"

static const char *const RESOLUTIONS[] = {"exact", "flow"};

typedef struct {
    const char *scenario, *model, *tenant, *cause, *culprit, *key, *words;
} blame;

static void assert_blame(const cJSON *result, const blame *b) {
    g_autofree char *path =
        g_strdup_printf("models.%s.sev.incidents.0.tenants.%s", b->model, b->tenant);
    const char *explanation = test_text(result, "%s.explanation", path);
    const cJSON *tenant = json_find(result, path);
    ck_assert_msg(g_str_equal(json_text(tenant, "cause"), b->cause), "%s", explanation);
    ck_assert_pstr_eq(json_text(tenant, "culprit"), b->culprit);
    ck_assert_pstr_eq(json_text(tenant, "key"), b->key);
    assert_contains(explanation, b->words);
}

static const blame ACCEPTED[] = {
    {"shared-key", "phase1", "login", "shared_key", "search", "workspace-42", "search put 6,"},
    {"noisy-neighbor", "phase1", "login", "noisy_neighbor", "agent", "workspace-42",
     "in 8 bad minutes from 2m because agent put 17,"},
    {"noisy-neighbor", "phase1", "agent", "hot_key", "agent", "workspace-42", "more keys"},
    {"noisy-neighbor", "phase3", "agent", "hot_key", "agent", "workspace-42", "limit of 10,000"},
    {"bulk-export", "no-qos", "chat", "noisy_neighbor", "export", NULL, "(qos)"},
    {"split-dilution", "phase1", "team", "split_dilution", NULL, NULL, "from 10,000 to 5,000 RU/s"},
    {"split-dilution", "phase1", "files", "split_dilution", NULL, NULL, "to 40,000 RU/s"},
    {"staggered-splits", "phase1", "app", "split_dilution", NULL, NULL, "from 10,000 to"},
    {"uneven-split", "raised", "app", "uneven_split", NULL, NULL, "1.5 times an even share"},
    {"overload", "phase1", "app", "under_provisioned", NULL, NULL, "throughput past 15,"},
    {"launch-headroom", "phase2", "feature", "under_provisioned", NULL, NULL, "limit of 10,000"}};

START_TEST(the_acceptance_scenarios_have_their_causes) {
    const blame *b = &ACCEPTED[_i / 2];
    g_auto(test_outcome) run =
        test_shell("tenantsim run $ROOT/tests/acceptance/%s.json --model %s --resolution %s -o -",
                   b->scenario, b->model, RESOLUTIONS[_i % 2]);
    g_autoptr(cJSON) result = json_parse(run.out, "result", NULL);
    ck_assert_msg(result, "%s", run.err);
    assert_blame(result, b);
}

#define ON(model) "'models': {'m': {'type': 'phase1', " model "}}, "
#define FOUR ON("'throughput': 40000, 'partitions': 4")

static const blame MADE[] = {
    /* Tenants of like size that outgrew their container together. */
    {FOUR "'tenants': {'a': {'rate': 300, 'ru': 50}, 'b': {'rate': 350, 'ru': 50}, "
          "'c': {'rate': 400, 'ru': 50}}",
     "m", "a", "under_provisioned", NULL, NULL, "of its 40,000 RU/s"},
    /* A newcomer is to blame though it is the smaller, and has nobody to blame itself. */
    {FOUR "'tenants': {'a': {'rate': 560, 'ru': 50}, 'new': {'rate': [['5m', 0], ['5m', 440]], "
          "'ru': 50}}",
     "m", "a", "noisy_neighbor", "new", NULL, "new put 5,"},
    {FOUR "'tenants': {'a': {'rate': 560, 'ru': 50}, 'new': {'rate': [['5m', 0], ['5m', 440]], "
          "'ru': 50}}",
     "m", "new", "under_provisioned", NULL, NULL, "Raise throughput"},
    /* A key under the limit, on top of the partition's other traffic. */
    {FOUR "'tenants': {'a': {'rate': 480, 'ru': 50}, 'k': {'key': 'x', 'rate': 140, 'ru': 50}}",
     "m", "k", "hot_key", "k", "x", "on the key x"},
    {FOUR "'tenants': {'a': {'rate': 480, 'ru': 50}, 'k': {'key': 'x', 'rate': 140, 'ru': 50}}",
     "m", "a", "noisy_neighbor", "k", "x", "(hot_key)"},
    /* One small partition needs throughput, whatever the keys. */
    {ON("'throughput': 400") "'tenants': {'k': {'key': 'x', 'rate': 100, 'ru': 8}}", "m", "k",
     "under_provisioned", NULL, NULL, "against a limit of 400"},
    /* Splits are not to blame for traffic that never would have fitted. */
    {ON("'throughput': 20000, 'partitions': 2, 'split_time': 1") "'tenants': {'a': "
                                                                 "{'rate': [['5m', 0], ['5m', "
                                                                 "600]], 'ru': 50, 'storage': [[0, "
                                                                 "80], ['2m', 120]]}}",
     "m", "a", "under_provisioned", NULL, NULL, "one of its 4 partitions"},
    /* Hot-key throttling cannot spare a tenant on the very key. */
    {"'models': {'m': {'type': 'phase3', 'partitions': 4}}, 'tenants': {'login': {'key': 'x', "
     "'rate': 50, 'ru': 10}, 'agent': {'key': 'x', 'rate': 400, 'ru': 50}}",
     "m", "login", "shared_key", "agent", "x", "partition_key: platform"},
    /* The bulk of an outage decides, not its start. */
    {FOUR "'tenants': {'a': {'rate': [['2m', 900], ['2m', 400]], 'ru': 50, 'retries': 0}, "
          "'k': {'key': 'x', 'ru': 50, 'rate': [['6m', 0], ['7m', 400]], 'retries': 0}}",
     "m", "a", "noisy_neighbor", "k", "x", "from the start"},
    {FOUR "'tenants': {'a': {'rate': 200, 'ru': 50, 'rate_limit': 5000}}", "m", "a", "rate_limit",
     "a", NULL, "rate limit of 5,000 RU/s"},
    {FOUR "'regions': {'us': {}, 'eu': {'down': [{'from': '5m'}]}}, "
          "'tenants': {'a': {'rate': 1200, 'ru': 50}}",
     "m", "a", "region_loss", NULL, NULL, "eu was down, and container shared was asked for"},
    {FOUR "'regions': {'us': {'down': [{'from': '5m'}]}}, 'tenants': {'a': {'rate': 10}}", "m", "a",
     "region_loss", NULL, NULL, "no other could take"},
    {FOUR "'tenants': {'a': {'tier': 'offline', 'job': {'requests': 60000, 'workers': 1, "
          "'deadline': '4m'}}}",
     "m", "a", "slow_job", NULL, NULL, "missed its deadline at 4m by 6m because"},
    {FOUR "'tenants': {'a': {'tier': 'offline', 'ru': 1000, 'job': {'requests': 1e6, "
          "'workers': 100, 'deadline': '4m'}}}",
     "m", "a", "under_provisioned", NULL, NULL, "by 11m or more because"},
    {"'models': {'m': {'type': 'phase2', 'throughput': 1000}}, 'tenants': {'login': {'rate': 200, "
     "'ru': 10}, 'chat': {'rate': 10, 'depends_on': 'login'}}",
     "m", "chat", "dependency", "login", NULL, "depends on login"}};

START_TEST(each_rule_gives_its_cause) {
    const blame *b = &MADE[_i / 2];
    g_autoptr(cJSON) result = test_run(
        test_json("{'duration': '15m', 'resolution': '%s', %s}", RESOLUTIONS[_i % 2], b->scenario),
        NULL);
    assert_blame(result, b);
}

START_TEST(a_trace_names_its_hot_key) {
    g_autoptr(GString) rows = g_string_new("time,tenant,key,ru,count\n");
    for (int s = 0; s < 600; s++) {
        g_string_append_printf(rows, "%d,bot,<b>ws 7,50,400\n%d,login,user-%d,5,20\n", s, s, s);
    }
    test_write("trace.csv", rows->str);
    g_autoptr(cJSON) result = test_run(
        test_json("{" ON("'throughput': 10000, 'partitions': 1") "'trace': {'file': '%s'}}",
                  test_path("trace.csv")),
        NULL);
    assert_blame(result, &(blame){"", "m", "login", "noisy_neighbor", "bot", "<b>ws 7",
                                  "bot put 20,000 RU/s"});
    ck_assert_str_eq(test_text(result, "models.m.throttled_keys.0.key"), "<b>ws 7");
    ck_assert_double_eq(test_number(result, "models.m.throttled_keys.0.throttled"),
                        test_number(result, "models.m.tenants.bot.throttled"));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_acceptance_scenarios_have_their_causes, 0,
                        2 * G_N_ELEMENTS(ACCEPTED));
    tcase_add_loop_test(tests, each_rule_gives_its_cause, 0, 2 * G_N_ELEMENTS(MADE));
    tcase_add_test(tests, a_trace_names_its_hot_key);
}
