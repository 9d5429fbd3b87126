/* The standard answers for each model. Unless tenants move or depend on each other, containers are
 * independent, so one run serves a question about each of them. */
#include "study/plan.h"

#include "offer.h"
#include "study/batch.h"
#include "study/copies.h"
#include "study/goal.h"
#include "study/move_out.h"
#include "study/question.h"
#include <math.h>

enum { BUSIEST = 12, ROOM_BUDGET = 14 };
/* A tenant cut to almost nothing escapes its SEV only by sending too little to fail. */
static const double SCALE_MAX = 1e9, ROOM_MIN = 0.01, ROOM_MAX = 1e6;

typedef VECTOR(const cJSON *) node_list;

typedef struct {
    const plan_options *options;
    const cJSON *result, *model; /* as the scenario stands, with this model alone */
    cJSON *document;             /* with capacity pinned */
    node_list tenants;           /* those to ask about, by container and busiest first */
    size_t *turns;               /* of each: its rank in its container */
    size_t turn_count;
    question *rooms, *throughputs; /* for each of those tenants; for each provisioned container */
    size_t throughput_count;
    move_out *moves; /* for each of those tenants */
} model_plan;

static int by_container_then_demand(const void *left, const void *right) {
    const cJSON *a = *(const cJSON *const *)left, *b = *(const cJSON *const *)right;
    int order = g_strcmp0(json_text(a, "container"), json_text(b, "container"));
    if (!order) order = COMPARE(json_number(b, "peak_demand"), json_number(a, "peak_demand"));
    return order ? order : strcmp(a->string, b->string);
}

static GHashTable *find_culprits(const cJSON *model) {
    GHashTable *culprits = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *incident, *tenant;
    cJSON_ArrayForEach (incident, json_find(model, "sev.incidents")) {
        cJSON_ArrayForEach (tenant, json_get(incident, "tenants")) {
            const char *culprit = json_text(tenant, "culprit");
            if (culprit) g_hash_table_add(culprits, (char *)culprit);
        }
    }
    return culprits;
}

/* A small tenant on one hot key can be the one to move, so those who caused a SEV count too. */
static void choose_tenants(model_plan *p) {
    g_autoptr(GHashTable) culprits = find_culprits(p->model);
    const cJSON *tenant;
    cJSON_ArrayForEach (tenant, json_get(p->model, "tenants")) *vector_push(p->tenants) = tenant;
    vector_sort(p->tenants, by_container_then_demand);
    p->turns = g_new(size_t, p->tenants.count);
    size_t kept = 0, turn = 0;
    for (size_t i = 0; i < p->tenants.count; i++) {
        tenant = p->tenants.at[i];
        if (kept > 0 && g_strcmp0(json_text(tenant, "container"),
                                  json_text(p->tenants.at[kept - 1], "container")) != 0) {
            turn = 0;
        }
        bool wanted =
            p->options->all || turn < BUSIEST ||
            (turn < (size_t)2 * BUSIEST && g_hash_table_contains(culprits, tenant->string));
        if (!wanted) continue;
        p->tenants.at[kept] = tenant;
        p->turns[kept++] = turn++;
        p->turn_count = MAX(p->turn_count, turn);
    }
    p->tenants.count = kept;
}

static size_t budget(const model_plan *p, size_t most) {
    return p->options->probes ? p->options->probes
                              : MIN(most, question_budget(p->result, p->options->seeds));
}

/* A tenant that moves in mid-run loads two containers. */
static bool has_moves(const model_plan *p) {
    const cJSON *listed;
    cJSON_ArrayForEach (listed,
                        json_get(json_find(p->result, "scenario.models")->child, "containers")) {
        if (json_number(listed, "from") > 0) return true;
    }
    return false;
}

static void ask_rooms(model_plan *p) {
    p->rooms = g_new(question, p->tenants.count);
    cJSON *declared = json_get(p->document, "tenants");
    for (size_t i = 0; i < p->tenants.count; i++) {
        const cJSON *tenant = p->tenants.at[i];
        cJSON *own = json_get(declared, tenant->string);
        if (!own) own = cJSON_AddObjectToObject(declared, tenant->string); /* a trace's */
        double scale = json_number(own, "scale") > 0 ? json_number(own, "scale") : 1;
        p->rooms[i] = (question){g_strdup_printf("tenants.%s.scale", tenant->string),
                                 .container = has_moves(p) ? NULL : json_text(tenant, "container"),
                                 .tenant = tenant->string,
                                 .search = {SEARCH_GREATEST, scale * ROOM_MIN,
                                            fmin(SCALE_MAX, scale * ROOM_MAX), scale,
                                            .budget = budget(p, ROOM_BUDGET)}};
    }
}

