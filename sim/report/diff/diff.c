#include "report/diff/diff.h"

#include "report/format.h"
#include <math.h>

#define TOLERANCE(name) #name, TS_NUMBER, offsetof(diff_tolerances, name)

const ts_setting DIFF_TOLERANCE_SETTINGS[] = {
    {TOLERANCE(failure_rate), "0.1", "a failure rate may move by this share of itself", .max = 1e9},
    {TOLERANCE(failure_floor), "0", "or by this much", .max = 1},
    {TOLERANCE(throttle_rate), "0.25", "a throttle rate may move by this share of itself",
     .max = 1e9},
    {TOLERANCE(throttle_floor), "0.01", "or by this much", .max = 1},
    {TOLERANCE(sev_minutes), "0.1", "bad tenant-minutes may move by this share", .max = 1e9},
    {TOLERANCE(headroom), "0.05",
     "headroom may move by this much, or in overload by this share of the load", .max = 1e9},
    {TOLERANCE(cost), "0.02", "cost may move by this share", .max = 1e9},
    {TOLERANCE(chance), "1", "multiplies the allowance for chance; 0 allows none", .max = 1e9},
    {0}};

const char *const DIFF_VERDICT_NAMES[] = {"worse", "better", "added"};

/* Failures come in clumps (a bad second, a debt, a run of retries), so their count strays several
 * times further than a Poisson count would. At this many Poisson deviations, a rise from 1,000 to
 * 2,000 is still caught with room to spare. */
#define CLUMPED_DEVIATIONS 12.0
#define DEVIATIONS 3.0

/* Another seed also draws another world (how data lies, when partitions split, the bursts), which
 * moves a rate by a factor however many requests there are. */
#define OTHER_SEED_FACTOR 1.6

/* One side of a comparison: a model or a tenant in its one run, and its figures over all seeds. */
typedef struct {
    const cJSON *run, *figures;
    double seeds, first_seed;
} side;

typedef struct {
    const char *path, *name;
    formatter format;
    double tolerance;
    double chance;       /* how far two single runs may lie apart by chance alone */
    double least_chance; /* the same at its least, for intervals that happen to be too narrow */
    bool more_is_better;
} measure;

cJSON *diff_note(diff_place place, diff_verdict verdict, const char *kind, const char *what,
                 const char *old, const char *new) {
    const char *const fields[][2] = {{"verdict", DIFF_VERDICT_NAMES[verdict]},
                                     {"file", place.file},
                                     {"model", place.model},
                                     {"tenant", place.tenant},
                                     {"kind", kind},
                                     {"what", what},
                                     {"old_text", old},
                                     {"new_text", new}};
    cJSON *change = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (fields[i][1]) cJSON_AddStringToObject(change, fields[i][0], fields[i][1]);
    }
    cJSON_AddItemToArray(place.changes, change);
    return change;
}

void diff_note_lone(diff_place place, const char *kind, bool in_old) {
    g_autofree char *what = g_strconcat("the ", kind, NULL);
    diff_note(place, in_old ? DIFF_WORSE : DIFF_ADDED, kind, what, in_old ? "there" : "missing",
              in_old ? "missing" : "there");
}

/* How far the figure's interval reaches from its mean, or NAN. */
static double reach_of(side s, const char *path) {
    const cJSON *spread = json_find(s.figures, path);
    double mean = json_number(spread, "mean");
    return fmax(json_number(spread, "high") - mean, mean - json_number(spread, "low"));
}

/* Intervals that overlap may be chance. A single run is judged by the other side's spread. */
static double allowance_for_chance(const measure *m, side old, side new) {
    double old_reach = reach_of(old, m->path), new_reach = reach_of(new, m->path);
    if (isnan(old_reach) && isnan(new_reach)) return m->chance;
    double reach = old_reach + new_reach;
    if (isnan(reach)) reach = fmax(old_reach, new_reach) * (1 + sqrt(fmax(old.seeds, new.seeds)));
    return fmax(reach, m->least_chance / sqrt(fmin(old.seeds, new.seeds)));
}

static void compare(diff_place place, side old, side new, measure m) {
    double was = result_number(old.figures, m.path), is = result_number(new.figures, m.path);
    double chance = place.tolerances->chance * allowance_for_chance(&m, old, new);
    double allowed = fmax(m.tolerance, fmax(chance, 0));
    if (isnan(was) || fabs(is - was) <= allowed) return;
    bool better = m.more_is_better ? is > was : is < was;
    cJSON *change = diff_note(place, better ? DIFF_BETTER : DIFF_WORSE, m.path, m.name,
                              m.format(was).text, isnan(is) ? "missing" : m.format(is).text);
    json_add_number(change, "old", was);
    json_add_number(change, "new", is);
    json_add_number(change, "allowed", allowed);
}

/* The variance that a share of requests would have if they met their fates one by one. */
static double variance_of(side s, const char *path) {
    return result_number(s.figures, path) / fmax(result_number(s.figures, "requests"), 1);
}

static void compare_rate(diff_place place, side old, side new, measure m, double share) {
    double deviation = sqrt(variance_of(old, m.path) + variance_of(new, m.path));
    m.format = format_percent;
    m.tolerance = fmax(m.tolerance, share * result_number(old.figures, m.path));
    m.chance = CLUMPED_DEVIATIONS * deviation;
    if (old.first_seed != new.first_seed) {
        double lower = fmin(result_number(old.figures, m.path), result_number(new.figures, m.path));
        m.chance = fmax(m.chance, (OTHER_SEED_FACTOR - 1) * lower);
    }
    m.least_chance = DEVIATIONS * deviation;
    compare(place, old, new, m);
}

