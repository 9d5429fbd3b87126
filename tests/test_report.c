/* The graphs and the report, and users' names in every form of output. */
#include "support.h"

#include "catalog.h"
#include "report/diff/diff.h"
#include "report/graphs/graphs.h"
#include "report/page.h"
#include "report/summary.h"

#define NOISY "$ROOT/tests/acceptance/noisy-neighbor.json"
#define ODD "$ROOT/tests/browser/odd-names.json"

START_TEST(every_graph_in_every_format) {
    static const char *const STARTS[] = {"<?xml", "\x89PNG", "%PDF"};
    static const char *const NAMES[] = {"comparison", "failure-rate", "incidents", "tenants",
                                        "cost-sevs",  "demand",       "headroom",  "heat",
                                        "storage",    "keys"};
    g_auto(test_outcome) run = test_shell(
        "tenantsim run " NOISY " -o r.json && tenantsim plot r.json -o new/g --format %s",
        GRAPH_FORMATS[_i]);
    ck_assert_msg(run.status == 0, "%s", run.err);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_autofree char *name = g_strdup_printf("new/g/%s.%s", NAMES[i], GRAPH_FORMATS[_i]);
        g_autofree char *bytes = NULL;
        ck_assert_msg(g_file_get_contents(test_path(name), &bytes, NULL, NULL), "no %s", name);
        ck_assert(g_str_has_prefix(bytes, STARTS[_i]));
    }
}

START_TEST(the_kept_script_draws_the_series_and_the_sev) {
    g_auto(test_outcome) run =
        test_shell("tenantsim run " NOISY " --model phase1 -o r.json >/dev/null &&"
                   "tenantsim plot r.json -o g --keep --graph failure-rate && cd g && mv "
                   "failure-rate.svg first &&"
                   "gnuplot failure-rate.gp && cmp first failure-rate.svg && cat failure-rate.gp "
                   "failure-rate.dat");
    ck_assert_msg(run.status == 0, "%s", run.err);
    g_autoptr(cJSON) result = json_read_file(test_path("r.json"), NULL);
    g_autofree char *last =
        g_strdup_printf("\n600 %g\n", test_number(result, "models.phase1.series.failure_rate.9"));
    assert_contains(run.out, last);
    assert_contains(run.out, "\n0 0\n120 0\n");
    assert_contains(run.out, "from first 120, graph 0 to first 600, graph 1");
}

START_TEST(many_models_take_several_slides) {
    cJSON *scenario = test_json("{'duration': 60, 'tenants': {'a': {'rate': 1}}, 'models': {}}");
    for (char name[] = "a"; *name < 'a' + 17; ++*name) {
        json_set(json_get(scenario, "models"), name, test_json("{'type': 'phase1'}"));
    }
    g_autoptr(cJSON) result = test_run(scenario, NULL);
    g_autoptr(GPtrArray) graphs =
        graphs_draw(result, (graph_request){.only = (const char *[]){"demand", NULL}}, NULL);
    ck_assert_uint_eq(graphs->len, 3);
    const graph *last = graphs->pdata[2];
    ck_assert_str_eq(last->name, "demand-3");
    assert_contains(last->picture, ">q</");
}

START_TEST(a_sweep_has_curves_with_intervals_and_a_report_that_reproduces_it) {
    g_auto(test_outcome) run = test_shell(
        "tenantsim sweep " NOISY
        " --model phase1 --seeds 2 -o s --vary models.phase1.throughput=20000,40000"
        " --vary tenants.login.rate=10,100,240 >/dev/null && tenantsim report s -o r.html &&"
        "eval \"$(xmllint --html --xpath 'string(//pre[1])' r.html 2>/dev/null)\" >/dev/null &&"
        "cut -d, -f1-20 s/summary.csv >a && cut -d, -f1-20 sweep-again/summary.csv | cmp a - &&"
        "tenantsim plot s -o g --keep | grep svg && cat g/sweep-2.dat r.html");
    ck_assert_msg(run.status == 0, "%s%s", run.out, run.err);
    assert_contains(run.out, "g/sweep.svg\ng/sweep-2.svg\ng/cost-sevs.svg\n");
    g_autoptr(cJSON) summary = json_read_file(test_path("s/summary.json"), NULL);
    const cJSON *last = json_find(summary, "points.5.models.phase1.failure_rate");
    g_autofree char *row = g_strdup_printf("\n240 %.9g %.9g %.9g\n", test_number(last, "mean"),
                                           test_number(last, "low"), test_number(last, "high"));
    assert_contains(run.out, row);
    assert_contains(run.out, "Every choice has outages");
}

