/* Limits, and outputs that stay whole whatever happens. */
#include "support.h"

#define SMALL "$ROOT/tests/acceptance/overload.json"

static const struct {
    const char *writes_scenario, *message;
} TOO_MUCH[] = {
    {"truncate -s 200M s.json", "s.json: is larger than the limit of 128 MiB"},
    {"yes '[' | head -n 5000 >s.json", "line 101, column 1: is nested deeper"},
    {"{ echo '['; yes '1,1,1,1,1,1,1,1,1,1,' | head -n 600000; } >s.json", "has more values"},
    {"seq 100001 | sed 's/.*/\"t&\": {}/; 1s/^/{\"tenants\": {/; $!s/$/,/; $s/$/}}/' >s.json",
     "tenants: has 100001 entries; the limit is 100000"},
    {"echo '{\"duration\": \"9999d\"}' >s.json", "duration: 863913600 is out of range"},
    {"echo '{\"duration\": 60, \"tenants\": {\"a\": {\"rate\": 1e13}}}' >s.json", "rate: 1"},
    {"echo '{\"duration\": 60, \"tenants\": {\"a\": {\"rate\": 1e12}}}' >s.json",
     "the limit is 50,000,000"},
};

START_TEST(input_past_a_limit_is_refused) {
    g_auto(test_outcome) run = test_shell("%s; tenantsim run s.json", TOO_MUCH[_i].writes_scenario);
    ck_assert_int_eq(run.status, EXIT_BAD_INPUT);
    assert_contains(run.err, TOO_MUCH[_i].message);
}

START_TEST(a_failed_write_keeps_the_old_result_and_leaves_nothing) {
    g_auto(test_outcome) run = test_shell("echo old >r.json; (ulimit -f 1; tenantsim run " SMALL
                                          " -o r.json >/dev/null); echo $?; ls; cat r.json");
    ck_assert_str_eq(run.out, "3\nr.json\nold\n");
    assert_contains(run.err, "r.json: cannot write it");
}

START_TEST(a_full_disk_is_a_failure) {
    g_auto(test_outcome) run =
        test_shell("tenantsim run " SMALL " %s", _i ? "-o /dev/full" : "-o - >/dev/full");
    ck_assert_int_eq(run.status, EXIT_OTHER_FAILURE);
    assert_contains(run.err, "No space left");
}

START_TEST(a_closed_pipe_leaves_a_whole_result) {
    g_auto(test_outcome) run =
        test_shell("tenantsim run " SMALL " -o a.json >/dev/null; "
                   "tenantsim run " SMALL " -o b.json | true; cmp a.json b.json");
    ck_assert_int_eq(run.status, 0);
}

/* The run would take hours, and says so, which is when it is stopped. */
START_TEST(a_stopped_run_keeps_the_old_result) {
    g_auto(test_outcome) run = test_shell(
        "echo old >r.json; mkfifo said; env --default-signal=INT tenantsim run " SMALL
        " -o r.json --set duration=3000d --set tenants.app.rate=1e7 --resolution exact 2>said & "
        "head -n 1 said >&2; kill -%s $!; wait; rm said; ls; cat r.json",
        _i ? "INT" : "KILL");
    assert_contains(run.err, "may take hours");
    ck_assert_str_eq(run.out, "r.json\nold\n");
}

START_TEST(an_output_goes_through_a_link_and_keeps_its_mode) {
    g_auto(test_outcome) run =
        test_shell("echo old >real; chmod 600 real; ln -s real link; tenantsim run " SMALL
                   " -o link >/dev/null; stat -c '%%a %%F' real link; head -c 1 real");
    ck_assert_str_eq(run.out, "600 regular file\n777 symbolic link\n{");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, input_past_a_limit_is_refused, 0, G_N_ELEMENTS(TOO_MUCH));
    tcase_add_test(tests, a_failed_write_keeps_the_old_result_and_leaves_nothing);
    tcase_add_loop_test(tests, a_full_disk_is_a_failure, 0, 2);
    tcase_add_test(tests, a_closed_pipe_leaves_a_whole_result);
    tcase_add_loop_test(tests, a_stopped_run_keeps_the_old_result, 0, 2);
    tcase_add_test(tests, an_output_goes_through_a_link_and_keeps_its_mode);
}
