#include "scenario/request_spec.h"

#include "base/key_hash.h"
#include "base/nearest.h"
#include <math.h>

enum { STRONG, BOUNDED_STALENESS };

const char *const OPERATION_NAMES[] = {
    "read", "query", "cross-partition-query", "create", "replace", "delete", NULL};
const char *const CONSISTENCY_NAMES[] = {
    "strong", "bounded-staleness", "session", "consistent-prefix", "eventual", NULL};

const ts_setting KEYSPACE_SETTINGS[] = {
    {"keys", TS_INTEGER, offsetof(keyspace_spec, keys),
     .help = "how many keys there are; the key of rank r is the text `NAME-r`", .min = 1,
     .max = 1e12, .required = true},
    {"zipf", TS_NUMBER, offsetof(keyspace_spec, zipf), "0",
     .help = "Zipf exponent: rank r gets traffic in proportion to r^-zipf", .max = 100},
    {0}};

const ts_setting SALT_SETTINGS[] = {
    {"keys", TS_INTEGER, offsetof(salt_spec, keys),
     .help = "how many keys stand for each salted one", .min = 1, .max = 1e6, .required = true},
    {"hottest", TS_INTEGER, offsetof(salt_spec, hottest), "1",
     .help = "how many keys of a keyspace are salted", .min = 1, .max = 100},
    {"computed", TS_BOOL, offsetof(salt_spec, computed), "false",
     .help = "a point read can work out its item's salt, and need not ask every salted key"},
    {0}};

const ts_setting MIX_SETTINGS[] = {
    {"share", TS_NUMBER, offsetof(mix_spec, share),
     .help = "its part of the tenant's requests, relative to the other shares", .min = 1e-12,
     .max = 1e12, .required = true},
    REQUEST_SETTINGS(mix_spec),
    {0}};

static bool finish_key(settings_reader *reader, keys_spec *keys) {
    g_autoptr(cJSON) key = json_parse(keys->key_json, reader->origin, reader->error);
    if (!key) return false;
    int levels = cJSON_IsArray(key) ? cJSON_GetArraySize(key) : 1;
    bool plain = levels >= 1 && levels + keys->subkeys <= KEY_LEVELS_MAX;
    for (const cJSON *level = key->child; level; level = level->next) {
        plain &= !cJSON_IsArray(level) && !cJSON_IsObject(level);
    }
    if (!plain) {
        settings_enter(reader, "key");
        return settings_fail(reader,
                             "must have 1 to %d levels%s, each a text, a number, true, "
                             "false or null",
                             KEY_LEVELS_MAX - keys->subkeys,
                             keys->subkeys ? " above its `subkeys`" : "");
    }
    const cJSON *value = levels == 1 && key->child ? key->child : key;
    keys->typed = !cJSON_IsString(value);
    g_autofree char *json = g_strchomp(json_print(value));
    keys->key = settings_keep_text(reader, keys->typed ? json : value->valuestring);
    return true;
}

static bool find_keyspace(settings_reader *reader, keys_spec *keys, ts_list keyspaces) {
    const keyspace_spec *all = keyspaces.items;
    for (size_t i = 0; i < keyspaces.count && !keys->keyspace; i++) {
        if (g_str_equal(all[i].name, keys->keyspace_name)) keys->keyspace = &all[i];
    }
    if (keys->keyspace) return true;
    nearest best = {.word = keys->keyspace_name};
    for (size_t i = 0; i < keyspaces.count; i++) nearest_offer(&best, all[i].name);
    settings_enter(reader, "keyspace");
    if (!best.name) return settings_fail(reader, "\"%s\" is not declared in keyspaces", best.word);
    return settings_fail(reader, "no keyspace is called \"%s\"; the nearest is \"%s\"", best.word,
                         best.name);
}

bool keys_spec_finish(settings_reader *reader, keys_spec *keys, ts_list keyspaces) {
    if (keys->keyspace_name && keys->key_json) {
        return settings_fail(reader, "has both `keyspace` and `key`; give one");
    }
    if (keys->subkeys && keys->salt.on) {
        return settings_fail(reader, "has both `subkeys` and `salt`; give one");
    }
    if (keys->keyspace_name) return find_keyspace(reader, keys, keyspaces);
    if (keys->key_json) return finish_key(reader, keys);
    return !(keys->subkeys || keys->salt.on) ||
           settings_fail(reader, "has `%s`, which needs a `key` or `keyspace` beside it",
                         keys->subkeys ? "subkeys" : "salt");
}

charge_spec charge_default(int consistency) {
    return (charge_spec){OPERATION_READ, consistency, .item_kb = 1, .visit_ru = 2.5};
}

static bool inherit_number(double *own, double inherited) {
    if (!isnan(*own)) return true;
    *own = inherited;
    return false;
}

bool charge_inherit(charge_spec *charge, const charge_spec *from) {
    bool own = charge->operation >= 0 || charge->consistency >= 0;
    if (charge->operation < 0) charge->operation = from->operation;
    if (charge->consistency < 0) charge->consistency = from->consistency;
    own |= inherit_number(&charge->item_kb, from->item_kb);
    own |= inherit_number(&charge->index_ru, from->index_ru);
    inherit_number(&charge->visit_ru, from->visit_ru);
    inherit_number(&charge->ru_spread, from->ru_spread);
    return own;
}

double charge_ru(const charge_spec *charge) {
    /* The line through the two documented sizes: 1 RU at 1 KB and 10 RU at 100 KB. */
    double read_ru = 1 + 9 * fmax(0, charge->item_kb - 1) / 99;
    double create_ru = 5 * read_ru + charge->index_ru;
    if (charge->operation == OPERATION_REPLACE) return 2 * create_ru;
    if (charge_is_write(charge)) return create_ru;
    if (charge->consistency == STRONG || charge->consistency == BOUNDED_STALENESS) read_ru *= 2;
    return charge->operation == OPERATION_READ ? read_ru : read_ru + charge->visit_ru;
}

fan_out mix_fan_out(const mix_spec *part) {
    const keys_spec *keys = &part->keys;
    switch (part->charge.operation) {
    case OPERATION_CROSS_PARTITION_QUERY:
        return FAN_OUT_ALL;
    case OPERATION_QUERY:
        if (keys->subkeys) return FAN_OUT_PREFIX;
        return keys->salt.on ? FAN_OUT_SALTS : FAN_OUT_NONE;
    case OPERATION_READ:
        return keys->salt.on && !keys->salt.computed ? FAN_OUT_SALTS : FAN_OUT_NONE;
    default:
        return FAN_OUT_NONE;
    }
}
