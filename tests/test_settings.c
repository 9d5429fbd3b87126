/* Reading scenarios: values, errors, --set and the resolved scenario. */
#include "base/units.h"
#include "support.h"

#define APP "'duration': 60, 'tenants': {'app': {'rate': 10}}"

static const struct {
    const char *members, *message;
} REFUSED[] = {
    {APP ", 'durration': 5", "test.json: durration: unknown setting; the nearest is \"duration\""},
    {"'duration': 60, 'tenants': {'app': {'Rate': 1}}",
     "tenants.app.Rate: unknown setting; the nearest is \"rate\""},
    {"'duration': 60, 'tenants': {'app': {'rate': 'fast'}}",
     "tenants.app.rate: must be a number, not \"fast\""},
    {"'duration': 60, 'tenants': {'app': {'rate': -1}}", "tenants.app.rate: -1 is out of range"},
    {"'duration': 60, 'tenants': {'app': {'rate': 1e999}}",
     "tenants.app.rate: inf is out of range"},
    {"'duration': 60, 'tenants': {'app': {'rate': [[5, 1], [4, 1]]}}",
     "tenants.app.rate.1: times must not go back"},
    {"'duration': 60, 'tenants': {'app': {'rate': [[5]]}}",
     "tenants.app.rate.0: must be a [time, value] pair"},
    {"'duration': 60, 'tenants': {'app': {'rate': 1, 'retries': 1.5}}",
     "retries: must be a whole number"},
    {"'duration': 60, 'tenants': {'app': {'rate': 1, 'tier': 'critcal'}}",
     "the nearest is \"critical\""},
    {"'duration': 60, 'tenants': {'app': {}}", "tenants.app.rate: is missing"},
    {"'duration': '5 moons', 'tenants': {'app': {'rate': 1}}", "duration: must be a time"},
    {"'tenants': {'app': {'rate': 1}}", "duration: is missing"},
    {APP ", 'version': 2", "version: 2 is out of range"},
    {APP ", 'keyspaces': {'user': {'zipf': 1}}", "keyspaces.user.keys: is missing"},
    {APP ", 'models': {'phase4': {}}", "models.phase4.type: is missing, and no preset"},
    {APP ", 'models': {'phase1': {'qos': 1}}", "models.phase1.qos: must be true or false"},
    {APP ", 'models': {'phase1': {'throughput': 30000, 'partitions': 2}}",
     "models.phase1.throughput: 30"},
    {APP ", 'models': {'phase3': {'throughput': 400}}", "models.phase3.throughput: a serverless"},
    {APP ", 'models': {'phase2': {'containers': {'apq': {}}}}",
     "no tenant is called \"apq\"; the nearest is \"app\""},
    {APP
     ", 'models': {'phase1': {'containers': {'a': {'tenants': 'app'}, 'b': {'tenants': 'app'}}}}",
     "containers.b: tenant \"app\" is already in container \"a\""},
};

START_TEST(bad_settings_name_their_path_and_cause) {
    g_autofree char *message = test_refusal(test_json("{%s}", REFUSED[_i].members));
    assert_contains(message, REFUSED[_i].message);
}

static const struct {
    const char *text, *message;
} BROKEN[] = {
    {"{\n  \"duration\": 60,\n}", "s.json: line 3, column 1: broken JSON: a comma before"},
    {"{\n  \"duration\": 60\n  \"seed\": 2\n}", "s.json: line 3, column 3"},
    {"{\n  // why\n}", "line 2, column 3: broken JSON: comments"},
    {"{\"duration\": 60", "ends too early"},
    {"{} {}", "line 1, column 4"},
    {"{\"tenants\": {\"a\": {\"ru\": 1, \"ru\": 2}}}", "s.json: tenants.a.ru: is given twice"},
    {"{\"name\": \"caf\xe9\"}", "line 1, column 14: not UTF-8"},
    {"[]", "s.json: must be a JSON object"},
};

START_TEST(broken_json_names_its_place) {
    test_write("s.json", BROKEN[_i].text);
    g_auto(test_outcome) run = test_shell("tenantsim run s.json -o out.json || { ls; exit 2; }");
    ck_assert_int_eq(run.status, EXIT_BAD_INPUT);
    assert_contains(run.err, BROKEN[_i].message);
    ck_assert_str_eq(run.out, "s.json\n");
}

START_TEST(times_and_sizes_read_as_written) {
    double value;
    ck_assert(units_parse_time("1h30m", &value) && value == 5400);
    ck_assert(units_parse_time("1 day 2 Hours", &value) && value == 93600);
    ck_assert(units_parse_time("1.1h", &value) && value == 3960);
    ck_assert(units_parse_time(" 90 ", &value) && value == 90);
    ck_assert(units_parse_size("500PB", &value) && value == 5e8);
    ck_assert(units_parse_size("2 tb", &value) && value == 2000);
    const char *const NO_TIME[] = {"",     "h",         "1h30", "-5s", "nan",
                                   "0x10", "5 s later", "1,5h", "1M"};
    for (size_t i = 0; i < G_N_ELEMENTS(NO_TIME); i++) {
        ck_assert_msg(!units_parse_time(NO_TIME[i], &value), "%s", NO_TIME[i]);
    }
    ck_assert_str_eq(units_time(93784).text, "1d2h3m4s");
}