static const cJSON *stated(const model_plan *p, const cJSON *container, const char *setting) {
    const cJSON *model = json_find(p->result, "scenario.models")->child;
    const cJSON *own =
        json_get(json_get(json_get(model, "containers"), container->string), setting);
    return own ? own : json_get(model, setting);
}

/* Only what is on sale counts: round amounts, from the floor that the container's data sets. */
static search throughput_search(const model_plan *p, const cJSON *container, double now) {
    const char *mode = cJSON_GetStringValue(stated(p, container, "capacity"));
    bool autoscale = g_strcmp0(mode, "autoscale") == 0;
    ts_billing billing = autoscale ? TS_BILL_AUTOSCALE : TS_BILL_MANUAL;
    double low =
        offer_at_least(billing, offer_floor(billing, json_number(container, "storage_gb"), 0));
    return (search){SEARCH_LEAST,
                    low,
                    TS_PARTITIONS_MAX * TS_PARTITION_MAX_RU_PER_S,
                    fmax(now, low),
                    .quantum = autoscale ? 1000 : 100,
                    .budget = budget(p, SIZE_MAX)};
}

static void ask_throughputs(model_plan *p) {
    const cJSON *containers = json_get(p->model, "containers"), *container;
    p->throughputs = g_new(question, (size_t)cJSON_GetArraySize(containers));
    cJSON_ArrayForEach (container, containers) {
        double now = json_number(json_get(container, "start"), "throughput");
        if (isnan(now) || copies_include(p->result, container->string)) continue;
        question *q = &p->throughputs[p->throughput_count++];
        *q = (question){g_strdup_printf("models.%s.containers.%s.throughput", p->model->string,
                                        container->string),
                        .container = container->string,
                        .search = throughput_search(p, container, now),
                        .partitions = cJSON_GetNumberValue(stated(p, container, "partitions"))};
        question_mark_creation_steps(q);
    }
}

static bool has_dependencies(const model_plan *p) {
    for (const cJSON *t = json_get(p->document, "tenants")->child; t; t = t->next) {
        if (json_find(t, "depends_on.0")) return true;
    }
    return false;
}

static bool answer(const model_plan *p, const run_request *request, question *all, size_t count,
                   GError **error) {
    size_t together = has_dependencies(p) || has_moves(p) ? 1 : count;
    for (size_t i = 0; i < count; i += together) {
        if (!questions_answer(request, all + i, together, p->options->seeds, error)) return false;
    }
    return true;
}

static bool answer_rooms(model_plan *p, size_t turn, const run_request *request, GError **error) {
    question *asked = g_new(question, p->tenants.count);
    size_t count = 0;
    for (size_t i = 0; i < p->tenants.count; i++) {
        if (p->turns[i] == turn) asked[count++] = p->rooms[i];
    }
    bool answered = answer(p, request, asked, count, error);
    for (size_t i = 0, next = 0; i < p->tenants.count; i++) {
        if (p->turns[i] == turn) p->rooms[i] = asked[next++];
    }
    g_free(asked);
    return answered;
}

/* The tasks are the throughputs, then each turn of rooms, then each move. */
static bool do_task(void *context, size_t index, const run_request *request, GError **error) {
    model_plan *p = context;
    run_request own = *request;
    own.document = p->document;
    own.models = NULL;
    own.warn = NULL;
    if (index > p->turn_count) {
        index -= p->turn_count + 1;
        return move_out_try(&own, p->model, p->tenants.at[index], &p->moves[index], error);
    }
    if (index > 0) return answer_rooms(p, index - 1, &own, error);
    g_autoptr(cJSON) document = pinned_scenario(p->result, false);
    own.document = document;
    return answer(p, &own, p->throughputs, p->throughput_count, error);
}