START_TEST(names_stay_text) {
    g_auto(test_outcome) run = test_shell(
        "tenantsim run " ODD " -o r.json --report r.html >table; tenantsim check " ODD
        " --junit j.xml >>table;"
        "tenantsim run " ODD " --set 'tenants.*.rate=1' -o calm.json >/dev/null;"
        "tenantsim diff calm.json r.json --markdown d.md >>table; mkdir in; cd in;"
        "tenantsim plot ../r.json -o g --keep >/dev/null; cd ..; find . -name '*ran*'; grep -c "
        "\"$(printf '\\033')\" table;"
        "xmllint --noout in/g/*.svg && xmllint --xpath 'string(/)' in/g/incidents.svg j.xml &&"
        "xmllint --html --xpath 'concat(count(//script), \" scripts\", (//table)[2])' r.html "
        "2>/dev/null");
    ck_assert_msg(run.status == 0 && g_str_has_prefix(run.out, "0\n"), "%.500s%.500s", run.out,
                  run.err);
    static const char *const NAMES[] = {"it's \"quoted\" '", "`touch ran`$(touch ran)",
                                        "user_id^2 {x} @a &#x41; \\", "=1+1|*租户* клиент"};
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        const char *first = strstr(run.out, NAMES[i]), *page = strstr(run.out, "0 scripts");
        ck_assert_msg(first && page && first < strstr(run.out, "models."), "%s is not in the graph",
                      NAMES[i]);
        assert_contains(strstr(run.out, "models."), NAMES[i]);
        assert_contains(page, NAMES[i]);
    }
    assert_contains(run.out, "tenants.two\nlines\\u001b[31m.failed");
    g_auto(test_outcome) markdown = test_shell("cat d.md");
    assert_contains(markdown.out,
                    "| \\</td\\>\\<img src=x onerror=alert(1)\\> | =1+1\\|\\*租户\\* клиент |");
}

START_TEST(the_page_has_its_parts_in_order_and_its_command_reproduces_it) {
    g_auto(test_outcome) run =
        test_shell("tenantsim run " NOISY " --seed 5 --seeds 2 -o 'my result.json' >/dev/null &&"
                   "tenantsim report 'my result.json' -o r.html &&"
                   "eval \"$(xmllint --html --xpath 'string(//pre[1])' r.html 2>/dev/null) -o "
                   "again.json\" >/dev/null &&"
                   "cat r.html");
    ck_assert_msg(run.status == 0, "%s", run.err);
    g_autoptr(cJSON) first = json_read_file(test_path("my result.json"), NULL);
    g_autoptr(cJSON) again = json_read_file(test_path("again.json"), NULL);
    ck_assert(cJSON_Compare(first, again, true));
    static const char *const PARTS[] = {
        "class=\"verdict\"", ">Comparison</h2>",       ">Incidents</h2>", "workspace-42", "<img",
        ">Assumptions</h2>", "models.*.hot_key_share", "--seeds 2"};
    const char *at = run.out;
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        assert_contains(at, PARTS[i]);
        at = strstr(at, PARTS[i]);
    }
    ck_assert_ptr_null(strstr(run.out, "http://"));
}

