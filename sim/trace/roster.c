#include "trace/roster.h"

#include "base/key_hash.h"

static const char *check_name(cell name) {
    if (name.length > TENANT_NAME_MAX_BYTES) return "is longer than the limit of 1,000 bytes";
    for (size_t i = 0; i < name.length; i++) {
        if (g_ascii_iscntrl(name.text[i])) return "holds a control character";
    }
    return g_utf8_validate_len(name.text, name.length, NULL) ? NULL : "is not UTF-8 text";
}

static void add_entry(roster *r, const scenario *s, const char *name) {
    const tenant_spec *declared = scenario_find_tenant(s, name);
    g_hash_table_insert(r->by_spelling, g_strdup(name), GSIZE_TO_POINTER(r->entries.count));
    *vector_push(r->entries) = (roster_entry){g_strdup(name), .ru = declared ? declared->ru : 1};
    *vector_push(r->ranks) = key_position(name, strlen(name));
}

/* An accent is the same whether it is stored with its letter or after it. */
G_GNUC_NO_INLINE static const char *find_slowly(roster *r, const scenario *s, cell name,
                                                roster_spelling *found) {
    const char *fault = check_name(name);
    if (fault) return fault;
    g_autofree char *text = g_strndup(name.text, name.length);
    gpointer kept, index;
    if (!g_hash_table_contains(r->by_spelling, text)) {
        g_autofree char *normal = scenario_find_tenant(s, text)
                                      ? g_strdup(text)
                                      : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
        if (!g_hash_table_contains(r->by_spelling, normal)) add_entry(r, s, normal);
        g_hash_table_insert(r->by_spelling, g_strdup(text),
                            g_hash_table_lookup(r->by_spelling, normal));
    }
    g_hash_table_lookup_extended(r->by_spelling, text, &kept, &index);
    *found = (roster_spelling){kept, (uint32_t)name.length, .index = GPOINTER_TO_UINT(index)};
    return NULL;
}

const char *roster_find(roster *r, const scenario *s, cell name, uint32_t *index) {
    if (!r->recent) {
        r->recent = g_new0(roster_spelling, 1 << ROSTER_RECENT_BITS);
        r->by_spelling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    uint64_t last_bytes = 0;
    uint32_t hash = 0;
    for (size_t i = 0; i < name.length; i++) {
        last_bytes = last_bytes << 8 | (unsigned char)name.text[i];
        hash = hash * 33 + (unsigned char)name.text[i];
    }
    roster_spelling *slot = &r->recent[hash * 0x9e3779b1U >> (32 - ROSTER_RECENT_BITS)];
    /* The word holds the whole of a short name. */
    bool known =
        slot->length == name.length && slot->last_bytes == last_bytes &&
        (name.length <= sizeof last_bytes || memcmp(slot->text, name.text, name.length) == 0);
    const char *fault = known ? NULL : find_slowly(r, s, name, slot);
    if (!known && !fault) slot->last_bytes = last_bytes;
    *index = slot->index;
    return fault;
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(roster_entry *const *)a)->name, (*(roster_entry *const *)b)->name);
}

static GPtrArray *in_order(const roster *r) {
    GPtrArray *entries = g_ptr_array_new();
    for (size_t i = 0; i < r->entries.count; i++) g_ptr_array_add(entries, &r->entries.at[i]);
    g_ptr_array_sort(entries, by_name);
    return entries;
}

bool roster_join(roster *r, scenario *s, GError **error) {
    g_autoptr(GPtrArray) entries = in_order(r);
    for (guint i = 0; i < entries->len; i++) {
        roster_entry *entry = entries->pdata[i];
        entry->spec = scenario_add_tenant(s, entry->name, error);
        if (!entry->spec) return false;
        entry->spec->recorded = entry->has_rows;
    }
    return true;
}

bool roster_find_twins(const roster *r, const char **first, const char **second) {
    g_autoptr(GPtrArray) entries = in_order(r);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < entries->len; i++) {
        char *name = ((roster_entry *)entries->pdata[i])->name;
        g_autofree char *plain = g_utf8_normalize(name, -1, G_NORMALIZE_NFKC);
        char *folded = g_strstrip(g_strdelimit(g_utf8_casefold(plain, -1), ".,;:", ' '));
        *first = g_hash_table_lookup(seen, folded);
        *second = name;
        if (!g_hash_table_insert(seen, folded, name)) return true;
    }
    return false;
}

void roster_clear(roster *r) {
    for (size_t i = 0; i < r->entries.count; i++) g_free(r->entries.at[i].name);
    vector_free(r->entries);
    vector_free(r->ranks);
    g_clear_pointer(&r->by_spelling, g_hash_table_unref);
    g_free(r->recent);
}
