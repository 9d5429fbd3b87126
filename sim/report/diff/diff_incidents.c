/* Two incidents are the same one if they meet in time and share a tenant. The container does not
 * count, since a change of policy may well move tenants. */
#include "report/diff/diff.h"

#include "base/vector.h"
#include "report/format.h"

enum { SLACK_S = 5 * MINUTE_S };

typedef struct {
    const cJSON *json;
    double start_s, end_s;
    int level;
    int other_level; /* the gravest among its matches on the other side */
    GHashTable *tenants;
} entry;

typedef VECTOR(entry) entries;

static entries list_incidents(const cJSON *model) {
    entries all = {0};
    EACH(incident, result_items(model, "sev.incidents")) {
        *vector_push(all) = (entry){incident,
                                    json_number(incident, "start_s"),
                                    json_number(incident, "end_s"),
                                    result_sev_level(incident),
                                    NO_SEV,
                                    result_index(json_get(incident, "tenants"))};
    }
    return all;
}

static void free_incidents(entries all) {
    for (size_t i = 0; i < all.count; i++) g_hash_table_unref(all.at[i].tenants);
    vector_free(all);
}

static bool are_same(const entry *a, const entry *b) {
    if (a->start_s > b->end_s + SLACK_S || b->start_s > a->end_s + SLACK_S) return false;
    EACH(tenant, result_members(a->json, "tenants")) {
        if (g_hash_table_contains(b->tenants, tenant->string)) return true;
    }
    return g_hash_table_size(a->tenants) + g_hash_table_size(b->tenants) == 0;
}

static void note(diff_place place, const entry *e, int old_level, int new_level) {
    static const char *const NAMES[] = {NULL, "SEV1", "SEV2", "SEV3", "none"};
    const cJSON *first = result_members(e->json, "tenants");
    place.tenant = first && !first->next ? first->string : NULL;
    g_autofree char *what = g_strconcat("SEV at ", format_time(e->start_s).text, NULL);
    cJSON *change = diff_note(place, new_level < old_level ? DIFF_WORSE : DIFF_BETTER, "sev", what,
                              NAMES[old_level], NAMES[new_level]);
    cJSON_AddItemToObject(change, "incident", cJSON_Duplicate(e->json, true));
}

void diff_incidents(diff_place place, const cJSON *old, const cJSON *new) {
    entries olds = list_incidents(old), news = list_incidents(new);
    for (size_t n = 0; n < news.count; n++) {
        entry *is = &news.at[n];
        for (size_t o = 0; o < olds.count; o++) {
            entry *was = &olds.at[o];
            if (!are_same(was, is)) continue;
            was->other_level = MIN(was->other_level, is->level);
            is->other_level = MIN(is->other_level, was->level);
        }
        if (is->level != is->other_level) note(place, is, is->other_level, is->level);
    }
    for (size_t o = 0; o < olds.count; o++) {
        if (olds.at[o].other_level == NO_SEV) note(place, &olds.at[o], olds.at[o].level, NO_SEV);
    }
    free_incidents(olds);
    free_incidents(news);
}
