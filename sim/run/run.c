#include "run/run.h"

#include "base/parallel.h"
#include "engine/engine.h"
#include "result/result.h"
#include <stdatomic.h>

typedef struct {
    struct run *run;
    world *world;
    double share_done;
    cJSON *figures;
    GError *error;
} model_run;

typedef struct run {
    const run_request *request;
    const traffic *traffic;
    const resolution_ops *ops;
    model_run *models;
    GMutex progress_lock;
    atomic_size_t failed; /* a model that has; the later ones need not start */
} run;

scenario *run_read_scenario(const run_request *request, GError **error) {
    g_autoptr(scenario) s =
        scenario_read(request->document, request->origin, request->folder, request->catalog, error);
    if (!s || (request->models && !scenario_keep_models(s, request->models, error))) return NULL;
    return g_steal_pointer(&s);
}

static void show_progress(void *listener, double share_done) {
    model_run *model = listener;
    run *r = model->run;
    if (!r->request->progress) return;
    size_t count = r->traffic->scenario->model_count;
    g_mutex_lock(&r->progress_lock);
    model->share_done = share_done;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += r->models[i].share_done;
    r->request->progress(r->request->listener, sum / (double)count);
    g_mutex_unlock(&r->progress_lock);
}

static void prepare_model(void *context, size_t index) {
    run *r = context;
    model_run *model = &r->models[index];
    model->run = r;
    model->world = world_new(r->traffic, &r->traffic->scenario->models[index], &model->error);
}

static void run_model(void *context, size_t index) {
    run *r = context;
    model_run *model = &r->models[index];
    if (index < r->failed &&
        engine_run(model->world, r->ops, (engine_progress){show_progress, model}, &model->error)) {
        model->figures = result_model(model->world->metrics);
    }
    if (model->error) r->failed = index;
    g_clear_pointer(&model->world, world_free);
    show_progress(model, 1);
}

/* The first model's error wins, whichever thread met its own first. */
static bool all_well(run *r, GError **error) {
    for (size_t i = 0; i < r->traffic->scenario->model_count; i++) {
        if (!r->models[i].error) continue;
        g_propagate_error(error, g_steal_pointer(&r->models[i].error));
        return false;
    }
    return true;
}

static cJSON *run_models(run *r, GError **error) {
    const scenario *s = r->traffic->scenario;
    resolution_choice choice = engine_choose(r->traffic);
    if (choice.warning && r->request->warn) r->request->warn(r->request->listener, choice.warning);
    r->ops = choice.ops;
    parallel_for(s->model_count, r->request->jobs, prepare_model, r);
    if (!all_well(r, error)) return NULL;
    show_progress(r->models, 0);
    parallel_for(s->model_count, r->request->jobs, run_model, r);
    if (!all_well(r, error)) return NULL;
    cJSON *result = result_head(s, choice.used);
    if (r->traffic->trace) cJSON_AddItemToObject(result, "trace", trace_summary(r->traffic->trace));
    cJSON *models = cJSON_AddObjectToObject(result, "models");
    for (size_t i = 0; i < s->model_count; i++) {
        cJSON_AddItemToObject(models, s->models[i].name, g_steal_pointer(&r->models[i].figures));
    }
    return result;
}

static cJSON *run_traffic(const run_request *request, const scenario *s, const trace *recorded,
                          GError **error) {
    g_autoptr(traffic) t = traffic_new(s, recorded);
    run r = {request, t, .models = g_new0(model_run, s->model_count), .failed = SIZE_MAX};
    g_mutex_init(&r.progress_lock);
    cJSON *result = run_models(&r, error);
    for (model_run *model = r.models; model < r.models + s->model_count; model++) {
        if (model->world) world_free(model->world);
        cJSON_Delete(model->figures);
        g_clear_error(&model->error);
    }
    g_mutex_clear(&r.progress_lock);
    g_free(r.models);
    return result;
}

cJSON *run_scenario(const run_request *request, GError **error) {
    g_autoptr(scenario) s = run_read_scenario(request, error);
    if (!s) return NULL;
    trace *recorded = s->trace.on ? trace_open(s, world_uses_tenant_keys(s), error) : NULL;
    if (s->trace.on && !recorded) return NULL;
    cJSON *result =
        scenario_check_tenants(s, error) ? run_traffic(request, s, recorded, error) : NULL;
    if (recorded) trace_free(recorded);
    return result;
}