static void compare_rates(diff_place place, side old, side new) {
    const diff_tolerances *t = place.tolerances;
    compare_rate(place, old, new,
                 (measure){"failure_rate", "failure rate", .tolerance = t->failure_floor},
                 t->failure_rate);
    compare_rate(place, old, new,
                 (measure){"throttle_rate", "throttle rate", .tolerance = t->throttle_floor},
                 t->throttle_rate);
}

/* A minute's demand is a count of requests, so it strays by the root of that count. */
static double variance_of_load(const cJSON *model, const char *path, const char *capacity) {
    const cJSON *fullest = NULL;
    EACH(container, result_members(model, "containers")) {
        if (!fullest || result_number(container, path) < result_number(fullest, path))
            fullest = container;
    }
    double request_ru = json_number(model, "ru_offered") / json_number(model, "requests");
    return (1 - result_number(model, path)) * request_ru /
           (MINUTE_S * result_number(fullest, capacity));
}

static void compare_headroom(diff_place place, side old, side new, const char *path,
                             const char *name, const char *capacity) {
    double variance =
        variance_of_load(old.run, path, capacity) + variance_of_load(new.run, path, capacity);
    double load = 1 - result_number(old.figures, path);
    compare(place, old, new,
            (measure){path, name, format_percent, place.tolerances->headroom * fmax(load, 1),
                      isfinite(variance) ? DEVIATIONS * sqrt(variance) : 0,
                      .more_is_better = true});
}

/* Whether every seed had the SEVs that are listed, so that those can be compared one by one. */
static bool has_steady_sevs(side s) {
    return !(result_number(s.figures, "sev.count.sd") > 0) &&
           !(result_number(s.figures, "sev.sev1.sd") > 0) &&
           result_number(s.run, "sev.count") ==
               (double)result_count(result_items(s.run, "sev.incidents"));
}

static void compare_sevs(diff_place place, side old, side new) {
    static const char *const LEVELS[][2] = {{"sev.sev1", "number of SEV1s"},
                                            {"sev.sev2", "number of SEV2s"},
                                            {"sev.sev3", "number of SEV3s"}};
    bool steady = has_steady_sevs(old) && has_steady_sevs(new);
    if (steady) diff_incidents(place, old.run, new.run);
    for (size_t i = 0; !steady && i < G_N_ELEMENTS(LEVELS); i++) {
        compare(place, old, new, (measure){LEVELS[i][0], LEVELS[i][1], .format = format_count});
    }
    const char *path = "sev.tenant_minutes";
    double was = result_number(old.figures, path), is = result_number(new.figures, path);
    compare(place, old, new,
            (measure){path, "bad tenant-minutes", format_count, place.tolerances->sev_minutes * was,
                      .chance = sqrt(2 * (was + is)), .least_chance = 1});
}

static void compare_tenants(diff_place place, side old, side new) {
    g_autoptr(GHashTable) olds = result_index(json_get(old.figures, "tenants"));
    g_autoptr(GHashTable) news = result_index(json_get(new.figures, "tenants"));
    EACH(was, result_members(old.figures, "tenants")) {
        const cJSON *is = g_hash_table_lookup(news, was->string);
        place.tenant = was->string;
        if (is) {
            compare_rates(place, (side){was, was, old.seeds, old.first_seed},
                          (side){is, is, new.seeds, new.first_seed});
        } else {
            diff_note_lone(place, "tenant", true);
        }
    }
    EACH(is, result_members(new.figures, "tenants")) {
        place.tenant = is->string;
        if (!g_hash_table_contains(olds, is->string)) diff_note_lone(place, "tenant", false);
    }
}

static void compare_models(diff_place place, side old, side new) {
    compare_sevs(place, old, new);
    compare_rates(place, old, new);
    compare_headroom(place, old, new, "headroom.aggregate", "container headroom", "capacity");
    compare_headroom(place, old, new, "headroom.partition", "partition headroom",
                     "partition_limit");
    /* What is billed by use strays with the count of requests. */
    double usd = result_number(old.figures, "cost.usd");
    double stray = DEVIATIONS * sqrt(2 / fmax(result_number(old.figures, "requests"), 1));
    bool same_traffic = json_number(old.run, "requests") == json_number(new.run, "requests");
    compare(place, old, new,
            (measure){"cost.usd", "cost", format_money, place.tolerances->cost * usd,
                      .chance = same_traffic ? 0 : stray * usd});
    compare_tenants(place, old, new);
}

static side side_of(const cJSON *result, const cJSON *model) {
    return (side){model, result_figures(model), result_seeds(result),
                  fmax(result_number(result, "scenario.seed"), 0)};
}

void diff_results(diff_place place, const cJSON *old, const cJSON *new) {
    EACH(was, result_members(old, "models")) {
        const cJSON *is = json_get(json_get(new, "models"), was->string);
        place.model = was->string;
        if (is) {
            compare_models(place, side_of(old, was), side_of(new, is));
        } else {
            diff_note_lone(place, "model", true);
        }
    }
    EACH(is, result_members(new, "models")) {
        place.model = is->string;
        if (!json_get(json_get(old, "models"), is->string)) diff_note_lone(place, "model", false);
    }
}
