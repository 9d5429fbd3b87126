/* Lays out a sweep's grid, and names each run by everything that decides its result. */
#include "study/sweep_grid.h"

#include "base/units.h"
#include "scenario/inputs.h"
#include "scenario/override.h"
#include "study/batch.h"
#include "study/digest.h"
#include "study/setting_path.h"

/* Commas inside brackets or quotes belong to a JSON value. */
static char **split_values(const char *text) {
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    int depth = 0;
    bool quoted = false;
    for (const char *start = text, *at = text;; at++) {
        if (!*at || (*at == ',' && depth <= 0 && !quoted)) {
            g_autofree char *value = g_strndup(start, (size_t)(at - start));
            g_strv_builder_add(values, g_strstrip(value));
            if (!*at) return g_strv_builder_end(values);
            start = at + 1;
        } else if (quoted && *at == '\\' && at[1]) {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (!quoted) {
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        }
    }
}

static bool add_axis(sweep *w, const char *text, GError **error) {
    const char *equals = strchr(text, '=');
    if (!equals) return fail_input(error, "--vary %s: must have the form PATH=A,B,...", text);
    sweep_axis axis = {g_strndup(text, (size_t)(equals - text)), split_values(equals + 1), 0};
    axis.count = g_strv_length(axis.labels);
    *vector_push(w->axes) = axis;
    for (size_t i = 0; i + 1 < w->axes.count; i++) {
        if (!g_str_equal(w->axes.at[i].path, axis.path)) continue;
        return fail_input(error, "--vary %s: is given twice; list all its values once", axis.path);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **value = axis.labels; *value; value++) {
        if (!**value) return fail_input(error, "--vary %s: a value is empty", axis.path);
        if (g_hash_table_add(seen, *value)) continue;
        return fail_input(error,
                          "--vary %s: lists %s twice (commas part values, so write 20000 "
                          "and not 20,000)",
                          axis.path, *value);
    }
    return true;
}

static bool read_axes(sweep *w, GError **error) {
    double points = 1;
    for (const char *const *text = w->options->vary; text && *text; text++) {
        if (!add_axis(w, *text, error)) return false;
        points *= (double)w->axes.at[w->axes.count - 1].count;
    }
    if (points > SWEEP_POINTS_MAX || points * w->options->seeds > SWEEP_RUNS_MAX) {
        return fail_input(error, "the grid has %s points and %s runs; the limits are %s and %s",
                          units_count(points).text, units_count(points * w->options->seeds).text,
                          units_count(SWEEP_POINTS_MAX).text, units_count(SWEEP_RUNS_MAX).text);
    }
    w->point_count = (size_t)points;
    w->run_count = w->point_count * w->options->seeds;
    w->points = g_new0(sweep_point, w->point_count);
    w->runs = g_new0(sweep_cell, w->run_count);
    return true;
}

const char *sweep_label(const sweep *w, size_t point, size_t axis) {
    for (size_t i = axis + 1; i < w->axes.count; i++) point /= w->axes.at[i].count;
    return w->axes.at[axis].labels[point % w->axes.at[axis].count];
}

cJSON *sweep_document(const sweep *w, size_t point, GError **error) {
    g_autoptr(cJSON) document = cJSON_Duplicate(w->request->document, true);
    for (size_t i = 0; i < w->axes.count; i++) {
        if (!override_set(document, w->axes.at[i].path, sweep_label(w, point, i),
                          w->request->catalog, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&document);
}

void sweep_blame(const sweep *w, size_t point, GError **error) {
    for (size_t i = w->axes.count; i-- > 0;) {
        g_prefix_error(error, "%s%s=%s%s", i ? "" : "at ", w->axes.at[i].path,
                       sweep_label(w, point, i), i + 1 < w->axes.count ? ", " : ": ");
    }
}

static void describe_point(sweep *w, size_t index, const scenario *s) {
    sweep_point *point = &w->points[index];
    *point = (sweep_point){s->seed, cJSON_CreateArray(), g_new0(char *, s->model_count + 1)};
    for (size_t i = 0; i < s->model_count; i++) point->models[i] = g_strdup(s->models[i].name);
    for (size_t i = 0; i < w->axes.count; i++) {
        const cJSON *value = setting_path_value(s->resolved, w->axes.at[i].path);
        cJSON_AddItemToArray(point->values,
                             value ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
    }
    if (index == 0) w->first_scenario = cJSON_Duplicate(s->resolved, true);
}

typedef struct {
    sweep *w;
    GMutex lock; /* over the digests */
    GHashTable *digests;
} naming;

static bool add_inputs(naming *n, const scenario *s, GChecksum *sum, GError **error) {
    g_auto(GStrv) inputs = scenario_inputs(s->resolved, s->folder);
    g_autofree char *runs = g_canonicalize_filename(n->w->options->folder, NULL);
    for (char **path = inputs; *path; path++) {
        g_autofree char *input = g_canonicalize_filename(*path, NULL);
        if (!g_str_has_prefix(runs, input) || !strchr("/", runs[strlen(input)])) continue;
        return fail_input(error, "%s: lies in the input %s; name another folder",
                          n->w->options->folder, *path);
    }
    if (s->catalog->digest) g_checksum_update(sum, (const guchar *)s->catalog->digest, -1);
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&n->lock);
    return digest_add(sum, n->w->options->code, n->digests, error) &&
           digest_add(sum, (const char *const *)inputs, n->digests, error);
}

static bool name_runs(void *context, size_t index, const run_request *request, GError **error) {
    naming *n = context;
    sweep *w = n->w;
    g_autoptr(cJSON) document = sweep_document(w, index, error);
    if (!document) return false;
    run_request varied = *request;
    varied.document = document;
    g_autoptr(scenario) s = batch_read_scenario(&varied, w->options->seeds, error);
    if (!s) sweep_blame(w, index, error);
    g_autoptr(GChecksum) inputs = g_checksum_new(G_CHECKSUM_SHA256);
    if (!s || !add_inputs(n, s, inputs, error)) return false;
    describe_point(w, index, s);
    cJSON_DeleteItemFromObjectCaseSensitive(s->resolved, "seed");
    g_autofree char *settings = json_print(s->resolved);
    g_checksum_update(inputs, (const guchar *)settings, -1);
    for (size_t i = 0; i < w->options->seeds; i++) {
        g_autofree char *all = g_strdup_printf("%s %s %.0f", TENANTSIM_VERSION,
                                               g_checksum_get_string(inputs), s->seed + (double)i);
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
        sweep_cell *run = &w->runs[index * w->options->seeds + i];
        g_snprintf(run->file, sizeof run->file, "runs/%.*s.json", RUN_HASH_DIGITS, hash);
    }
    return true;
}

static bool name_all_runs(sweep *w, GError **error) {
    g_autoptr(GHashTable) digests = digest_cache_new();
    naming n = {w, .digests = digests};
    run_request quiet = *w->request;
    quiet.progress = NULL;
    quiet.warn = NULL;
    g_mutex_init(&n.lock);
    size_t named = batch_run(&quiet, w->point_count, name_runs, &n, error);
    g_mutex_clear(&n.lock);
    return named == w->point_count;
}

sweep *sweep_open(const run_request *request, const sweep_options *options, GError **error) {
    sweep *w = g_new(sweep, 1);
    *w = (sweep){request, options, .axes = {0}};
    if (read_axes(w, error) && name_all_runs(w, error)) return w;
    sweep_free(w);
    return NULL;
}

void sweep_free(sweep *w) {
    for (size_t i = 0; i < w->axes.count; i++) {
        g_free(w->axes.at[i].path);
        g_strfreev(w->axes.at[i].labels);
    }
    for (size_t i = 0; i < w->point_count; i++) {
        cJSON_Delete(w->points[i].values);
        g_strfreev(w->points[i].models);
    }
    for (size_t i = 0; i < w->run_count; i++) g_free(w->runs[i].figures);
    vector_free(w->axes);
    g_free(w->points);
    g_free(w->runs);
    cJSON_Delete(w->first_scenario);
    g_free(w);
}
