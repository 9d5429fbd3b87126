/* Scenarios whose expectations come from arithmetic, which each one's description gives. */
#include "support.h"

START_TEST(every_scenario_passes_on_several_seeds) {
    g_auto(test_outcome) run =
        test_shell("tenantsim check $ROOT/tests/acceptance --resolution exact --seeds 3");
    ck_assert_msg(run.status == 0, "%.1500s%.500s", run.out, run.err);
    assert_contains(run.out, "noisy-neighbor.json (");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_scenario_passes_on_several_seeds);
}
