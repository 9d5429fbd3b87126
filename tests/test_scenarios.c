/* Every shipped scenario says what must hold, and it does. */
#include "support.h"

START_TEST(every_scenario_meets_its_expectations) {
    g_auto(test_outcome) run = test_shell("tenantsim check $ROOT/scenarios");
    ck_assert_msg(run.status == 0, "%.1500s%.500s", run.out, run.err);
    assert_contains(run.out, "habitat.json");
}

START_TEST(every_scenario_has_expectations) {
    g_auto(test_outcome) run = test_shell("grep -L '\"expect\"' $ROOT/scenarios/*.json");
    ck_assert_str_eq(run.out, "");
    ck_assert_str_eq(run.err, "");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_scenario_meets_its_expectations);
    tcase_add_test(tests, every_scenario_has_expectations);
}
