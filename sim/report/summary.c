/* The summary's outline, its verdict and its notes. */
#include "report/summary.h"

#include "base/vector.h"
#include "result/expect.h"
#include <math.h>

const summary_limits SUMMARY_ON_SCREEN = {50, 5, 25, 3, 3, 10, "--all prints them"};
const summary_limits SUMMARY_ON_PAGE = {100, 10, 300, SIZE_MAX, 6, 50, "the result file has them"};
const summary_limits SUMMARY_IN_FULL = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX,
                                        SIZE_MAX, SIZE_MAX, ""};

void summary_add_title(document *d, const cJSON *result) {
    const cJSON *model = result_members(result, "models");
    const char *resolution = json_text(result, "resolution");
    double seeds = result_seeds(result);
    g_autofree char *chance =
        seeds > 1 ? g_strdup_printf("means of %.0f seeds ± their 95%% intervals", seeds)
                  : g_strdup_printf("seed %.0f", result_number(result, "scenario.seed"));
    document_add(d, BLOCK_TITLE, "%s", result_name(result));
    document_add(
        d, BLOCK_ASIDE, "%s of traffic from %s, %s resolution, %s",
        format_time(result_number(result, "scenario.duration")).text,
        format_several((double)result_count(result_members(model, "tenants")), "tenant").text,
        resolution ? resolution : "unknown", chance);
}

static const char *joint(size_t index, size_t count) {
    return index == 0 ? "" : index + 1 < count ? ", " : " and ";
}

char *summary_sev_counts(const cJSON *model) {
    const double counts[] = {result_number(model, "sev.sev1"), result_number(model, "sev.sev2"),
                             result_number(model, "sev.sev3")};
    size_t levels = (size_t)(counts[0] > 0) + (counts[1] > 0) + (counts[2] > 0), written = 0;
    GString *text = g_string_new(levels ? "" : "no SEV");
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        if (!(counts[i] > 0)) continue;
        g_string_append_printf(text, "%s%s SEV%zu", joint(written++, levels),
                               format_count(counts[i]).text, i + 1);
    }
    return g_string_free(text, false);
}

static double figure(const cJSON *model, const char *path) {
    return result_number(result_figures(model), path);
}

/* By bad tenant-minutes and not by incidents, since one shared incident hits many tenants. */
static int compare_outcomes(const cJSON *a, const cJSON *b) {
    int order = COMPARE(figure(a, "sev.sev1") > 0, figure(b, "sev.sev1") > 0);
    static const char *const THEN[] = {"sev.tenant_minutes", "sev.sev3"};
    for (size_t i = 0; !order && i < G_N_ELEMENTS(THEN); i++) {
        order = COMPARE(figure(a, THEN[i]), figure(b, THEN[i]));
    }
    return order;
}

/* What all the models that did as `like` did have in common. */
static void append_outcome(GString *text, const cJSON *models, const cJSON *like) {
    g_autofree char *counts = summary_sev_counts(result_figures(like));
    double minutes = figure(like, "sev.tenant_minutes");
    bool same = true;
    EACH(model, models) {
        g_autofree char *own = summary_sev_counts(result_figures(model));
        same &= compare_outcomes(model, like) != 0 || g_str_equal(own, counts);
    }
    g_string_append(text, same                           ? counts
                          : figure(like, "sev.sev1") > 0 ? "at least one SEV1"
                                                         : "SEVs but no SEV1");
    if (minutes > 0) {
        g_string_append_printf(text, " (%s)", format_several(minutes, "bad tenant-minute").text);
    }
    g_string_append_c(text, '.');
}

/* "a and b fare best, with ...", for all the models that did as `like` did. */
static void append_group(GString *text, const cJSON *models, const cJSON *like, const char *how) {
    enum { NAMED_MAX = 4 };
    size_t count = 0, written = 0;
    EACH(model, models) count += compare_outcomes(model, like) == 0;
    size_t named = count > NAMED_MAX ? NAMED_MAX - 1 : count;
    EACH(model, models) {
        if (compare_outcomes(model, like) != 0 || written == named) continue;
        g_string_append_printf(text, "%s%s", joint(written++, count), model->string);
    }
    if (named < count) g_string_append_printf(text, " and %zu more", count - named);
    g_string_append_printf(text, " fare%s %s, with ", count == 1 ? "s" : "", how);
    append_outcome(text, models, like);
}

/* The model with the least of a figure if `sign` is 1, and with the most if it is -1. */
static const cJSON *least_of(const cJSON *models, const char *path, double sign) {
    const cJSON *found = models;
    EACH(model, models) {
        if (sign * figure(model, path) < sign * figure(found, path)) found = model;
    }
    return found;
}

/* Where SEVs do not tell the models apart, failures may. */
static void append_failures(GString *text, const cJSON *models) {
    const cJSON *best = least_of(models, "failure_rate", 1),
                *worst = least_of(models, "failure_rate", -1);
    label low = format_percent(figure(best, "failure_rate")),
          high = format_percent(figure(worst, "failure_rate"));
    if (!(figure(worst, "failure_rate") > 0)) return;
    if (g_str_equal(low.text, high.text)) {
        g_string_append_printf(text, " %s of requests fail.", high.text);
    } else {
        g_string_append_printf(text, " From %s of requests fail (%s) to %s (%s).", low.text,
                               best->string, high.text, worst->string);
    }
}

