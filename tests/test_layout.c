/* Stated layouts, and the store's invariants under every kind of change. */
#include "store/store.h"
#include "support.h"

static cJSON *with_model(const char *settings) {
    return test_json("{'duration': '2m', 'tenants': {'app': {'rate': 6000, 'retries': 0}},"
                     " 'models': {'phase1': {%s}}}",
                     settings);
}

static cJSON *with_file(const char *text) {
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    g_autofree char *settings = g_strdup_printf("'throughput': 9000, 'layout': {'file': '%s'}",
                                                test_write("ranges.json", json));
    return with_model(settings);
}

/* Each has a half and two quarters. */
static const char *const FILES[] = {
    "{'_rid': 'x', 'PartitionKeyRanges': ["
    " {'id': '0', 'minInclusive': '', 'maxExclusive': '20000000000000000000000000000000'},"
    " {'id': '1', 'minInclusive': '20000000000000000000000000000000',"
    "  'maxExclusive': '30000000000000000000000000000000'},"
    " {'id': '2', 'minInclusive': '30000000000000000000000000000000', 'maxExclusive': 'FF'}]}",

    /* Out of order, with a parent that has gone, and spelled as by the .NET SDK. */
    "[{'Id': '3', 'MinInclusive': '30', 'MaxExclusive': 'ff', 'Parents': ['1']},"
    " {'Id': '1', 'MinInclusive': '20', 'MaxExclusive': 'FF', 'Parents': []},"
    " {'Id': '2', 'MinInclusive': '20', 'MaxExclusive': '30', 'Parents': ['1']},"
    " {'Id': '0', 'MinInclusive': '', 'MaxExclusive': '20'}]",

    /* Hash V1, cut at about 2^30 and 2^31 of 2^32. */
    "[{'minInclusive': '', 'maxExclusive': '05C1CFFFFFFFF8'},"
    " {'minInclusive': '05C1CFFFFFFFF8', 'maxExclusive': '05C1DFFFFFFFFC'},"
    " {'minInclusive': '05C1DFFFFFFFFC', 'maxExclusive': 'FF'}]"};

START_TEST(the_services_list_gives_its_widths_and_is_kept_in_the_result) {
    g_autoptr(cJSON) result = test_run(with_file(FILES[_i]), NULL);
    ck_assert_double_eq(test_number(result, "models.phase1.containers.shared.partitions"), 3);
    ck_assert_double_eq_tol(test_number(result, "models.phase1.headroom.partition"), 0, 0.01);
    test_write("ranges.json", "gone");
    g_autoptr(cJSON) again = test_run(cJSON_Duplicate(json_get(result, "scenario"), true), NULL);
    ck_assert(cJSON_Compare(json_get(result, "models"), json_get(again, "models"), true));
}

static const char *const BAD_FILES[][2] = {
    {"{'value': []}", "holds no list of PartitionKeyRanges"},
    {"[{'minInclusive': '', 'maxExclusive': '20'}]", "a gap or an overlap at \"20\""},
    {"[{'minInclusive': '', 'maxExclusive': 'FF'}, {'minInclusive': '20', 'maxExclusive': 'FF'}]",
     "a gap or an overlap"},
    {"[{'minInclusive': '', 'maxExclusive': 'FF'}, {'minInclusive': '', 'maxExclusive': 'FF'}]",
     "a gap or an overlap"},
    {"[{'minInclusive': '', 'maxExclusive': 'top'}]", "range 0: needs minInclusive and"},
    {"[7]", "range 0: needs minInclusive and"}};

START_TEST(a_bad_list_is_refused_by_name) {
    g_autofree char *message = test_refusal(with_file(BAD_FILES[_i][0]));
    assert_contains(message, "ranges.json");
    assert_contains(message, BAD_FILES[_i][1]);
}

START_TEST(sizes_are_the_data_where_tenants_state_none) {
    g_autoptr(cJSON) result =
        test_run(with_model("'split_time': 0, 'layout': {'ranges': [{'storage': 10, 'width': 9}, "
                            "{'storage': 110}]}"),
                 NULL);
    ck_assert_double_eq(test_number(result, "models.phase1.containers.shared.storage_gb"), 120);
    ck_assert_double_eq(test_number(result, "models.phase1.containers.shared.partitions"), 5);
}

