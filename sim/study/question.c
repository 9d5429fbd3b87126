#include "study/question.h"

#include "scenario/override.h"
#include "study/batch.h"
#include "study/copies.h"
#include "study/goal.h"
#include <math.h>

/* A large scenario gets a bisection and a few probes more; a small one a thorough look. */
static const double BUDGET_MIN = 13, BUDGET_MAX = 200, BUDGET_PARTITION_SECONDS = 4e7;
static const double USUAL_PROBES = 36;

typedef struct {
    question *q;
    probe found;
    size_t failed_seed; /* the first; SIZE_MAX if none */
} attempt;

typedef struct {
    attempt *attempts;
    size_t count;
    double first_seed;
    GMutex lock; /* over the attempts */
} shared_run;

static double most_partitions(const cJSON *result) {
    double most = 0;
    const cJSON *model, *container;
    cJSON_ArrayForEach (model, json_get(result, "models")) {
        double partitions = 0;
        cJSON_ArrayForEach (container, json_get(model, "containers")) {
            partitions += json_number(container, "partitions");
        }
        most = fmax(most, partitions);
    }
    return most;
}

static double monthly_usd(const cJSON *result, const char *container) {
    const cJSON *model = json_get(result, "models")->child;
    if (model->next) return NAN;
    return container ? copies_monthly_usd(result, model, container)
                     : json_number(json_get(model, "cost"), "monthly_usd");
}

/* Stops the later seeds once every attempt has failed on one. */
static bool try_seed(void *context, size_t index, const run_request *request, GError **error) {
    shared_run *run = context;
    g_autoptr(cJSON) result = batch_run_seed(request, run->first_seed + (double)index, error);
    if (!result) return false;
    bool any_holds = false;
    g_mutex_lock(&run->lock);
    for (attempt *a = run->attempts; a < run->attempts + run->count; a++) {
        if (index == 0) {
            a->found.partitions = most_partitions(result);
            a->found.monthly_usd = monthly_usd(result, a->q->container);
        }
        if (a->failed_seed < index) continue;
        unsigned kind = 0;
        char *reason = a->q->by_expect ? goal_unmet_expectation(result, &kind)
                                       : goal_unsafe(result, a->q->container);
        if (!reason && a->q->tenant) reason = goal_starved(result, a->q->tenant);
        any_holds |= !reason;
        if (!reason) continue;
        g_free(a->found.reason);
        a->found.reason = reason;
        a->found.kind = kind;
        a->failed_seed = index;
    }
    g_mutex_unlock(&run->lock);
    return any_holds;
}

double question_more_partitions(const question *q, double throughput) {
    double needed = ceil(throughput / TS_PARTITION_MAX_RU_PER_S);
    return q->partitions > 0 && needed > q->partitions ? needed : NAN;
}

static bool apply(cJSON *document, const attempt *a, const ts_catalog *catalog, GError **error) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    const char *path = a->q->path;
    double partitions = question_more_partitions(a->q, a->found.value);
    if (!isnan(partitions)) {
        g_autofree char *beside =
            g_strdup_printf("%.*s.partitions", (int)(strrchr(path, '.') - path), path);
        g_ascii_dtostr(text, sizeof text, partitions);
        if (!override_set(document, beside, text, catalog, error)) return false;
    }
    g_ascii_dtostr(text, sizeof text, a->found.value);
    return override_set(document, path, text, catalog, error);
}

static bool run_attempts(const run_request *request, shared_run *run, unsigned seeds,
                         GError **refusal, GError **error) {
    g_autoptr(cJSON) document = cJSON_Duplicate(request->document, true);
    for (size_t i = 0; i < run->count; i++) {
        if (!apply(document, &run->attempts[i], request->catalog, error)) return false;
    }
    run_request quiet = *request;
    quiet.document = document;
    quiet.progress = NULL;
    quiet.warn = NULL;
    g_mutex_init(&run->lock);
    batch_run(&quiet, seeds, try_seed, run, refusal);
    g_mutex_clear(&run->lock);
    if (!*refusal || error_exit_status(*refusal) == EXIT_BAD_INPUT) return true;
    g_propagate_error(error, g_steal_pointer(refusal));
    return false;
}

