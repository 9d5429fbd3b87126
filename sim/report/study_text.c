#include "report/study_text.h"

#include "report/format.h"
#include <math.h>

enum { SWEEP_ROWS_MAX = 40, GAPS_MAX = 5 };

static label amount(double value, const char *unit) {
    if (g_strcmp0(unit, "s") == 0) return units_time(value);
    label out = units_count(value);
    if (value != floor(value)) g_snprintf(out.text, sizeof out.text, "%.6g", value);
    if (unit) g_strlcat(out.text, " ", sizeof out.text);
    if (unit) g_strlcat(out.text, unit, sizeof out.text);
    return out;
}

static const char *full_stop(const char *text) {
    return g_str_has_suffix(text, ".") ? "" : ".";
}

static void add_probe(document *d, block_kind kind, const char *lead, const cJSON *probe,
                      const char *unit) {
    const char *reason = json_text(probe, "reason");
    document_add(d, kind, "%s %s, %s%s", lead, amount(json_number(probe, "value"), unit).text,
                 reason, full_stop(reason));
}

static void add_no_value(document *d, block_kind kind, const cJSON *search, const char *unit) {
    add_probe(d, kind, "Even at", json_get(search, "safest"), unit);
    const cJSON *refused = json_get(search, "refused");
    if (!refused->child) return;
    document_add(d, kind, "The scenario does not allow %s: %s.",
                 amount(json_number(refused, "value"), unit).text, json_text(refused, "reason"));
}

static void add_gaps(document *d, block_kind kind, const cJSON *search, const char *unit) {
    int count = cJSON_GetArraySize(json_get(search, "gaps"));
    const cJSON *gap = json_find(search, "gaps.0");
    for (int i = 0; i < MIN(count, GAPS_MAX); i++, gap = gap->next) {
        double from = json_number(gap, "from"), to = json_number(gap, "to");
        const char *reason = json_text(gap, "reason");
        document_add(d, kind, "Gap: it fails again %s %s%s%s: %s%s", from < to ? "from" : "at",
                     amount(from, unit).text, from < to ? " to " : "",
                     from < to ? amount(to, unit).text : "", reason, full_stop(reason));
    }
    if (count > GAPS_MAX) document_add(d, kind, "%d more gaps are in -o FILE.", count - GAPS_MAX);
}

static void add_seeds(document *d, const cJSON *seeds) {
    if (json_number(seeds, "count") == 1) {
        document_add(d, BLOCK_ASIDE, "This is one seed's edge; --seeds N makes it hold on many.");
        return;
    }
    document_add(d, BLOCK_ASIDE,
                 "A value holds only if it does on all %.0f seeds. With %s confidence, it then "
                 "holds in at least %s of runs.",
                 json_number(seeds, "count"), format_percent(json_number(seeds, "confidence")).text,
                 format_percent(json_number(seeds, "chance")).text);
}

static void add_safety(document *d) {
    document_add(d, BLOCK_ASIDE,
                 "Safe means no SEV, and no interactive tenant over its failure threshold or over "
                 "5%% throttled.");
}

static void add_setting(document *d, const cJSON *answer) {
    const char *unit = json_text(answer, "unit"), *path = json_text(answer, "path");
    bool safe = g_str_equal(json_text(answer, "goal"), "safe");
    const char *goal = safe ? "is safe" : "meets the expectations";
    const cJSON *probes = json_get(answer, "probes");
    double value = json_number(answer, "value"), usd = json_number(answer, "monthly_usd");
    if (isnan(value)) {
        document_add(d, BLOCK_VERDICT, "No %s that was tried %s.", path, goal);
        add_no_value(d, BLOCK_TEXT, answer, unit);
    } else {
        document_add(d, BLOCK_VERDICT, "The %s %s that %s is %s.",
                     g_str_equal(json_text(answer, "direction"), "min") ? "least" : "greatest",
                     path, goal, amount(value, unit).text);
        if (json_get(answer, "beyond")->child) {
            add_probe(d, BLOCK_TEXT, "At", json_get(answer, "beyond"), unit);
        } else {
            document_add(d, BLOCK_TEXT, "That is the end of the range: nothing gave way.");
        }
        if (!isnan(usd))
            document_add(d, BLOCK_TEXT, "It costs %s a month.", format_money(usd).text);
    }
    add_gaps(d, BLOCK_ITEM, answer, unit);
    document_add(d, BLOCK_ASIDE, "Tried %s from %s to %s%s.",
                 format_several(cJSON_GetArraySize(probes), "value").text,
                 amount(json_number(probes->child, "value"), unit).text,
                 amount(json_number(probes->child->prev, "value"), unit).text,
                 cJSON_IsTrue(json_get(answer, "capacity_pinned"))
                     ? ", with each container kept at its first size"
                     : "");
    if (safe) add_safety(d);
}

