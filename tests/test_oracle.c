/* The exact engine against the naive oracle, on random scenarios.
 *
 * Each side runs each scenario RUNS times. If both follow the same rules, the 2 x RUNS values of a
 * figure are exchangeable, so with ties broken at random the engine's rank sum has Wilcoxon's exact
 * distribution, whatever the figure's own. Half of FALSE_ALARM is divided among the scenarios, and
 * within each among its figures and both tails. The other half goes to small but steady
 * differences: scenarios are independent, so Fisher's method pools each figure's tails over them.
 * By the union bound, a sound engine raises any alarm with a chance of at most FALSE_ALARM.
 *
 * ORACLE_EFFORT=N gives the scenarios N times the requests; ORACLE_FIRST=N takes other ones. */
#include "oracle.h"

#include "base/parallel.h"
#include "base/random.h"
#include "catalog.h"
#include "random_scenario.h"
#include "run/run.h"
#include "support.h"
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdio.h>

enum { SCENARIOS = 200, RUNS = 15, FIGURES_MAX = 56, PAIRS = RUNS * RUNS, REQUESTS = 20000 };
enum { LOWER, HIGHER, EITHER, TAILS };
static const double FALSE_ALARM = 0.001;

/* ---- A budget for the whole container, written against the public header alone. */

typedef struct {
    double share;
    bool spares_critical;
} budget_config;

static const ts_setting BUDGET_SETTINGS[] = {
    {"container_budget", TS_NUMBER, offsetof(budget_config, share),
     .help = "the share of its capacity that a container may use", .max = 1},
    {"container_budget_spares", TS_BOOL, offsetof(budget_config, spares_critical),
     .help = "critical tenants are not charged to it"},
    {0}};

static void charge_container(const void *config, const ts_tenant *tenant, ts_class *rules) {
    const budget_config *c = config;
    if (isnan(c->share) || (c->spares_critical && tenant->tier == TS_CRITICAL)) return;
    rules->budgets[rules->budget_count++] = (ts_budget){99, TS_PER_CONTAINER, .share = c->share};
}

static const ts_policy BUDGET_POLICY = {"container_budget", BUDGET_SETTINGS, sizeof(budget_config),
                                        .classify = charge_container};

/* ---- Samples */

typedef struct {
    double values[FIGURES_MAX][RUNS];
} sample;

typedef struct {
    uint64_t number;
    cJSON *document, *names; /* `names` is any run of the oracle */
    scenario *s;
    oracle *naive;
    sample by_engine, by_oracle;
    size_t figure_count;
    double chance[FIGURES_MAX][TAILS]; /* NAN where all values are alike */
} trial;

typedef struct {
    ts_catalog catalog;
    trial trials[SCENARIOS];
    double at_most[PAIRS + 1]; /* the chance that the engine is higher in at most so many pairs */
} study;

static double from_environment(const char *name, double otherwise) {
    return g_getenv(name) ? g_ascii_strtod(g_getenv(name), NULL) : otherwise;
}

/* Short scenarios have many requests a second, and long ones have time for SEVs and splits. */
static cJSON *numbered_scenario(uint64_t number) {
    static const double DURATIONS_S[] = {20, 60, 150, 180, 240, 300, 420};
    double duration_s = DURATIONS_S[number % G_N_ELEMENTS(DURATIONS_S)];
    double requests = REQUESTS * from_environment("ORACLE_EFFORT", 1);
    random_scenario_size size = {duration_s, number % 4 ? 4 : 12, requests / duration_s};
    cJSON *document = random_scenario(number, size);
    cJSON_AddStringToObject(document, "resolution", "exact");
    if (number % 5 == 0) {
        cJSON *model = json_find(document, "models.m");
        json_add_number(model, "container_budget", number % 3 ? 0.75 : 0.375);
        cJSON_AddBoolToObject(model, "container_budget_spares", number % 2 == 1);
    }
    return document;
}

/* The two sides round differently, which must not pass for a difference. */
static double comparable(const cJSON *value) {
    return cJSON_IsNumber(value) ? round(value->valuedouble * 1e5 * M_PI) / (1e5 * M_PI) : -1e300;
}

static void check_counts(const cJSON *counts) {
    double served = json_number(counts, "served");
    g_assert_cmpfloat(json_number(counts, "requests"), ==,
                      served + json_number(counts, "failed") + json_number(counts, "pending"));
    g_assert_cmpfloat(json_number(counts, "attempts"), ==,
                      served + json_number(counts, "throttled"));
}

static void check_sums(const cJSON *model) {
    static const char *const COUNTS[] = {"requests", "served", "failed", "pending", "throttled"};
    check_counts(model);
    for (size_t i = 0; i < G_N_ELEMENTS(COUNTS); i++) {
        double sum = 0;
        for (const cJSON *t = json_get(model, "tenants")->child; t; t = t->next) {
            check_counts(t);
            sum += json_number(t, COUNTS[i]);
        }
        g_assert_cmpfloat(json_number(model, COUNTS[i]), ==, sum);
    }
}