static void describe_as_it_stands(const model_plan *p, cJSON *out) {
    g_autofree char *reason = goal_unsafe(p->result, NULL);
    cJSON_AddBoolToObject(out, "safe", !reason);
    json_set(out, "reason", reason ? cJSON_CreateString(reason) : cJSON_CreateNull());
    const cJSON *first = json_find(p->model, "sev.incidents.0");
    json_add_number(out, "first_sev_s", json_number(first, "start_s"));
    json_add_number(out, "monthly_usd", json_number(json_get(p->model, "cost"), "monthly_usd"));
}

static cJSON *describe(const model_plan *p) {
    cJSON *out = cJSON_CreateObject();
    describe_as_it_stands(p, out);
    cJSON *containers = cJSON_AddObjectToObject(out, "containers");
    const question *q = p->throughputs;
    const cJSON *container;
    cJSON_ArrayForEach (container, json_get(p->model, "containers")) {
        if (copies_include(p->result, container->string)) continue;
        cJSON *entry = cJSON_AddObjectToObject(containers, container->string);
        double now = json_number(json_get(container, "start"), "throughput");
        json_add_number(entry, "throughput", now);
        json_add_number(entry, "monthly_usd",
                        copies_monthly_usd(p->result, p->model, container->string));
        if (isnan(now)) continue;
        cJSON *least = cJSON_AddObjectToObject(entry, "least");
        search_describe(&q->search, least);
        json_add_number(least, "partitions",
                        question_more_partitions(q++, json_number(least, "value")));
    }
    cJSON *tenants = cJSON_AddObjectToObject(out, "tenants");
    for (size_t i = 0; i < p->tenants.count; i++) {
        cJSON *entry = cJSON_AddObjectToObject(tenants, p->tenants.at[i]->string);
        const probe *best = search_best(&p->rooms[i].search);
        cJSON_AddStringToObject(entry, "container", json_text(p->tenants.at[i], "container"));
        json_add_number(entry, "room", best ? best->value / p->rooms[i].search.start : NAN);
        search_describe(&p->rooms[i].search, cJSON_AddObjectToObject(entry, "scale"));
    }
    json_add_number(out, "tenants_left_out",
                    cJSON_GetArraySize(json_get(p->model, "tenants")) - (double)p->tenants.count);
    json_set(out, "move_out", move_out_best(p->result, p->moves, p->tenants.count));
    return out;
}

static cJSON *plan_model(const run_request *request, const plan_options *options,
                         const cJSON *result, GError **error) {
    g_autoptr(cJSON) document = pinned_scenario(result, true);
    model_plan p = {options, result, json_get(result, "models")->child, .document = document};
    choose_tenants(&p);
    ask_rooms(&p);
    ask_throughputs(&p);
    p.moves = g_new0(move_out, p.tenants.count);
    size_t tasks = 1 + p.turn_count + p.tenants.count;
    cJSON *out = batch_run(request, tasks, do_task, &p, error) == tasks ? describe(&p) : NULL;
    for (size_t i = 0; i < p.tenants.count; i++) question_clear(&p.rooms[i]);
    for (size_t i = 0; i < p.throughput_count; i++) question_clear(&p.throughputs[i]);
    vector_free(p.tenants);
    g_free(p.turns);
    g_free(p.rooms);
    g_free(p.throughputs);
    g_free(p.moves);
    return out;
}

cJSON *plan_standard(const run_request *request, const plan_options *options, GError **error) {
    g_autoptr(scenario) s = batch_read_scenario(request, options->seeds, error);
    if (!s) return NULL;
    g_autoptr(cJSON) models = cJSON_CreateObject();
    for (size_t i = 0; i < s->model_count; i++) {
        run_request alone = *request;
        alone.models = (const char *const[]){s->models[i].name, NULL};
        g_autoptr(cJSON) result = run_scenario(&alone, error);
        if (!result) return NULL;
        cJSON_DeleteItemFromObjectCaseSensitive(json_get(result, "scenario"), "expect");
        s->duration_s = json_number(json_get(result, "scenario"), "duration");
        cJSON *answers = plan_model(request, options, result, error);
        if (!cJSON_AddItemToObject(models, s->models[i].name, answers)) return NULL;
    }
    cJSON *out = plan_head(s, options->seeds);
    json_set(out, "models", g_steal_pointer(&models));
    return out;
}