static block *add_table(document *d, const char *kinds, const char *const *heads) {
    block *table = document_add(d, BLOCK_TABLE, "%s", kinds);
    table_row(table, heads[0]);
    while (*++heads) table_cell(table, *heads);
    return table;
}

static void add_throughputs(document *d, const cJSON *containers) {
    block *table = add_table(
        d, "kf",
        (const char *[]){"Container", "RU/s now", "a month", "least safe RU/s", "a month", NULL});
    for (const cJSON *c = containers->child; c; c = c->next) {
        const cJSON *least = json_get(c, "least");
        double value = json_number(least, "value");
        table_row(table, c->string);
        table_cell(table, least ? units_count(json_number(c, "throughput")).text : "serverless");
        table_cell(table, format_money(json_number(c, "monthly_usd")).text);
        table_cell(table, !least ? "-" : isnan(value) ? "none" : units_count(value).text);
        table_cell(table, format_money(json_number(least, "monthly_usd")).text);
    }
    for (const cJSON *c = containers->child; c; c = c->next) {
        const cJSON *least = json_get(c, "least");
        bool none = least && isnan(json_number(least, "value"));
        double partitions = json_number(least, "partitions");
        if (partitions > 0) {
            document_add(d, BLOCK_ITEM, "%s: that needs %s from the start, more than it has.",
                         c->string, format_several(partitions, "partition").text);
        }
        if (!none && !json_find(least, "gaps.0")) continue;
        document_add(d, BLOCK_ITEM, "%s: %s", c->string,
                     none ? "no throughput is safe." : "more throughput is not always safe.");
        if (none) add_no_value(d, BLOCK_DETAIL, least, "RU/s");
        add_gaps(d, BLOCK_DETAIL, least, "RU/s");
    }
}

/* A reason's first sentence says what gave way, and the rest explains it. */
static void add_rooms(document *d, const cJSON *model) {
    block *table =
        add_table(d, "kft", (const char *[]){"Tenant", "room to grow", "and then", NULL});
    for (const cJSON *t = json_get(model, "tenants")->child; t; t = t->next) {
        double room = json_number(t, "room");
        const char *reason = cJSON_GetStringValue(json_find(t, "scale.beyond.reason"));
        g_autofree char *times =
            g_strdup_printf("%s%sx", reason ? "" : "over ", format_count(room).text);
        g_auto(GStrv) sentences = g_strsplit(reason ? reason : "nothing gave way", ". ", 2);
        table_row(table, t->string);
        table_cell(table, isnan(room) ? "none" : times);
        table_cell(table, isnan(room) ? "unsafe even at 1% of its traffic" : sentences[0]);
    }
    double left_out = json_number(model, "tenants_left_out");
    if (left_out > 0) {
        document_add(d, BLOCK_ASIDE, "%s left out; --all asks about every one.",
                     format_several(left_out, "smaller tenant").text);
    }
}

static void add_move(document *d, const cJSON *move) {
    const cJSON *before = json_get(move, "before"), *after = json_get(move, "after");
    bool helps = json_number(after, "tenant_minutes") < json_number(before, "tenant_minutes") ||
                 cJSON_IsTrue(json_get(after, "safe"));
    const char *lead = cJSON_IsTrue(json_get(before, "safe"))
                           ? "No move is needed. It frees most headroom to move"
                       : helps ? "It helps most to move"
                               : "No single move helps much. It frees most headroom to move";
    document_add(d, BLOCK_TEXT,
                 "%s %s out of %s: bad tenant-minutes go from %s to %s, the worst partition's "
                 "headroom there from %s to %s, and a month's cost from %s to %s.%s",
                 lead, json_text(move, "tenant"), json_text(move, "container"),
                 format_count(json_number(before, "tenant_minutes")).text,
                 format_count(json_number(after, "tenant_minutes")).text,
                 format_percent(json_number(before, "headroom_partition")).text,
                 format_percent(json_number(after, "headroom_partition")).text,
                 format_money(json_number(before, "monthly_usd")).text,
                 format_money(json_number(after, "monthly_usd")).text,
                 cJSON_IsTrue(json_get(after, "safe")) ? "" : " That alone is not safe yet.");
}

