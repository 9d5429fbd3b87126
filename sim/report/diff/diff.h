/* What changed between two results, beyond the tolerances and beyond chance. */
#pragma once

#include "report/document/document.h"
#include "report/result_file.h"
#include "tenantsim.h"

typedef struct {
    double failure_rate, throttle_rate, sev_minutes, cost; /* shares of the old value */
    double failure_floor, throttle_floor, headroom;
    double chance;
} diff_tolerances;

extern const ts_setting DIFF_TOLERANCE_SETTINGS[];

typedef enum { DIFF_WORSE, DIFF_BETTER, DIFF_ADDED, DIFF_VERDICTS } diff_verdict;
extern const char *const DIFF_VERDICT_NAMES[];

/* Where changes are written down, and what is being compared. Any of the names may be NULL. */
typedef struct {
    const diff_tolerances *tolerances;
    cJSON *changes;
    const char *file, *model, *tenant;
} diff_place;

void diff_results(diff_place place, const cJSON *old, const cJSON *new);

/* Notes a file, model or tenant that only one side has. One that went missing is worse. */
void diff_note_lone(diff_place place, const char *kind, bool in_old);

/* Adds a change for its caller to fill in further. `old` and `new` are as people read them. */
cJSON *diff_note(diff_place place, diff_verdict verdict, const char *kind, const char *what,
                 const char *old, const char *new);

/* The SEVs that came, went or changed level between two runs of a model. */
void diff_incidents(diff_place place, const cJSON *old, const cJSON *new);

/* The whole comparison as JSON, around the `changes`, which it takes. */
cJSON *diff_summary(cJSON *changes, size_t results_compared);

/* Lists at most `rows_max` changes, the worse ones first. */
document *diff_document(const cJSON *summary, size_t rows_max);
