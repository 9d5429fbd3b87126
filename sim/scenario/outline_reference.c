#include "scenario/outline.h"

#include "base/units.h"
#include <float.h>

static const char INTRODUCTION[] =
    "# Settings\n\n"
    "`tenantsim settings` prints this page from the tables that read a scenario, and\n"
    "`tenantsim settings --schema` prints them as a JSON Schema.\n\n"
    "- A *time* is seconds, or text such as `90s`, `5m`, `1h30m` or `90d`.\n"
    "- A *size* is GB, or text such as `80GB`, `2TB` or `500PB`, in powers of 1,000.\n"
    "- A *curve* is a constant or `[time, value]` points: straight lines between them, flat "
    "outside\n"
    "  them, and a step where two share a time.\n"
    "- An *option* is an object, `true` for its defaults, or `false`.\n"
    "- `null` stands for the default. An *assumed* default has no published source.\n"
    "- `--set PATH=VALUE` changes any setting. `*` in a path stands for every name there, and a\n"
    "  number for a place in a list: `--set 'models.*.split_time=30m'`.\n";

static const char *const TYPE_NAMES[] = {[TS_BOOL] = "true or false",
                                         [TS_INTEGER] = "whole number",
                                         [TS_NUMBER] = "number",
                                         [TS_TIME] = "time",
                                         [TS_SIZE] = "size",
                                         [TS_TEXT] = "text",
                                         [TS_PLAIN] = "value",
                                         [TS_NAMES] = "texts",
                                         [TS_CURVE] = "curve",
                                         [TS_SIZE_CURVE] = "curve of sizes",
                                         [TS_GROUP] = "object",
                                         [TS_OPTIONAL] = "option",
                                         [TS_LIST] = "list of objects",
                                         [TS_MAP] = "objects by name"};

typedef struct {
    GString *page;
    GHashTable *shown; /* the rows described so far, by name and help */
} writer;

static bool has_range(const ts_setting *row) {
    bool number = row->type >= TS_INTEGER && row->type <= TS_SIZE;
    return (number || row->type == TS_CURVE || row->type == TS_SIZE_CURVE) && row->max < DBL_MAX;
}

static label bound(const ts_setting *row, double value) {
    if (row->type == TS_TIME) return units_time(value);
    label text = units_count(value);
    if (value != (double)(int64_t)value || value >= 1e9) {
        g_snprintf(text.text, sizeof text.text, "%.16g", value);
        if (value >= 1e9 && value < 0x1p52) g_snprintf(text.text, sizeof text.text, "%g", value);
    }
    return text;
}

static void add_type(GString *page, const ts_setting *row) {
    if (row->type == TS_CHOICE) {
        g_autofree char *choices = g_strjoinv("`, `", (char **)row->choices);
        g_string_append_printf(page, "`%s`", choices);
        return;
    }
    g_string_append(page, TYPE_NAMES[row->type]);
    if (has_range(row)) {
        const char *unit = row->type == TS_SIZE || row->type == TS_SIZE_CURVE ? "GB" : row->unit;
        g_string_append_printf(page, ", %s to %s%s%s", bound(row, row->min).text,
                               bound(row, row->max).text, unit ? " " : "", unit ? unit : "");
    } else if ((row->type == TS_MAP || row->type == TS_LIST) && row->max > 0) {
        g_string_append_printf(page, ", at most %s", units_count(row->max).text);
    }
}

static void add_row(GString *page, const ts_setting *row) {
    g_string_append_printf(page, "| `%s` | ", row->name);
    add_type(page, row);
    g_string_append(page, " | ");
    if (row->preset && row->type != TS_MAP) g_string_append_printf(page, "`%s`", row->preset);
    g_string_append_printf(page, "%s%s | %s |\n", row->required ? "required" : "",
                           row->assumed ? " (assumed)" : "", row->help);
}

/* Rows that an earlier table has are only named. Returns those that are new. */
static GPtrArray *add_table(writer *w, const ts_setting *rows, const char *path) {
    GPtrArray *fresh = g_ptr_array_new();
    g_autoptr(GString) known = g_string_new(NULL);
    for (const ts_setting *row = rows; row->name; row++) {
        char *id = g_strconcat(row->name, " ", row->help, NULL);
        if (!g_hash_table_add(w->shown, id)) {
            g_string_append_printf(known, "%s`%s`", known->len ? ", " : "", row->name);
            continue;
        }
        g_ptr_array_add(fresh, (void *)row);
    }
    g_string_append_printf(w->page, *path ? "\n## `%s`\n" : "\n## Top level%s\n", path);
    if (fresh->len)
        g_string_append(w->page, "\n| Setting | Type | Default | Meaning |\n|---|---|---|---|\n");
    for (guint i = 0; i < fresh->len; i++) add_row(w->page, fresh->pdata[i]);
    if (known->len) g_string_append_printf(w->page, "\nAs above: %s.\n", known->str);
    return fresh;
}

static void add_section(writer *w, const ts_setting *rows, const char *path) {
    g_autoptr(GPtrArray) fresh = add_table(w, rows, path);
    for (guint i = 0; i < fresh->len; i++) {
        const ts_setting *row = fresh->pdata[i];
        if (!row->rows) continue;
        const char *entry = row->type == TS_MAP ? ".NAME" : row->type == TS_LIST ? ".N" : "";
        g_autofree char *below = g_strconcat(path, *path ? "." : "", row->name, entry, NULL);
        add_section(w, row->rows, below);
    }
}

char *outline_reference(const ts_catalog *catalog) {
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    writer w = {g_string_new(INTRODUCTION), shown};
    add_section(&w, outline_settings(catalog, owned), "");
    g_string_append(w.page, "\n## Presets\n\n| `type` | Settings | Meaning |\n|---|---|---|\n");
    for (const ts_preset *p = catalog->presets; p < catalog->presets + catalog->preset_count; p++) {
        g_string_append_printf(w.page, "| `%s` | `%s` | %s |\n", p->name, p->settings, p->help);
    }
    return g_string_free(w.page, false);
}