static const char *const BAD_SETTINGS[][2] = {
    {"'layout': {}", "layout: needs either `file` or `ranges`"},
    {"'layout': {'ranges': [{'storage': 1}, {}]}", "range 1: give `storage` in every range"},
    {"'layout': {'ranges': [{'end': '30'}, {'end': '20'}]}", "range 1: it must end after"},
    {"'layout': {'ranges': [{'end': '30'}]}", "the last range must end at \"FF\""},
    {"'layout': {'ranges': [{}]}, 'partitions': 2", "partitions: differs from the number"},
    {"'layout': {'ranges': [{}]}, 'throughput': 10100", "it needs at least 2"},
    {"'layout': {'ranges': [{'throughput': 1}]}, 'capacity': 'serverless'", "has no throughput"},
    {"'merge': [{'at': 1}], 'capacity': 'serverless'", "merge: a serverless container cannot"},
    {"'redistribute': [{'key': 'k'}]", "redistribute: each entry needs `throughput`"},
    {"'buckets': {'ap': {'share': 0.5}}", "no tenant is called \"ap\"; the nearest is \"app\""},
    {"'buckets': {'app': {'share': 0.5}, 'b': {'share': 1, 'tenants': 'app'}}", "in two buckets"}};

START_TEST(settings_that_contradict_are_refused) {
    g_autofree char *message = test_refusal(with_model(BAD_SETTINGS[_i][0]));
    assert_contains(message, "models.phase1.");
    assert_contains(message, BAD_SETTINGS[_i][1]);
}

static void check_invariants(const store *s, partition_ids *live) {
    store_list_live(s, live);
    ck_assert_uint_eq(live->count, s->live_count);
    uint64_t end = 0;
    double budgets = 0, limits = 0, weakest = INFINITY;
    bool tiles = true;
    for (size_t i = 0; i < live->count; i++) {
        uint32_t id = live->at[i];
        const partition *p = &s->partitions.at[id];
        tiles &= p->low == end && store_find(s, p->low) == id && store_find(s, p->high - 1) == id;
        end = p->high;
        budgets += store_budget_of(s, id);
        limits += store_limit_of(s, id);
        weakest = MIN(weakest, store_budget_of(s, id));
    }
    ck_assert(tiles && end == POSITION_END);
    ck_assert_double_eq_tol(budgets, s->throughput_ru_per_s, 1e-4);
    ck_assert_double_eq_tol(limits, store_capacity(s), 1e-4);
    ck_assert_double_eq_tol(weakest, store_weakest_limit(s), 1e-4);
}

START_TEST(partitions_tile_the_range_and_budgets_add_up) {
    rng draws = random_numbered((rng){0}, (uint64_t)_i);
    store s = {.throughput_ru_per_s = 7000, .children_inherit = _i % 2};
    s.data_gb = (ts_curve){&(ts_point){0, 20}, 1};
    partition_ids live = {0};
    store_lay_out(&s, (size_t)_i + 1, NULL, 0);
    for (int64_t now_s = 1; now_s < 200; now_s++) {
        check_invariants(&s, &live);
        double choice = random_uniform(&draws), amount = random_uniform(&draws);
        uint32_t id = live.at[random_bits(&draws) % live.count];
        size_t fewer = 1 + (size_t)(amount * (double)live.count);
        if (choice < 0.6) {
            store_split(&s, id, now_s);
        } else if (choice < 0.7) {
            store_set_throughput(&s, 1 + amount * 9999 * (double)live.count);
        } else if (choice < 0.8) {
            store_set_budget(&s, id, 1 + amount * 9999);
        } else if (choice < 0.9) {
            store_equalize(&s);
        } else {
            store_set_throughput(&s, MIN(s.throughput_ru_per_s, 9999 * (double)fewer));
            store_merge(&s, fewer, now_s);
            ck_assert_uint_eq(s.live_count, fewer);
        }
    }
    vector_free(live);
    store_clear(&s);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_services_list_gives_its_widths_and_is_kept_in_the_result, 0,
                        G_N_ELEMENTS(FILES));
    tcase_add_loop_test(tests, a_bad_list_is_refused_by_name, 0, G_N_ELEMENTS(BAD_FILES));
    tcase_add_test(tests, sizes_are_the_data_where_tenants_state_none);
    tcase_add_loop_test(tests, settings_that_contradict_are_refused, 0, G_N_ELEMENTS(BAD_SETTINGS));
    tcase_add_loop_test(tests, partitions_tile_the_range_and_budgets_add_up, 0, 20);
}
