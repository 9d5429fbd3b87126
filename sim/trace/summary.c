/* What was read, and in `notes` whatever a reader of the result must know about it. */
#include "base/units.h"
#include "trace/loaded.h"

enum { GRID_SHOWN_FROM_S = 5, GRID_SHOWN_FROM_TIMES = 3 };

#define COUNT(value) units_count((double)(value)).text

G_GNUC_PRINTF(2, 3) static void note(cJSON *notes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    cJSON_AddItemToArray(notes, cJSON_CreateString(valid));
}

static void note_left_out(const trace *t, cJSON *notes) {
    const row_tally *tally = &t->in.tally;
    if (tally->skipped) {
        note(notes, "Bad rows left out: %s. The first is %s.", COUNT(tally->skipped),
             tally->first_skipped);
    }
    if (tally->filtered) note(notes, "Rows left out by trace.keep: %s.", COUNT(tally->filtered));
    if (tally->title_lines) {
        note(notes, "Lines passed over above the header: %s.", COUNT(tally->title_lines));
    }
    if (tally->empty_files) note(notes, "Files with no rows: %s.", COUNT(tally->empty_files));
    if (t->observed.outside > 0) {
        note(notes, "Requests outside the window or the duration, and left out: %s.",
             COUNT(t->observed.outside));
    }
    if (tally->throttled) {
        note(notes, "Attempts with status 429, which are not replayed as new work: %s.",
             COUNT(t->observed.throttled));
    }
}

static void note_filled_in(const trace *t, cJSON *notes) {
    const row_tally *tally = &t->in.tally;
    if (tally->no_tenant && tally->no_tenant < tally->rows) {
        note(notes, "Rows with no tenant, which go under \"trace\": %s.", COUNT(tally->no_tenant));
    } else if (tally->no_tenant && t->in.spec->tenant_from == TENANT_FROM_COLUMN) {
        note(notes, "All rows count as one tenant (see trace.columns.tenant and "
                    "trace.tenant_from).");
    }
    if (tally->no_key && tally->no_key < tally->rows) {
        note(notes, "Rows with no key, which are spread evenly: %s.", COUNT(tally->no_key));
    } else if (tally->no_key && !t->sample_count) {
        note(notes, "No row has a key, so requests are spread evenly and no key is hot.");
    }
    if (tally->no_cost && tally->no_cost < tally->rows) {
        note(notes, "Rows with no cost, which take their tenant's ru: %s.", COUNT(tally->no_cost));
    } else if (tally->no_cost) {
        note(notes, "No row has a cost, so each request takes its tenant's ru (1 by default).");
    }
    if (tally->summed) {
        note(notes, "Sums of RU with no count are split into requests of about their tenant's ru "
                    "(1 by default).");
    }
    const char *first, *second;
    if (roster_find_twins(&t->in.tenants, &first, &second)) {
        note(notes, "\"%s\" and \"%s\" look alike, but count as two tenants.", first, second);
    }
}

static void note_meaning(const trace *t, demand_totals totals, cJSON *notes) {
    const row_tally *tally = &t->in.tally;
    if (tally->cosmos) {
        note(notes, "A Cosmos DB log shows consumed RU, not demand: where the account was "
                    "throttled, demand was higher than this.");
    }
    if (t->sample_count) {
        note(notes, "A rate series with %s interval of %s: arrivals are drawn at its rates.",
             t->interval_guessed ? "an inferred" : "an", units_time(t->time.interval_s).text);
    } else if ((tally->with_count || tally->summed) && t->time.interval_s == 1 &&
               t->grid_s >= GRID_SHOWN_FROM_S && t->busy_seconds >= GRID_SHOWN_FROM_TIMES) {
        double step_s = (double)t->grid_s * t->time.speed;
        note(notes,
             "Each row's requests come in one second, yet all rows lie %s apart. If each covers "
             "that long, set trace.interval=%s.",
             units_time(step_s).text, units_time(step_s).text);
    }
    if (totals.own_peaks >= 1.05 * totals.shared_peak && totals.shared_peak >= 10) {
        note(notes,
             "The tenants' own peaks add up to %s RU/s: dedicated containers need %.1f times the "
             "shared peak of %s RU/s.",
             COUNT(totals.own_peaks), totals.own_peaks / totals.shared_peak,
             COUNT(totals.shared_peak));
    }
}

cJSON *trace_summary(const trace *t) {
    const row_tally *tally = &t->in.tally;
    demand_totals totals = t->sample_count ? t->of_series : t->of_rows;
    cJSON *summary = cJSON_CreateObject();
    json_add_number(summary, "files", (double)(tally->used_files + tally->empty_files));
    json_add_number(summary, "rows", (double)tally->rows);
    json_add_number(summary, "skipped_rows", (double)(tally->skipped + tally->filtered));
    json_add_number(summary, "start_s", (double)t->time.start_s);
    json_add_number(summary, "interval_s", t->time.interval_s);
    json_add_number(summary, "tenants", (double)t->in.tenants.entries.count);
    json_add_number(summary, "keys", t->keys);
    json_add_number(summary, "requests", t->of_rows.requests + t->of_series.requests);
    json_add_number(summary, "ru", t->of_rows.ru + t->of_series.ru);
    json_add_number(summary, "shared_peak", totals.shared_peak);
    json_add_number(summary, "own_peaks", totals.own_peaks);
    if (tally->with_status) {
        json_add_number(summary, "observed_throttle_rate",
                        t->observed.all > 0 ? t->observed.throttled / t->observed.all : 0);
    }
    cJSON *notes = cJSON_AddArrayToObject(summary, "notes");
    note_meaning(t, totals, notes);
    note_left_out(t, notes);
    note_filled_in(t, notes);
    return summary;
}