START_TEST(without_gnuplot_only_the_graphs_fail) {
    g_auto(test_outcome) run = test_shell("t=$(command -v tenantsim); PATH=/nowhere $t run " NOISY
                                          " -o r.json --report r.html >/dev/null; echo $?;"
                                          "PATH=/nowhere $t plot r.json -o g; echo $?; grep -c "
                                          "'Assumptions</h2>\\|gnuplot-nox' r.html; ls");
    ck_assert_str_eq(run.out, "0\n3\n2\nr.html\nr.json\n");
    assert_contains(run.err, "apt-get install gnuplot-nox");
}

START_TEST(what_is_no_result_is_refused) {
    g_auto(test_outcome) run = test_shell(
        "echo '[1]' >a; echo '{\"models\": {\"m\": 1}}' >b; echo '{\"version\": 9}' >c; echo "
        "'{\"points\": []}' >d;"
        "for x in a b c d missing " NOISY
        "; do tenantsim plot $x -o g; printf $?; tenantsim report $x -o h; printf $?; done");
    ck_assert_str_eq(run.out, "222222222222");
    assert_contains(run.err, "a newer tenantsim");
}

/* Gives a share of the values another type or an extreme size. */
static void damage(cJSON *node, GRand *chance, double share) {
    static const char *const VALUES[] = {"null",   "-1",       "0",     "1e308",
                                         "-1e308", "1e-308",   "1e999", "'x'",
                                         "[]",     "[[1], 2]", "{}",    "{'a': {'mean': 1}}"};
    for (cJSON *next, *child = node->child; child; child = next) {
        next = child->next;
        if (g_rand_double(chance) >= (child->child ? share / 4 : share)) {
            damage(child, chance, share);
            continue;
        }
        cJSON *other = test_json("%s", VALUES[g_rand_int_range(chance, 0, G_N_ELEMENTS(VALUES))]);
        other->string = g_steal_pointer(&child->string);
        cJSON_ReplaceItemViaPointer(node, child, other);
    }
}

START_TEST(a_damaged_result_is_still_shown) {
    g_auto(test_outcome) run = test_shell(
        "%s", _i % 3 == 0 ? "tenantsim run " NOISY " -o r.json"
              : _i % 3 == 1
                  ? "tenantsim run " NOISY " --seeds 2 -o r.json"
                  : "tenantsim sweep " NOISY
                    " --seeds 2 --vary tenants.login.rate=1,10,900 -o s; mv s/summary.json r.json");
    g_autoptr(cJSON) whole = json_read_file(test_path("r.json"), NULL);
    g_autoptr(cJSON) result = cJSON_Duplicate(whole, true);
    g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)_i);
    damage(result, chance, _i % 2 ? 0.1 : 0.4);
    g_autoptr(GError) error = NULL;
    g_autofree char *page = page_html(result, "", &BUILT_IN_CATALOG, &error);
    ck_assert_msg(!error, "%s", error->message);
    assert_contains(page, "Reproduce it");
    g_autoptr(cJSON) changes = cJSON_CreateArray();
    diff_place place = {&(diff_tolerances){.chance = 1}, .changes = changes};
    diff_results(place, whole, result);
    diff_results(place, result, whole);
    ck_assert(changes->child || result_is_sweep(whole));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_graph_in_every_format, GRAPH_SVG, GRAPH_PDF + 1);
    tcase_add_test(tests, the_kept_script_draws_the_series_and_the_sev);
    tcase_add_test(tests, many_models_take_several_slides);
    tcase_add_test(tests, a_sweep_has_curves_with_intervals_and_a_report_that_reproduces_it);
    tcase_add_test(tests, names_stay_text);
    tcase_add_test(tests, the_page_has_its_parts_in_order_and_its_command_reproduces_it);
    tcase_add_test(tests, without_gnuplot_only_the_graphs_fail);
    tcase_add_test(tests, what_is_no_result_is_refused);
    tcase_add_loop_test(tests, a_damaged_result_is_still_shown, 0, 12);
}
