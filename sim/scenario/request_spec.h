/* What a request costs and where it goes. A tenant and each part of its mix have these settings. */
#pragma once

#include "scenario/settings.h"

typedef struct {
    const char *name;
    double keys, zipf;
} keyspace_spec;

typedef struct {
    bool on;
    double keys, hottest;
    bool computed;
} salt_spec;

/* Where requests go: to a keyspace, to one key, or with neither each to a key of its own. */
typedef struct {
    const char *keyspace_name, *key_json;
    bool subkeys; /* each key is the prefix of many */
    salt_spec salt;

    const keyspace_spec *keyspace;
    const char *key;   /* a text as it is, and any other key as JSON */
    bool typed;        /* `key` is JSON */
    double after_rank; /* the keyspace's keys up to this rank are left out */
} keys_spec;

typedef enum {
    OPERATION_READ,
    OPERATION_QUERY,
    OPERATION_CROSS_PARTITION_QUERY,
    OPERATION_CREATE,
    OPERATION_REPLACE,
    OPERATION_DELETE,
} operation;

/* So many costs stand for a spread of them. */
enum { COST_POINTS = 5 };

typedef struct {
    int operation, consistency;
    double item_kb, index_ru, visit_ru, ru_spread;
} charge_spec;

typedef struct {
    double share;
    double ru; /* NAN for the tenant's */
    charge_spec charge;
    keys_spec keys;
} mix_spec;

extern const ts_setting KEYSPACE_SETTINGS[], MIX_SETTINGS[], SALT_SETTINGS[];
extern const char *const OPERATION_NAMES[], *const CONSISTENCY_NAMES[];

/* The rows for a struct with `ru`, `charge` and `keys`. None has a preset, since a part of a mix
 * takes what it leaves out from its tenant. */
/* clang-format off */
#define REQUEST_SETTINGS(type)                                                                     \
    {"ru", TS_NUMBER, offsetof(type, ru), .unit = "RU", .min = 0.001, .max = 1e9,                  \
     .help = "mean cost of a request; by default what its operation is charged, 1 for a read"},    \
    {"ru_spread", TS_NUMBER, offsetof(type, charge.ru_spread), .max = 5,                           \
     .help = "standard deviation of the cost over its mean, for lognormal costs; by default 0"},   \
    {"operation", TS_CHOICE, offsetof(type, charge.operation), .choices = OPERATION_NAMES,         \
     .help = "what a request does; by default `read`. The last three are writes"},                 \
    {"item_kb", TS_NUMBER, offsetof(type, charge.item_kb), .unit = "KB", .max = 4096,              \
     .help = "size of the item, or of a query's results; by default 1"},                           \
    {"consistency", TS_CHOICE, offsetof(type, charge.consistency), .choices = CONSISTENCY_NAMES,   \
     .help = "the first two double the charge of a read or query; by default the scenario's"},     \
    {"index_ru", TS_NUMBER, offsetof(type, charge.index_ru), .unit = "RU", .max = 1e6,             \
     .help = "what indexing adds to the charge of a create; by default 0"},                        \
    {"visit_ru", TS_NUMBER, offsetof(type, charge.visit_ru), .unit = "RU", .min = 0.001,           \
     .max = 1e6, .help = "cost of each partition or salted key that is visited; by default 2.5"},  \
    {"keyspace", TS_TEXT, offsetof(type, keys.keyspace_name),                                      \
     .help = "where requests go; with no `keyspace` or `key`, each has a key of its own"},         \
    {"key", TS_PLAIN, offsetof(type, keys.key_json), .max = 3,                                     \
     .help = "the one key that they go to: a text, a number, or a list of up to 3 levels"},        \
    {"subkeys", TS_BOOL, offsetof(type, keys.subkeys),                                             \
     .help = "each key is the prefix of many hierarchical keys, which share its requests"},        \
    {"salt", TS_OPTIONAL, offsetof(type, keys.salt), .rows = SALT_SETTINGS,                        \
     .help = "stores the key, or the hottest of the keyspace, under several keys"}
/* clang-format on */

/* Finds the keyspace, and checks the rules that span several settings. */
bool keys_spec_finish(settings_reader *reader, keys_spec *keys, ts_list keyspaces);

/* Fills what `charge` leaves out. Returns whether it set anything that decides its cost. */
bool charge_inherit(charge_spec *charge, const charge_spec *from);
charge_spec charge_default(int consistency);

/* Of a request that visits one partition. */
double charge_ru(const charge_spec *charge);

static inline bool charge_is_write(const charge_spec *charge) {
    return charge->operation >= OPERATION_CREATE;
}

/* Whom a request must ask besides the partition of one key. */
typedef enum { FAN_OUT_NONE, FAN_OUT_SALTS, FAN_OUT_PREFIX, FAN_OUT_ALL } fan_out;
fan_out mix_fan_out(const mix_spec *part);