static const char DOTTED[] =
    "{\"duration\": 60, \"tenants\": {\"a.b\": {\"rate\": [[0, 1], [60, 2]]}}}";

START_TEST(set_reaches_any_setting) {
    test_write("s.json", DOTTED);
    g_auto(test_outcome) run = test_shell(
        "tenantsim run s.json -o - --set tenants.a.b.rate.1.1=7 --set 'models.*.split_time=30m' "
        "--set name=42 --set models.phase2.sync.every=2h --set tenants.a.b.storage=2TB --seed 9");
    g_autoptr(cJSON) result = json_parse(run.out, "result", NULL);
    ck_assert_double_eq(test_number(result, "scenario.tenants.a.b.rate.1.1"), 7);
    ck_assert_double_eq(test_number(result, "scenario.models.phase3.split_time"), 1800);
    ck_assert_double_eq(test_number(result, "scenario.models.phase2.sync.every"), 7200);
    ck_assert_double_eq(test_number(result, "models.phase1.containers.shared.partitions"), 50);
    ck_assert_double_eq(test_number(result, "scenario.seed"), 9);
    ck_assert_str_eq(test_text(result, "scenario.name"), "42");
}

static const struct {
    const char *options, *message;
} BAD_OPTIONS[] = {
    {"--set tenants.a.c.rate=1", "there is no entry \"a\"; the nearest is \"a.b\""},
    {"--set models.phse1.qos=true", "the nearest is \"phase1\""},
    {"--set sev.quite=1", "sev.quite: unknown setting; the nearest is \"quiet\""},
    {"--set duration", "PATH=VALUE"},
    {"--seed 1.5", "seed: must be a whole number"},
    {"--resolution exakt", "the nearest is \"exact\""},
    {"--model phase9", "none is called \"phase9\""},
    {"--jobs 0", "--jobs: must be a whole number"},
    {"-o s.json", "is also an input"},
};

START_TEST(bad_options_are_refused) {
    test_write("s.json", DOTTED);
    g_auto(test_outcome) run = test_shell("tenantsim run s.json %s", BAD_OPTIONS[_i].options);
    ck_assert_int_eq(run.status, EXIT_BAD_INPUT);
    assert_contains(run.err, BAD_OPTIONS[_i].message);
}

START_TEST(the_resolved_scenario_gives_the_same_result) {
    g_autofree char *path =
        g_build_filename(g_getenv("ROOT"), "tests/acceptance/split-dilution.json", NULL);
    g_autoptr(cJSON) first = test_run(json_read_file(path, NULL), NULL);
    g_autofree char *resolved = json_print(json_get(first, "scenario"));
    g_autoptr(cJSON) second = test_run(json_parse(resolved, "resolved", NULL), NULL);
    ck_assert(cJSON_Compare(first, second, true));
}

START_TEST(numbers_print_without_loss) {
    g_autoptr(cJSON) numbers = test_json("[5000000000000001, 0.1, 0.30000000000000004, 1e300]");
    g_autofree char *text = json_print(numbers);
    ck_assert_str_eq(text, "[5000000000000001, 0.1, 0.30000000000000004, 1e+300]\n");
}

START_TEST(the_reference_page_is_current) {
    g_auto(test_outcome) run = test_shell("tenantsim settings | diff - \"$ROOT/docs/settings.md\"");
    ck_assert_msg(run.status == 0, "run `make docs`: %.1000s", run.out);
}

START_TEST(the_schema_follows_the_tables) {
    g_auto(test_outcome) run = test_shell("tenantsim settings --schema");
    g_autoptr(cJSON) schema = json_parse(run.out, "schema", NULL);
    const cJSON *model = json_find(schema, "properties.models.additionalProperties.properties");
    ck_assert_double_eq(test_number(model, "hot_key_share.maximum"), 1);
    ck_assert_str_eq(test_text(model, "containers.additionalProperties.properties.capacity.enum.0"),
                     "manual");
}

START_TEST(init_writes_a_scenario_that_passes_and_keeps_an_old_one) {
    g_auto(test_outcome) first = test_shell("tenantsim init && tenantsim check scenario.json");
    ck_assert_int_eq(first.status, 0);
    g_auto(test_outcome) again = test_shell("echo mine >a.json; tenantsim init a.json; cat a.json");
    ck_assert_str_eq(again.out, "mine\n");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, bad_settings_name_their_path_and_cause, 0, G_N_ELEMENTS(REFUSED));
    tcase_add_loop_test(tests, broken_json_names_its_place, 0, G_N_ELEMENTS(BROKEN));
    tcase_add_loop_test(tests, bad_options_are_refused, 0, G_N_ELEMENTS(BAD_OPTIONS));
    tcase_add_test(tests, times_and_sizes_read_as_written);
    tcase_add_test(tests, set_reaches_any_setting);
    tcase_add_test(tests, the_resolved_scenario_gives_the_same_result);
    tcase_add_test(tests, numbers_print_without_loss);
    tcase_add_test(tests, the_reference_page_is_current);
    tcase_add_test(tests, the_schema_follows_the_tables);
    tcase_add_test(tests, init_writes_a_scenario_that_passes_and_keeps_an_old_one);
}