/* If the scenario refuses the values together, each is tried alone. */
static bool try_values(const run_request *request, attempt *attempts, size_t count, unsigned seeds,
                       GError **error) {
    shared_run run = {attempts, count, .first_seed = json_number(request->document, "seed")};
    g_autoptr(GError) refusal = NULL;
    bool ran = run_attempts(request, &run, seeds, &refusal, error);
    for (attempt *a = attempts; a < attempts + count; a++) {
        g_autofree char *reason = g_steal_pointer(&a->found.reason);
        if (ran && refusal && count > 1) {
            *a = (attempt){a->q, {.value = a->found.value}, SIZE_MAX};
            ran = try_values(request, a, 1, seeds, error);
        } else if (refusal) {
            search_record(&a->q->search,
                          (probe){a->found.value, g_strdup(refusal->message), .refused = true});
        } else {
            a->found.reason = reason && seeds > 1
                                  ? g_strdup_printf("on seed %.0f, %s",
                                                    run.first_seed + (double)a->failed_seed, reason)
                                  : g_steal_pointer(&reason);
            search_record(&a->q->search, a->found);
        }
    }
    return ran;
}

static void show_progress(const run_request *request, double share_done) {
    if (request->progress) request->progress(request->listener, share_done);
}

bool questions_answer(const run_request *request, question *all, size_t count, unsigned seeds,
                      GError **error) {
    attempt *attempts = g_new(attempt, count);
    bool ran = true;
    for (size_t round = 0, open = count; open > 0 && ran; round++) {
        double expected = fmin(USUAL_PROBES, (double)all[0].search.budget);
        show_progress(request, (double)round / fmax(expected, (double)round + 2));
        open = 0;
        for (size_t i = 0; i < count; i++) {
            double value = search_next(&all[i].search);
            if (!isnan(value)) attempts[open++] = (attempt){&all[i], {.value = value}, SIZE_MAX};
        }
        ran = open == 0 || try_values(request, attempts, open, seeds, error);
    }
    show_progress(request, 1);
    g_free(attempts);
    return ran;
}

void question_clear(question *q) {
    g_free(q->path);
    search_clear(&q->search);
}

size_t question_budget(const cJSON *result, unsigned seeds) {
    double duration_s = json_number(json_get(result, "scenario"), "duration");
    double work = duration_s * most_partitions(result) * seeds;
    return (size_t)fmax(BUDGET_MIN, fmin(BUDGET_MAX, BUDGET_PARTITION_SECONDS / work));
}

/* A manual container gets a partition for each 6,000 RU/s, and an autoscale one for each 10,000. */
void question_mark_creation_steps(question *q) {
    q->search.steps[0] = 6000;
    q->search.steps[1] = TS_PARTITION_MAX_RU_PER_S;
}

static void pin(const cJSON *model, cJSON *container, const cJSON *start, const char *name) {
    const cJSON *own = json_get(container, name), *stated = own ? own : json_get(model, name);
    if ((!stated || cJSON_IsNull(stated)) && !isnan(json_number(start, name))) {
        json_set(container, name, cJSON_CreateNumber(json_number(start, name)));
    }
}

cJSON *pinned_scenario(const cJSON *result, bool partitions) {
    cJSON *document = cJSON_Duplicate(json_get(result, "scenario"), true), *model;
    cJSON_ArrayForEach (model, json_get(document, "models")) {
        const cJSON *outcome = json_get(json_get(result, "models"), model->string), *container;
        if (!json_get(model, "containers")) cJSON_AddObjectToObject(model, "containers");
        cJSON *listed = json_get(model, "containers");
        cJSON_ArrayForEach (container, json_get(outcome, "containers")) {
            if (copies_include(result, container->string)) continue;
            cJSON *own = json_get(listed, container->string);
            if (!own) own = cJSON_AddObjectToObject(listed, container->string);
            pin(model, own, json_get(container, "start"), "throughput");
            if (partitions) pin(model, own, json_get(container, "start"), "partitions");
        }
    }
    return document;
}
