/* The public header for tenancy models. A model is a preset over policies, and a policy is a
 * table of settings and two hooks: `classify` turns traffic into rules, which are data, and
 * `control` answers events with actions. The engine applies both at every resolution. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Changes whenever a plug-in built against an earlier header would misread this one. */
#define TS_HEADER_VERSION 1

/* What one physical partition can serve and hold. */
#define TS_PARTITION_MAX_RU_PER_S 10000.0
#define TS_PARTITION_MAX_GB 50.0

#define TS_DURATION_MAX_S (10 * 366 * 86400.0)
#define TS_PARTITIONS_MAX 5e7

/* ---- Settings: one row drives reading, validation, --set, the resolved scenario and the docs. */

typedef enum {
    TS_BOOL,       /* bool */
    TS_INTEGER,    /* double, a whole number */
    TS_NUMBER,     /* double */
    TS_TIME,       /* double, seconds */
    TS_SIZE,       /* double, GB */
    TS_TEXT,       /* const char * */
    TS_PLAIN,      /* const char *: a number, a text, true or false, as JSON */
    TS_CHOICE,     /* int, an index into `choices` */
    TS_NAMES,      /* ts_list of const char *; one text stands for a list of one */
    TS_CURVE,      /* ts_curve of numbers */
    TS_SIZE_CURVE, /* ts_curve of GB */
    TS_GROUP,      /* a struct described by `rows` */
    TS_OPTIONAL,   /* a group that `false` turns off; its struct starts with `bool on` */
    TS_LIST,       /* ts_list of structs described by `rows` and `item_size` */
    TS_MAP,        /* the same by name; each struct starts with `const char *name` */
    TS_OWN_READER, /* const cJSON *, an object that its owner reads */
} ts_type;

typedef struct {
    double time_s, value;
} ts_point;

/* A constant is one point. An unset curve has none. */
typedef struct {
    const ts_point *points;
    size_t count;
} ts_curve;

typedef struct {
    void *items;
    size_t count;
} ts_list;

/* A table ends with a row that has no name. A setting that is unset and has no preset reads as
 * NAN, NULL, false, -1 (a choice) or empty. */
typedef struct ts_setting {
    const char *name;
    ts_type type;
    uint32_t offset;
    const char *preset; /* the default, as JSON */
    const char *help;
    const char *unit;
    double min, max; /* inclusive bounds on a number or on a curve's values */
    bool required;
    bool assumed; /* no source documents the default */
    const char *const *choices;
    const struct ts_setting *rows;
    size_t item_size;
} ts_setting;

/* ---- Classification */

typedef enum { TS_CRITICAL, TS_STANDARD, TS_OFFLINE } ts_tier;

typedef struct {
    const char *name;
    ts_tier tier;
    int priority; /* what its clients ask for; 0 is the highest */
} ts_tenant;

typedef enum { TS_PER_KEY, TS_PER_PARTITION, TS_PER_CONTAINER } ts_scope;

/* An allowance of RU that is renewed each second. An attempt is served only while every budget
 * that it is charged to is above zero; the overdraft is debt on the following seconds. Traffic
 * that names the same `id` in the same scope shares the budget, and must describe it alike. */
typedef struct {
    int id;
    ts_scope scope;
    /* The rate is ru_per_s + share x the limit of the partition, or of the whole container. */
    double ru_per_s, share;
    /* Unused RU are banked, up to bank_s seconds of the rate, and lift a second's allowance to at
     * most peak_ru_per_s. The bank starts empty. */
    double bank_s, peak_ru_per_s;
} ts_budget;

/* Within a partition and a priority, an attempt goes by how far the RU that its group has already
 * asked for in this second is past `free_share` x the limit, divided by `weight`: least first. */
typedef struct {
    enum { TS_NO_GROUPS, TS_GROUP_BY_KEY, TS_GROUP_BY_TENANT } by;
    double free_share, weight;
    double delay_s; /* a group is left alone until it has been past its free share for so long */
} ts_fairness;

enum { TS_BUDGETS_MAX = 6 }; /* the built-in rules take up to four */

/* The rules for one tenant's traffic. It starts as: container "shared", priority 0, no groups, and
 * one budget, the partition's limit, which stays first. */
typedef struct {
    const char *container;
    bool tenant_keys; /* keys are stored as TENANT/key */
    int priority;     /* lower goes first */
    ts_fairness fairness;
    ts_budget budgets[TS_BUDGETS_MAX];
    size_t budget_count;
    double slip_share; /* of its attempts, which go at `slip_priority` instead */
    int slip_priority;
} ts_class;

/* ---- Control */

/* Autoscale admits traffic as manual throughput at its maximum would; only the bill differs. */
typedef enum {
    TS_BILL_MANUAL,
    TS_BILL_AUTOSCALE,
    TS_BILL_AUTOSCALE_DYNAMIC,
    TS_BILL_SERVERLESS
} ts_billing;

/* Traffic that default sizing does not foresee. The draws are the same under every model. */
typedef struct {
    const char *tenant;
    double time_s, until_s;
    double ru_per_s; /* the demand that it adds at its peak */
    /* Its own settings for how it is planned; NAN where it leaves them to the people's. */
    double lead_s, forecast_error, forget_chance;
    double error_draw, forget_draw; /* standard normal; uniform in [0, 1) */
} ts_launch;

