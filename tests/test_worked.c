/* Scenario files whose descriptions give their arithmetic: the worked examples of Microsoft's
 * documentation, and one or more for each policy. */
#include "support.h"

static const char *const RESOLUTIONS[] = {"exact", "flow"};

static void check_folder(const char *folder, const char *resolution) {
    g_auto(test_outcome) run =
        test_shell("tenantsim check $ROOT/tests/%s --resolution %s", folder, resolution);
    const char *failure = strstr(run.out, "FAIL");
    ck_assert_msg(run.status == 0, "%.1000s%.500s", failure ? failure : "", run.err);
    assert_contains(run.out, "ok  ");
}

START_TEST(worked_examples_hold) {
    check_folder("worked", RESOLUTIONS[_i]);
}

START_TEST(policies_follow_their_arithmetic) {
    check_folder("policies", RESOLUTIONS[_i]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, worked_examples_hold, 0, G_N_ELEMENTS(RESOLUTIONS));
    tcase_add_loop_test(tests, policies_follow_their_arithmetic, 0, G_N_ELEMENTS(RESOLUTIONS));
}