static cJSON *run_engine(const cJSON *document, const ts_catalog *catalog, unsigned jobs) {
    g_autoptr(GError) error = NULL;
    run_request request = {document, "random.json", ".", .catalog = catalog, .jobs = jobs};
    cJSON *result = run_scenario(&request, &error);
    g_assert_no_error(error);
    return result;
}

static unsigned long seed_of(const trial *t, size_t run) {
    return 1 + t->number * RUNS + run;
}

static void sample_engine(trial *t, const ts_catalog *catalog) {
    for (size_t run = 0; run < RUNS; run++) {
        json_set(t->document, "seed", cJSON_CreateNumber((double)seed_of(t, run)));
        g_autoptr(cJSON) result = run_engine(t->document, catalog, 1);
        const cJSON *model = json_find(result, "models.m");
        check_sums(model);
        size_t i = 0;
        for (const cJSON *name = t->names->child; name; name = name->next) {
            t->by_engine.values[i++][run] = comparable(json_find(model, name->string));
        }
    }
}

/* Returns the figures of that run. */
static cJSON *sample_oracle(const trial *t, size_t run, oracle_fault fault, sample *out) {
    cJSON *figures = oracle_run(t->naive, seed_of(t, run), fault);
    size_t i = 0;
    for (const cJSON *value = figures->child; value; value = value->next) {
        g_assert(i < FIGURES_MAX);
        out->values[i++][run] = comparable(value);
    }
    return figures;
}

/* ---- The comparison */

/* The counts of Mann and Whitney's U are the coefficients of a Gaussian binomial. */
static void tabulate_pairs(double *at_most) {
    double ways[PAIRS + 1] = {1}, total = 0;
    for (int i = 1; i <= RUNS; i++) {
        for (int u = PAIRS; u >= RUNS + i; u--) ways[u] -= ways[u - RUNS - i];
        for (int u = i; u <= PAIRS; u++) ways[u] += ways[u - i];
    }
    for (int u = 0; u <= PAIRS; u++) at_most[u] = total += ways[u];
    for (int u = 0; u <= PAIRS; u++) at_most[u] /= total;
}

static void compare(const study *all, trial *t, const sample *by_oracle) {
    rng ties = random_numbered((rng){1}, t->number);
    for (size_t figure = 0; figure < t->figure_count; figure++) {
        const double *ours = t->by_engine.values[figure], *theirs = by_oracle->values[figure];
        double lots[2 * RUNS];
        for (size_t i = 0; i < G_N_ELEMENTS(lots); i++) lots[i] = random_uniform(&ties);
        int higher = 0, tied = 0;
        for (size_t pair = 0; pair < PAIRS; pair++) {
            size_t i = pair / RUNS, j = pair % RUNS;
            tied += ours[i] == theirs[j];
            higher += ours[i] == theirs[j] ? lots[i] > lots[RUNS + j] : ours[i] > theirs[j];
        }
        double *chance = t->chance[figure];
        chance[LOWER] = tied == PAIRS ? NAN : all->at_most[higher];
        chance[HIGHER] = tied == PAIRS ? NAN : all->at_most[PAIRS - higher];
        chance[EITHER] = tied == PAIRS ? NAN : fmin(1, 2 * fmin(chance[LOWER], chance[HIGHER]));
    }
}

static void describe_runs(GString *out, const char *side, const double *values) {
    g_string_append_printf(out, "  %s", side);
    for (size_t run = 0; run < RUNS; run++) g_string_append_printf(out, " %.5g", values[run]);
    g_string_append_c(out, '\n');
}

static void find_single_alarms(const trial *t, GString *alarms) {
    const cJSON *name = t->names->child;
    for (size_t i = 0; i < t->figure_count; i++, name = name->next) {
        if (!(t->chance[i][EITHER] <= FALSE_ALARM / 2 / SCENARIOS / (double)t->figure_count)) {
            continue;
        }
        char *text = cJSON_PrintUnformatted(t->document);
        g_string_append_printf(alarms, "scenario %d: %s differs\n", (int)t->number, name->string);
        describe_runs(alarms, "engine", t->by_engine.values[i]);
        describe_runs(alarms, "oracle", t->by_oracle.values[i]);
        g_string_append_printf(alarms, "  %s\n", text);
        cJSON_free(text);
        return;
    }
}

typedef struct {
    double count, surprise[TAILS];
} pool;

static void find_pooled_alarms(const study *all, GString *alarms) {
    static const char *const WORDS[] = {"lower", "higher", "different"};
    g_autoptr(GHashTable) pools = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (const trial *t = all->trials; t < all->trials + SCENARIOS; t++) {
        const cJSON *name = t->names->child;
        for (size_t i = 0; i < t->figure_count; i++, name = name->next) {
            pool *p = g_hash_table_lookup(pools, name->string);
            if (!p) g_hash_table_insert(pools, name->string, p = g_new0(pool, 1));
            if (isnan(t->chance[i][EITHER])) continue;
            p->count++;
            for (int tail = 0; tail < TAILS; tail++) p->surprise[tail] -= log(t->chance[i][tail]);
        }
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, pools);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        const pool *p = value;
        for (int tail = 0; tail < TAILS && p->count > 0; tail++) {
            double chance = gsl_cdf_chisq_Q(2 * p->surprise[tail], 2 * p->count);
            if (chance > FALSE_ALARM / 2 / TAILS / g_hash_table_size(pools)) continue;
            g_string_append_printf(alarms, "over %.0f scenarios the engine's %s is %s (p = %.2g)\n",
                                   p->count, (const char *)name, WORDS[tail], chance);
        }
    }
}

