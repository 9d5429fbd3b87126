#include "study/batch.h"

#include "base/parallel.h"
#include "scenario/inputs.h"
#include <sys/stat.h>

typedef struct {
    const run_request *request;
    batch_task *task;
    void *context;
    size_t count;
    unsigned jobs;

    GMutex lock; /* over the rest, and the request's listener */
    size_t done, stopped_at;
    GError *error;
    GHashTable *warnings;
} batch;

static void warn_once(void *listener, const char *text) {
    batch *b = listener;
    g_mutex_lock(&b->lock);
    if (g_hash_table_add(b->warnings, g_strdup(text))) b->request->warn(b->request->listener, text);
    g_mutex_unlock(&b->lock);
}

static void show_progress(const batch *b, size_t done) {
    const run_request *request = b->request;
    if (request->progress) request->progress(request->listener, (double)done / (double)b->count);
}

static void do_task(void *context, size_t index) {
    batch *b = context;
    g_mutex_lock(&b->lock);
    bool wanted = index < b->stopped_at;
    g_mutex_unlock(&b->lock);
    if (!wanted) return;
    run_request request = *b->request;
    size_t left = b->count - index; /* the last tasks get the cores that would stand idle */
    request.jobs = (unsigned)((b->jobs + left - 1) / left);
    request.progress = NULL;
    request.warn = request.warn ? warn_once : NULL;
    request.listener = b;
    g_autoptr(GError) error = NULL;
    bool go_on = b->task(b->context, index, &request, &error);
    g_mutex_lock(&b->lock);
    if (!go_on && index < b->stopped_at) {
        b->stopped_at = index;
        g_clear_error(&b->error);
        b->error = g_steal_pointer(&error);
    }
    if (++b->done < b->count) show_progress(b, b->done);
    g_mutex_unlock(&b->lock);
}

size_t batch_run(const run_request *request, size_t count, batch_task *task, void *context,
                 GError **error) {
    if (count == 0) return 0;
    g_autoptr(GHashTable) warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unsigned jobs = request->jobs ? request->jobs : g_get_num_processors();
    batch b = {request, task, context, count, jobs, .stopped_at = count, .warnings = warnings};
    g_mutex_init(&b.lock);
    show_progress(&b, 0);
    parallel_for(count, jobs, do_task, &b);
    show_progress(&b, count);
    g_mutex_clear(&b.lock);
    if (b.error) g_propagate_error(error, b.error);
    return b.stopped_at;
}

cJSON *batch_run_seed(const run_request *request, double seed, GError **error) {
    g_autoptr(cJSON) document = cJSON_Duplicate(request->document, true);
    json_set(document, "seed", cJSON_CreateNumber(seed));
    run_request seeded = *request;
    seeded.document = document;
    return run_scenario(&seeded, error);
}

scenario *batch_read_scenario(const run_request *request, unsigned seeds, GError **error) {
    g_autoptr(scenario) s = run_read_scenario(request, error);
    if (!s) return NULL;
    if (s->seed > 0x1p53 - seeds) {
        error_set(error, EXIT_BAD_INPUT, "%s: seed: leaves no room for %u seeds below 2^53",
                  s->origin, seeds);
        return NULL;
    }
    g_auto(GStrv) inputs = scenario_inputs(s->resolved, s->folder);
    for (char **path = inputs; *path; path++) {
        struct stat info;
        bool stream = stat(*path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
        if (!stream && !g_str_equal(*path, "-")) continue;
        error_set(error, EXIT_BAD_INPUT,
                  "%s: \"%s\" can be read only once, and each run needs it; save it as a file",
                  s->origin, *path);
        return NULL;
    }
    return g_steal_pointer(&s);
}