static void add_model(document *d, const cJSON *model, double duration_s) {
    document_add(d, BLOCK_HEADING, "%s", model->string);
    double first_s = json_number(model, "first_sev_s");
    const char *reason = json_text(model, "reason");
    document_add(d, BLOCK_VERDICT, "%s as it stands: %s %s.", reason ? "Not safe" : "Safe",
                 !isnan(first_s) ? "the first SEV starts at"
                 : reason        ? "too much is throttled, though there is no SEV in"
                                 : "no SEV in",
                 units_time(isnan(first_s) ? duration_s : first_s).text);
    if (reason) document_add(d, BLOCK_TEXT, "Why: %s%s", reason, full_stop(reason));
    add_throughputs(d, json_get(model, "containers"));
    add_rooms(d, model);
    if (json_get(model, "move_out")->child) {
        add_move(d, json_get(model, "move_out"));
    } else if (cJSON_GetArraySize(json_get(model, "containers")) <
               cJSON_GetArraySize(json_get(model, "tenants"))) {
        document_add(d, BLOCK_TEXT, "Moving one tenant to its own container would not help.");
    }
}

document *study_text_plan(const cJSON *answer) {
    document *d = document_new();
    const cJSON *models = json_get(answer, "models"), *model;
    if (!models) add_setting(d, answer);
    cJSON_ArrayForEach (model, models) add_model(d, model, json_number(answer, "duration_s"));
    if (models) add_safety(d);
    if (!json_find(answer, "safest.value")) add_seeds(d, json_get(answer, "seeds"));
    return d;
}

static const struct {
    const char *head, *path;
    formatter format;
} SWEEP_COLUMNS[] = {{"failure rate", "failure_rate.mean", format_percent},
                     {"SEV chance", "chance.any.mean", format_percent},
                     {"bad minutes", "sev.tenant_minutes.mean", format_count},
                     {"a month", "cost.monthly_usd.mean", format_money}};

static void add_sweep_row(block *table, const cJSON *point, const cJSON *model) {
    table_row(table, model->string);
    const cJSON *value;
    cJSON_ArrayForEach (value, json_get(point, "labels")) table_cell(table, value->valuestring);
    for (size_t i = 0; i < G_N_ELEMENTS(SWEEP_COLUMNS); i++) {
        double mean = cJSON_GetNumberValue(json_find(model, SWEEP_COLUMNS[i].path));
        table_cell(table, SWEEP_COLUMNS[i].format(mean).text);
    }
    table_cell(table, cJSON_IsTrue(json_get(model, "pareto")) ? "*" : "");
}

document *study_text_sweep(const cJSON *summary) {
    document *d = document_new();
    block *table = add_table(d, "kf", (const char *[]){"Model", NULL});
    const cJSON *axis, *point, *model;
    cJSON_ArrayForEach (axis, json_get(summary, "vary")) table_cell(table, json_text(axis, "path"));
    for (size_t i = 0; i < G_N_ELEMENTS(SWEEP_COLUMNS); i++)
        table_cell(table, SWEEP_COLUMNS[i].head);
    table_cell(table, "best");
    int rows = 0, shown = 0;
    cJSON_ArrayForEach (point, json_get(summary, "points")) {
        rows += cJSON_GetArraySize(json_get(point, "models"));
    }
    cJSON_ArrayForEach (point, json_get(summary, "points")) {
        cJSON_ArrayForEach (model, json_get(point, "models")) {
            bool wanted = rows <= SWEEP_ROWS_MAX || cJSON_IsTrue(json_get(model, "pareto"));
            if (!wanted || shown == SWEEP_ROWS_MAX) continue;
            add_sweep_row(table, point, model);
            shown++;
        }
    }
    document_add(d, BLOCK_ASIDE,
                 "Means over %s. * marks what nothing beats on both cost and bad tenant-minutes.%s",
                 format_several(json_number(summary, "seeds"), "seed").text,
                 shown < rows ? " The other rows are in the summary." : "");
    return d;
}