static void run_trial(void *context, size_t index) {
    study *all = context;
    trial *t = &all->trials[index];
    t->s = scenario_read(t->document, "random.json", ".", &all->catalog, NULL);
    g_assert(t->s);
    t->naive = oracle_new(t->s);
    for (size_t run = 0; run < RUNS; run++) {
        cJSON_Delete(t->names);
        t->names = sample_oracle(t, run, ORACLE_SOUND, &t->by_oracle);
    }
    t->figure_count = (size_t)cJSON_GetArraySize(t->names);
    sample_engine(t, &all->catalog);
    compare(all, t, &t->by_oracle);
}

/* Breaks the rule in one scenario after another, until the same comparison raises an alarm. To save
 * time it passes over those whose first run the fault leaves as it was. */
static bool is_noticed(study *all, oracle_fault fault) {
    g_autoptr(GString) alarms = g_string_new(NULL);
    size_t count = 0;
    while (count < SCENARIOS && alarms->len == 0) {
        trial *t = &all->trials[count++];
        sample broken = t->by_oracle;
        g_autoptr(cJSON) last = sample_oracle(t, RUNS - 1, fault, &broken);
        if (cJSON_Compare(last, t->names, true)) continue;
        for (size_t run = 0; run < RUNS - 1; run++) {
            cJSON_Delete(sample_oracle(t, run, fault, &broken));
        }
        compare(all, t, &broken);
        find_single_alarms(t, alarms);
        find_pooled_alarms(all, alarms);
    }
    for (size_t i = 0; i < count; i++) compare(all, &all->trials[i], &all->trials[i].by_oracle);
    return alarms->len > 0;
}

START_TEST(the_engine_agrees_with_the_oracle_and_with_no_broken_one) {
    g_autofree study *all = g_new0(study, 1);
    all->catalog = BUILT_IN_CATALOG;
    g_autofree const ts_policy **policies = g_new(const ts_policy *, all->catalog.policy_count + 1);
    memcpy(policies, all->catalog.policies, all->catalog.policy_count * sizeof *policies);
    policies[all->catalog.policy_count++] = &BUDGET_POLICY;
    all->catalog.policies = policies;
    tabulate_pairs(all->at_most);
    ck_assert_double_eq_tol(all->at_most[0] * 155117520, 1, 1e-12); /* 30 choose 15 */
    for (size_t i = 0; i < SCENARIOS; i++) {
        all->trials[i].number = (uint64_t)from_environment("ORACLE_FIRST", 0) + i;
        all->trials[i].document = numbered_scenario(all->trials[i].number);
    }
    parallel_for(SCENARIOS, 0, run_trial, all);

    g_autoptr(GString) alarms = g_string_new(NULL);
    for (size_t i = 0; i < SCENARIOS; i++) find_single_alarms(&all->trials[i], alarms);
    find_pooled_alarms(all, alarms);
    fputs(alarms->str, stderr);
    ck_assert_msg(alarms->len == 0, "the engine and the oracle disagree");
    for (oracle_fault fault = ORACLE_SOUND + 1; fault < ORACLE_FAULTS; fault++) {
        ck_assert_msg(is_noticed(all, fault), "fault %d went unnoticed", fault);
    }
    for (trial *t = all->trials; t < all->trials + SCENARIOS; t++) {
        oracle_free(t->naive);
        scenario_free(t->s);
        cJSON_Delete(t->document);
        cJSON_Delete(t->names);
    }
}
END_TEST

START_TEST(models_get_the_same_requests_and_any_number_of_jobs_the_same_bytes) {
    for (uint64_t number = 0; number < 40; number++) {
        g_autoptr(cJSON) document = random_scenario(number, (random_scenario_size){130, 8, 100});
        cJSON_AddStringToObject(document, "resolution", "exact");
        g_autoptr(cJSON) presets = model_specs_default(&BUILT_IN_CATALOG);
        json_merge(json_get(document, "models"), presets);
        g_autoptr(cJSON) alone = run_engine(document, &BUILT_IN_CATALOG, 1);
        g_autoptr(cJSON) together =
            run_engine(document, &BUILT_IN_CATALOG, 2 + (unsigned)number % 3);
        g_autofree char *expected = json_print(alone), *found = json_print(together);
        ck_assert_msg(g_str_equal(found, expected), "scenario %d differs", (int)number);
        for (const cJSON *model = json_get(alone, "models")->child; model; model = model->next) {
            check_sums(model);
            ck_assert_double_eq(json_number(model, "requests"),
                                test_number(alone, "models.m.requests"));
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_engine_agrees_with_the_oracle_and_with_no_broken_one);
    tcase_add_test(tests, models_get_the_same_requests_and_any_number_of_jobs_the_same_bytes);
}
