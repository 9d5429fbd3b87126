/* Reading a result. A file may lack any field or hold anything there, so nothing here trusts it. */
#pragma once

#include "base/json.h"
#include <stdint.h>

/* Fails unless the file is a result or the summary of a sweep. A folder stands for its summary. */
cJSON *result_read(const char *path, GError **error);
char *result_file_of(const char *path);
bool result_is_sweep(const cJSON *result);

/* Leaves what a baseline needs. */
void result_drop_series(cJSON *result);

/* The first member of the object, or the first item of the list, at a dotted path; else NULL. */
const cJSON *result_members(const cJSON *node, const char *path);
const cJSON *result_items(const cJSON *node, const char *path);
#define EACH(item, first)                                                                          \
    for (const cJSON *item = (first); item; (item) = (item)->next) /* NOLINT */
size_t result_count(const cJSON *first);

/* NAN or NULL where there is none. The number of a figure over several seeds is its mean. */
double result_number(const cJSON *node, const char *path);
const char *result_text(const cJSON *node, const char *path);

/* The members of an object by name, for one too large to search. */
GHashTable *result_index(const cJSON *object);

const char *result_name(const cJSON *result);
double result_seeds(const cJSON *result); /* how many it is the mean of */

/* A model's figures over all the seeds where there were several, and else the model itself. */
const cJSON *result_figures(const cJSON *model);

/* The values at a sweep's point as they were typed, but for the `skipped`-th. For g_free. */
char *sweep_point_name(const cJSON *point, size_t skipped);

/* 1, 2 or 3, whatever the incident holds. NO_SEV ranks after them. */
enum { NO_SEV = 4 };
int result_sev_level(const cJSON *incident);

/* The cause of a tenant's outage in plain words, for g_free. */
char *result_cause(const cJSON *outage);

/* An object of the bad minutes by cause, of one tenant or (NULL) of all. */
cJSON *result_minutes_by_cause(const cJSON *model, const char *tenant);

/* The names of the tenants of `count` models from `first` on, those that fared worst in any first.
 */
GPtrArray *result_tenants_by_harm(const cJSON *first, size_t count);
