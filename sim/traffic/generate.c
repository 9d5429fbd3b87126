#include "traffic/generate.h"

#include "traffic/calendar.h"
#include <csv.h>
#include <math.h>

enum { PIECE_BYTES = 1 << 16 };
static const double ROWS_MAX = 2e9;

/* A row is its time, `before`, a rank if it has one, `after`, its count and `end`. */
typedef struct {
    char *before, *after;
    double weight; /* of its whole keyspace */
} row_form;

typedef struct {
    const traffic *traffic;
    bool as_json, has_priority;
    row_form *forms; /* by stream */
    GString *text;
    bool (*write)(void *context, const GString *text, GError **error);
    void *context;
    GError **error;
    bool failed;
    int64_t second, last_written_s;
    rng draws;
} generator;

/* A spreadsheet would run a cell that starts with a sign, and a reader drops the spaces around it.
 */
static bool fits_csv(const char *text) {
    return *text && !strchr("=+-@ \t\r", *text) && !strchr(" \t", text[strlen(text) - 1]);
}

static char *quote(const char *text, bool as_json) {
    if (as_json) {
        char *printed =
            cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = (char *)text});
        char *copy = g_strdup(printed);
        cJSON_free(printed);
        return copy;
    }
    if (!strpbrk(text, "\",\r\n")) return g_strdup(text);
    size_t length = csv_write(NULL, 0, text, strlen(text));
    char *quoted = g_malloc0(length + 1);
    csv_write(quoted, length, text, strlen(text));
    return quoted;
}

static bool make_form(generator *g, const stream *s, row_form *form) {
    const tenant_spec *tenant = g->traffic->scenario->tenants[s->tenant];
    const keyspace_spec *space = s->keys.keyspace;
    g_autofree char *key = space ? g_strconcat(space->name, "-", NULL)
                           : s->keys.typed && *s->keys.key != '['
                               ? g_strconcat("[", s->keys.key, "]", NULL)
                               : g_strdup(s->keys.key);
    if (!g->as_json && (!fits_csv(tenant->name) || (key && !fits_csv(key)))) {
        return fail_input(g->error,
                          "%s: tenants.%s: CSV cannot safely hold its name or key; write "
                          "a .jsonl file",
                          g->traffic->scenario->origin, tenant->name);
    }
    g_autofree char *name = quote(tenant->name, g->as_json);
    g_autofree char *quoted = quote(key ? key : "", g->as_json);
    const char *closing = *quoted == '"' ? "\"" : "";
    quoted[strlen(quoted) - strlen(closing)] = '\0';
    const char *priority = tenant->tier == TS_OFFLINE ? "low" : "";
    g_autoptr(cJSON) number = cJSON_CreateNumber(s->ru);
    g_autofree char *ru = g_strchomp(json_print(number));
    if (g->as_json) {
        form->before = g_strdup_printf(",\"tenant\":%s,\"key\":%s", name, quoted);
        form->after = g_strdup_printf("\",\"ru\":%s,%s\"count\":", ru,
                                      *priority ? "\"priority\":\"low\"," : "");
    } else {
        form->before = g_strdup_printf(",%s,%s", name, quoted);
        form->after =
            g_strdup_printf("%s,%s,%s%s", closing, ru, priority, g->has_priority ? "," : "");
    }
    form->weight = space ? zipf_sum(space->zipf, s->keys.after_rank, space->keys) : 0;
    return true;
}

static void append_whole(GString *text, double value) {
    char digits[24], *at = digits + sizeof digits;
    uint64_t rest = (uint64_t)MIN(value, 0x1p63);
    do {
        *--at = (char)('0' + rest % 10);
    } while (rest /= 10);
    g_string_append_len(text, at, digits + sizeof digits - at);
}

static void flush(generator *g) {
    g->failed = g->failed || !g->write(g->context, g->text, g->error);
    g_string_truncate(g->text, 0);
}

static void add_row(generator *g, const row_form *form, double rank, double count) {
    if (g->as_json) g_string_append(g->text, "{\"time\":");
    append_whole(g->text, (double)g->second);
    g_string_append(g->text, form->before);
    if (rank > 0) append_whole(g->text, rank);
    g_string_append(g->text, form->after);
    append_whole(g->text, count);
    g_string_append(g->text, g->as_json ? "}\n" : "\n");
    g->last_written_s = g->second;
    if (g->text->len >= PIECE_BYTES) flush(g);
}

/* The integral of x^-zipf from 1, and its inverse. */
static double area_to(double x, double zipf) {
    return zipf == 1 ? log(x) : expm1((1 - zipf) * log(x)) / (1 - zipf);
}

static double end_of_area(double area, double zipf) {
    return exp(zipf == 1 ? area : log1p(area * (1 - zipf)) / (1 - zipf));
}

/* Draws ranks from `first` on by rejection-inversion: under the convex curve, the strip around a
 * rank is larger than its weight, and a draw in the surplus is made again. Ranks are taken relative
 * to the first, which keeps steep curves from vanishing. */
static void add_single_rows(generator *g, const row_form *form, const keyspace_spec *space,
                            double first, double count) {
    double zipf = space->zipf, low = area_to(1 + 0.5 / first, zipf) - 1 / first;
    double high = area_to((space->keys + 0.5) / first, zipf);
    while (count > 0 && !g->failed) {
        double area = low + (high - low) * random_uniform(&g->draws);
        double rank = fmin(fmax(round(first * end_of_area(area, zipf)), first), space->keys);
        if (area < area_to((rank + 0.5) / first, zipf) - pow(rank / first, -zipf) / first) continue;
        add_row(g, form, rank, 1);
        count--;
    }
}