static void append_cost(GString *text, const cJSON *models, const cJSON *best) {
    const char *path = "cost.monthly_usd";
    const cJSON *cheapest = least_of(models, path, 1);
    double usd = figure(cheapest, path);
    if (isnan(usd)) return;
    if (cheapest == least_of(models, path, -1)) {
        g_string_append_printf(text, " %s costs %s a month.", models->next ? "Each" : "It",
                               format_money(usd).text);
        return;
    }
    g_string_append_printf(text, " %s costs least, at %s a month", cheapest->string,
                           format_money(usd).text);
    if (figure(best, path) > usd) {
        g_string_append_printf(text, ", against %s for %s", format_money(figure(best, path)).text,
                               best->string);
    }
    g_string_append_c(text, '.');
}

/* A mean over seeds says nothing about a bound on each run. */
static void add_expectations(document *d, const cJSON *result) {
    g_autoptr(GPtrArray) outcomes = expect_judge(result);
    if (outcomes->len == 0 || result_seeds(result) > 1) return;
    size_t met = 0, unknown = 0;
    for (size_t i = 0; i < outcomes->len; i++) {
        const expect_outcome *outcome = outcomes->pdata[i];
        met += outcome->state == EXPECT_MET;
        unknown += outcome->state == EXPECT_UNKNOWN;
    }
    g_autofree char *absent = g_strdup_printf("; this result lacks the figures of %zu", unknown);
    document_add(d, BLOCK_ASIDE, "Expectations met: %zu of %u%s%s.", met, outcomes->len,
                 unknown ? absent : "",
                 met + unknown < outcomes->len ? " (tenantsim check lists the others)" : "");
}

void summary_add_verdict(document *d, const cJSON *result) {
    const cJSON *models = result_members(result, "models"), *best = models, *worst = models;
    if (!models) return;
    EACH(model, models) {
        int order = compare_outcomes(model, best);
        bool cheaper = figure(model, "cost.monthly_usd") < figure(best, "cost.monthly_usd");
        if (order < 0 || (order == 0 && cheaper)) best = model;
        if (compare_outcomes(model, worst) > 0) worst = model;
    }
    g_autoptr(GString) text = g_string_new(result_seeds(result) > 1 ? "On average: " : "");
    if (compare_outcomes(best, worst) == 0) {
        g_string_append_printf(text, "%s has ", models->next ? "Each model" : models->string);
        append_outcome(text, models, best);
        append_failures(text, models);
    } else {
        append_group(text, models, best, "best");
        g_string_append_c(text, ' ');
        append_group(text, models, worst, "worst");
    }
    append_cost(text, models, best);
    document_add(d, BLOCK_VERDICT, "%s", text->str);
    add_expectations(d, result);
}

void summary_add_rest(document *d, block_kind kind, size_t count, const char *noun,
                      const summary_limits *limits) {
    if (count == 0) return;
    document_add(d, kind, "and %s more %s%s; %s", units_count((double)count).text, noun,
                 count == 1 ? "" : "s", limits->rest);
}

static void collect_texts(GPtrArray *notes, const char *about, const cJSON *first) {
    EACH(item, first) {
        if (!cJSON_IsString(item)) continue;
        g_ptr_array_add(notes, g_strconcat(about, *about ? ": " : "", item->valuestring, NULL));
    }
}

void summary_add_notes(document *d, const cJSON *result, const summary_limits *limits) {
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    collect_texts(notes, "", result_items(result, "trace.notes"));
    collect_texts(notes, "", result_items(result, "findings"));
    EACH(model, result_members(result, "models")) {
        collect_texts(notes, model->string, result_items(model, "findings"));
    }
    size_t always = notes->len;
    EACH(model, result_members(result, "models")) {
        EACH(tenant, result_members(model, "tenants")) {
            if (!cJSON_IsTrue(json_get(tenant, "starved"))) continue;
            g_ptr_array_add(
                notes, g_strdup_printf("%s: the offline tenant %s was starved: %s of its requests "
                                       "failed, and %s of its attempts were throttled.",
                                       model->string, tenant->string,
                                       format_percent(json_number(tenant, "failure_rate")).text,
                                       format_percent(json_number(tenant, "throttle_rate")).text));
        }
    }
    size_t shown = always + MIN(notes->len - always, limits->notes);
    if (shown) document_add(d, BLOCK_HEADING, "Notes");
    for (size_t i = 0; i < shown; i++) document_add(d, BLOCK_ITEM, "%s", (char *)notes->pdata[i]);
    summary_add_rest(d, BLOCK_ITEM, notes->len - shown, "starved tenant", limits);
}

document *summary_document(const cJSON *result, const summary_limits *limits) {
    document *d = document_new();
    summary_add_title(d, result);
    summary_add_comparison(d, result);
    summary_add_tenants(d, result, limits);
    summary_add_incidents(d, result, limits);
    summary_add_notes(d, result, limits);
    summary_add_verdict(d, result); /* last, where a terminal leaves the eye */
    return d;
}