typedef struct {
    const char *name;
    ts_billing billing;
    double partitions;          /* on TS_CREATE, those of a stated layout, or 0 */
    double throughput_ru_per_s; /* NAN under serverless; on TS_CREATE, a layout's or NAN */
    double highest_ru_per_s;    /* the most throughput that it has had */
    double limit_ru_per_s;      /* of a partition with an equal share */
    double storage_gb;
    double peak_demand_ru_per_s;  /* its busiest minute in the whole run, launches aside */
    double peak_fan_out_ru_per_s; /* what cross-partition queries add to each partition */
    const ts_launch *launches;    /* by time */
    size_t launch_count;
    bool scaling; /* a scale-up is pending, so other changes are refused */
    bool uneven;  /* its partitions have unequal limits */
} ts_container;

/* A partition whose demand was above the share of its limit set by TS_WATCH. */
typedef struct {
    uint32_t id;
    double demand_ru_per_s, top_key_ru_per_s;
    double busy_for_s; /* the whole minutes in a row, up to this one, that it has been so */
} ts_busy_partition;

typedef enum {
    TS_CREATE,  /* the container needs a size: some policy must answer with TS_PROVISION */
    TS_START,   /* it has one */
    TS_MINUTE,  /* a minute with traffic ended; only after TS_SUBSCRIBE or TS_WATCH */
    TS_OUTAGE,  /* a minute ended in which one of its tenants was in an outage */
    TS_RESIZED, /* its partitions or throughput changed */
    TS_TIMER,   /* a timer of this policy is due */
    TS_REVIEW,  /* `validate` asks for a TS_NOTE on whatever is legal but doubtful */
} ts_event_kind;

typedef struct {
    ts_event_kind kind;
    double time_s;
    ts_container container;
    size_t tag;                    /* TS_TIMER */
    double demand_ru_per_s;        /* TS_MINUTE and TS_OUTAGE */
    const ts_busy_partition *busy; /* TS_MINUTE */
    size_t busy_count;
    const char *preset;    /* TS_REVIEW: the model's type */
    const ts_class *rules; /* TS_REVIEW: those of its first tenant */
} ts_event;

typedef enum {
    TS_PROVISION,      /* start with `partitions` that share `ru_per_s`, under `billing` */
    TS_SERVERLESS,     /* start with `partitions` of `ru_per_s` each */
    TS_SET_THROUGHPUT, /* to `ru_per_s`; past what the partitions hold, it waits for splits */
    TS_SPLIT,          /* start to split `partition` */
    TS_MERGE,          /* start to merge neighbours, down to `partitions` */
    /* Give `ru_per_s` to the partition that holds `key` (as JSON), or else to number `partition` in
     * hash order; the total follows. TS_SET_THROUGHPUT is then refused until TS_EQUALIZE. */
    TS_REDISTRIBUTE,
    TS_EQUALIZE,          /* give every partition an equal share again */
    TS_SET_TIMER,         /* for `time_s`, with `tag` */
    TS_SET_STORAGE_TIMER, /* for when it holds `storage_gb`, from `time_s` on, with `tag` */
    TS_SUBSCRIBE,         /* send every TS_MINUTE */
    TS_WATCH,             /* send each TS_MINUTE with partitions above `share` of their limit */
    TS_REJECT,            /* `setting` is bad input because of `reason` */
    TS_NOTE,              /* add `reason` to the findings in the result */
} ts_action_kind;

typedef struct {
    ts_action_kind kind;
    double ru_per_s, partitions, time_s, share, storage_gb;
    ts_billing billing;
    uint32_t partition;
    size_t tag;
    const char *key, *setting, *reason;
    bool by_hand; /* a person makes this change, so it counts as toil */
} ts_action;

typedef struct ts_actions {
    /* Copies the action and its `reason`. It takes effect once the hook has returned. */
    void (*act)(struct ts_actions *actions, ts_action action);
    /* Rejects `setting` unless the scenario has a tenant of this name. */
    void (*require_tenant)(struct ts_actions *actions, const char *setting, const char *name);
} ts_actions;

/* ---- Policies and presets */

/* Every policy sees every container of every model, and stays out of the way unless its settings
 * turn it on. `config` is its settings for that container; `state` is its own zeroed memory for
 * that container. Both hooks are optional, and may run on several threads at once. */
typedef struct {
    const char *name;
    const ts_setting *settings;
    size_t config_size, state_size;
    void (*classify)(const void *config, const ts_tenant *tenant, ts_class *rules);
    void (*control)(const void *config, void *state, const ts_event *event, ts_actions *actions);
    bool people; /* its settings may also stand in the scenario's `people`, for every model */
} ts_policy;

typedef struct {
    const char *name;
    const char *settings; /* a JSON object */
    const char *help;
} ts_preset;

/* Policies are asked in this order. A scenario with no `models` compares all the presets. */
typedef struct {
    const ts_policy *const *policies;
    size_t policy_count;
    const ts_preset *presets;
    size_t preset_count;
    const char *digest; /* of the plug-ins' contents; NULL with none */
} ts_catalog;

/* ---- Plug-ins. A shared object defines `tenantsim_plugin`. Its policy is asked after the
 * built-in ones, and its preset, if it has a name, stands beside theirs. */

typedef struct {
    int header_version; /* TS_HEADER_VERSION; it stays first in every version */
    ts_policy policy;
    ts_preset preset;
} ts_plugin;

extern const ts_plugin tenantsim_plugin;
