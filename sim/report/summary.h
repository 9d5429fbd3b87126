/* The parts of a result's summary, which the terminal and the report share. */
#pragma once

#include "report/document/document.h"
#include "report/format.h"
#include "report/result_file.h"

/* The most that a list shows, worst first, before it says how many more there are. */
typedef struct {
    size_t tenants;          /* in the table of failure rates */
    size_t tenants_in_brief; /* under each other figure, and under an explanation */
    size_t incidents;        /* of a model */
    size_t incidents_told;   /* with more than this, only the first of each cause is explained */
    size_t explanations;     /* of an incident; tenants with the same story share one */
    size_t notes;
    const char *rest; /* where to find the others */
} summary_limits;

extern const summary_limits SUMMARY_ON_SCREEN, SUMMARY_ON_PAGE, SUMMARY_IN_FULL;

void summary_add_title(document *d, const cJSON *result);
void summary_add_verdict(document *d, const cJSON *result);
void summary_add_comparison(document *d, const cJSON *result);
void summary_add_tenants(document *d, const cJSON *result, const summary_limits *limits);
void summary_add_incidents(document *d, const cJSON *result, const summary_limits *limits);
void summary_add_notes(document *d, const cJSON *result, const summary_limits *limits);

/* All of them, as `run` prints them. */
document *summary_document(const cJSON *result, const summary_limits *limits);

/* "no SEV", "1 SEV1 and 3 SEV2", for g_free. */
char *summary_sev_counts(const cJSON *model);

/* Adds the figure at `path` to the table, with its interval if it has one. */
void summary_add_cell(block *table, const cJSON *figures, const char *path, formatter format);

/* Says that `count` more of `noun` are left out, if any are. */
void summary_add_rest(document *d, block_kind kind, size_t count, const char *noun,
                      const summary_limits *limits);
