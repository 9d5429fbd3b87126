/* Fills a sweep's folder with the runs that it lacks. */
#include "study/sweep_grid.h"

#include "base/output.h"
#include "base/parallel.h"
#include "study/batch.h"
#include <errno.h>
#include <unistd.h>

static char *path_of(const sweep *w, const char *file) {
    return g_build_filename(w->options->folder, file, NULL);
}

/* Neighbours in the grid cost about the same, so dealing them out in turn balances the shards. */
static bool is_own(const sweep *w, size_t run) {
    return run % w->options->shards == w->options->shard;
}

static void take_figures(sweep *w, size_t run, const cJSON *result) {
    char **names = w->points[run / w->options->seeds].models;
    const cJSON *models = json_get(result, "models");
    size_t count = 0;
    for (; names[count]; count++) {
        if (!json_get(models, names[count])) return;
    }
    double *figures = w->runs[run].figures = g_new(double, count *MODEL_FIGURES);
    for (size_t i = 0; i < count; i++) {
        figures_read(json_get(models, names[i]), MODEL_FIGURES, figures + i * MODEL_FIGURES);
    }
    w->runs[run].present = true;
}

/* A file that a crash of the machine has damaged counts as missing. */
static void read_run(sweep *w, size_t run) {
    if (w->runs[run].figures) return;
    g_autofree char *path = path_of(w, w->runs[run].file);
    g_autofree char *text = NULL;
    g_autoptr(cJSON) result =
        g_file_get_contents(path, &text, NULL, NULL) ? json_parse(text, path, NULL) : NULL;
    w->runs[run].present = false;
    take_figures(w, run, result);
}

/* A shard reads the others' files only once they are all there. */
static void look_for_run(void *context, size_t run) {
    sweep *w = context;
    if (is_own(w, run)) {
        read_run(w, run);
    } else if (!w->runs[run].present) {
        g_autofree char *path = path_of(w, w->runs[run].file);
        w->runs[run].present = access(path, F_OK) == 0;
    }
}

static void read_any_run(void *context, size_t run) {
    read_run(context, run);
}

static sweep_state count_runs(const sweep *w) {
    sweep_state state = {.runs = w->run_count};
    for (size_t run = 0; run < w->run_count; run++) {
        state.missing += !w->runs[run].present;
        state.to_do += !w->runs[run].present && is_own(w, run);
    }
    return state;
}

sweep_state sweep_survey(sweep *w) {
    parallel_for(w->run_count, w->request->jobs, look_for_run, w);
    if (count_runs(w).missing == 0) parallel_for(w->run_count, w->request->jobs, read_any_run, w);
    return count_runs(w);
}

typedef struct {
    sweep *w;
    VECTOR(size_t) runs;
} work_list;

static bool do_run(void *context, size_t index, const run_request *request, GError **error) {
    work_list *work = context;
    sweep *w = work->w;
    size_t run = work->runs.at[index], point = run / w->options->seeds;
    g_autoptr(cJSON) document = sweep_document(w, point, error);
    if (!document) return false;
    double seed = w->points[point].first_seed + (double)(run % w->options->seeds);
    json_set(document, "seed", cJSON_CreateNumber(seed));
    run_request varied = *request;
    varied.document = document;
    g_autoptr(cJSON) result = run_scenario(&varied, error);
    if (!result) {
        sweep_blame(w, point, error);
        return false;
    }
    cJSON *model;
    cJSON_ArrayForEach (model, json_get(result, "models")) {
        cJSON_DeleteItemFromObjectCaseSensitive(model, "series");
    }
    take_figures(w, run, result);
    g_autofree char *path = path_of(w, w->runs[run].file);
    return output_write_json(path, result, error);
}

/* While runs are missing, any summary in the folder is another sweep's. */
static bool prepare_folder(const sweep *w, GError **error) {
    g_autofree char *runs = path_of(w, "runs");
    if (g_mkdir_with_parents(runs, 0777) != 0 || access(runs, W_OK) != 0) {
        return fail_other(error, "%s: cannot write in it: %s", runs, g_strerror(errno));
    }
    for (const char *const *file = SWEEP_SUMMARIES; *file; file++) {
        g_autofree char *path = path_of(w, *file);
        if (unlink(path) == 0 || errno == ENOENT) continue;
        return fail_other(error, "%s: cannot remove it: %s", path, g_strerror(errno));
    }
    return true;
}

bool sweep_run(sweep *w, GError **error) {
    if (count_runs(w).missing == 0) return true;
    if (!prepare_folder(w, error)) return false;
    work_list work = {.w = w};
    for (size_t run = 0; run < w->run_count; run++) {
        if (is_own(w, run) && !w->runs[run].present) *vector_push(work.runs) = run;
    }
    bool done = batch_run(w->request, work.runs.count, do_run, &work, error) == work.runs.count;
    vector_free(work.runs);
    return done;
}