/* Keys that expect several requests get one row for all of them. */
static void add_requests(generator *g, const stream *s, double count) {
    const row_form *form = &g->forms[s - g->traffic->streams.at];
    const keyspace_spec *space = s->keys.keyspace;
    if (!space) {
        add_row(g, form, 0, count);
        return;
    }
    double rank = s->keys.after_rank + 1, weight_left = form->weight;
    for (; count > 0 && !g->failed; rank++) {
        double weight = pow(rank, -space->zipf);
        double chance = rank < space->keys ? weight / weight_left : 1;
        if (count * chance < 1) break;
        double taken = random_binomial(&g->draws, count, chance);
        if (taken > 0) add_row(g, form, rank, taken);
        count -= taken;
        weight_left = MAX(weight_left - weight, 0);
    }
    if (count > 0) add_single_rows(g, form, space, rank, count);
}

static void add_minute(generator *g, const calendar *days, arrivals *drawn) {
    const traffic *t = g->traffic;
    for (size_t i = 0; i < days->active.count; i++) {
        const feed *f = &t->feeds.at[days->active.at[i]];
        if (f->kind == FEED_CLIENTS) traffic_draw(t, f, days->minute, &drawn[f->first_stream]);
    }
    for (int second = 0; second < MINUTE_S; second++) {
        g->second = days->minute * MINUTE_S + second;
        for (size_t i = 0; i < days->active.count; i++) {
            const feed *f = &t->feeds.at[days->active.at[i]];
            for (size_t k = f->first_stream; k < f->first_stream + f->stream_count; k++) {
                double count = drawn[k].in_second[second];
                if (count > 0) add_requests(g, &t->streams.at[k], count);
            }
        }
    }
}

/* Opens the next minute with traffic. */
static bool next_minute(calendar *days) {
    int64_t minute = calendar_next_minute(days);
    if ((double)minute * MINUTE_S >= days->traffic->scenario->duration_s) return false;
    calendar_open(days, minute);
    return true;
}

static bool check_size(const traffic *t, GError **error) {
    double rows = 0;
    calendar days;
    calendar_start(&days, t);
    while (rows <= ROWS_MAX && next_minute(&days)) {
        for (size_t i = 0; i < days.active.count; i++) {
            const feed *f = &t->feeds.at[days.active.at[i]];
            const stream *s = t->streams.at + f->first_stream;
            for (size_t k = 0; k < f->stream_count && f->kind == FEED_CLIENTS; k++) {
                double keys = s[k].keys.keyspace ? s[k].keys.keyspace->keys : 1;
                rows += MIN(days.requests[days.active.at[i]] * s[k].share, keys * MINUTE_S);
            }
        }
    }
    calendar_clear(&days);
    return rows <= ROWS_MAX ||
           fail_input(error,
                      "%s: could make more than the limit of %s rows; set a shorter duration",
                      t->scenario->origin, units_count(ROWS_MAX).text);
}

/* Rows with a count of 0 mark the start and the end, which a replay takes from its rows. */
static void add_all(generator *g) {
    const traffic *t = g->traffic;
    if (!g->as_json) {
        g_string_printf(g->text, "time,tenant,key,ru,%scount\n",
                        g->has_priority ? "priority," : "");
    }
    add_row(g, g->forms, g->forms->weight > 0, 0);
    arrivals *drawn = g_new0(arrivals, t->streams.count);
    calendar days;
    calendar_start(&days, t);
    while (!g->failed && next_minute(&days)) add_minute(g, &days, drawn);
    g_free(drawn);
    calendar_clear(&days);
    g->second = (int64_t)t->scenario->duration_s - 1;
    if (g->last_written_s < g->second) add_row(g, g->forms, g->forms->weight > 0, 0);
    flush(g);
}

const char *generate_caveat(const traffic *t) {
    for (size_t i = 0; i < t->streams.count; i++) {
        const stream *s = &t->streams.at[i];
        if (t->feeds.at[s->feed].kind == FEED_JOB)
            return "jobs are left out, since their pace depends on the model";
        if (s->fan_out != FAN_OUT_NONE || s->keys.subkeys)
            return "a request is written as one row with one key, without its fan-out or subkeys";
    }
    return t->region_count > 1
               ? "all regions' requests are written as one region's, without replication"
               : NULL;
}

bool generate_trace(const traffic *t, bool as_json,
                    bool (*write)(void *context, const GString *text, GError **error),
                    void *context, GError **error) {
    const scenario *s = t->scenario;
    if (!t->streams.count) return fail_input(error, "%s: has no synthetic traffic", s->origin);
    if (!check_size(t, error)) return false;
    g_autoptr(GString) text = g_string_new(NULL);
    row_form *forms = g_new0(row_form, t->streams.count);
    generator g = {
        t,       as_json, false,
        forms,   text,    write,
        context, error,   .draws = random_named((rng){(uint64_t)s->seed}, "generated keys")};
    for (size_t i = 0; i < s->tenant_count; i++)
        g.has_priority |= s->tenants[i]->tier == TS_OFFLINE;
    for (size_t i = 0; i < t->streams.count && !g.failed; i++) {
        g.failed = !make_form(&g, &t->streams.at[i], &forms[i]);
    }
    if (!g.failed) add_all(&g);
    for (size_t i = 0; i < t->streams.count; i++) {
        g_free(forms[i].before);
        g_free(forms[i].after);
    }
    g_free(forms);
    return !g.failed;
}
