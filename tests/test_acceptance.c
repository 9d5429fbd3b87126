/* Scenarios whose expectations come from arithmetic, which each one's description gives. */
#include "support.h"

START_TEST(every_scenario_passes_on_several_seeds) {
    g_auto(test_outcome) run = test_shell(
        "tenantsim check $ROOT/tests/acceptance --seeds 3 --resolution %s", _i ? "flow" : "exact");
    ck_assert_msg(run.status == 0, "%.1500s%.500s", run.out, run.err);
    assert_contains(run.out, "noisy-neighbor.json (");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_scenario_passes_on_several_seeds, 0, 2);
}
