/* Puts a verdict into words: the figures of its worst minute, and the remedy. */
#include "base/units.h"
#include "result/result.h"
#include <math.h>

typedef struct {
    const metrics *metrics;
    const verdict *why;
    const scene *scene;
    const char *culprit, *key;
    GString *text;
} sentence;

#define RU(value) units_count(value).text
#define say(s, ...) g_string_append_printf((s)->text, __VA_ARGS__)

static bool is_serverless(const sentence *s) {
    return isnan(s->scene->size.throughput_ru_per_s);
}

/* A lone partition can be given more, up to what one can hold. */
static bool more_throughput_helps(const sentence *s) {
    return !is_serverless(s) && s->scene->demand_ru_per_s < TS_PARTITION_MAX_RU_PER_S;
}

static void say_load(const sentence *s) {
    const scene *at = s->scene;
    if (at->demand_ru_per_s > at->limit_ru_per_s) {
        say(s, "%s RU/s against a limit of %s", RU(at->demand_ru_per_s), RU(at->limit_ru_per_s));
    } else {
        say(s, "%s RU/s on average, with peaks past its limit of %s or past a tighter budget",
            RU(at->demand_ru_per_s), RU(at->limit_ru_per_s));
    }
}

static void say_under_provisioned(const sentence *s) {
    const scene *at = s->scene;
    if (at->limit_ru_per_s == 0) {
        say(s, "its requests were throttled. Add capacity, or send less.");
        return;
    }
    say(s, "container %s was asked for ", s->metrics->containers[at->container].name);
    if (at->size.partitions > 1) {
        say(s, "%s of its %s RU/s, and one of its %s partitions for ", RU(at->container_ru_per_s),
            RU(at->size.capacity_ru_per_s), units_count(at->size.partitions).text);
    }
    say_load(s);
    double needed = at->size.capacity_ru_per_s * at->demand_ru_per_s / at->limit_ru_per_s;
    if (is_serverless(s)) {
        say(s, ". Start with more partitions, or let the demand rise no faster than they split.");
    } else if (at->demand_ru_per_s > at->limit_ru_per_s) {
        say(s, ". Raise throughput past %s RU/s ahead of the demand.", RU(needed));
    } else {
        say(s, ". Raise throughput, or smooth the peaks.");
    }
}

static void say_split_dilution(const sentence *s) {
    const scene *at = s->scene;
    say(s,
        "storage splits cut a partition's limit from %s to %s RU/s, and it was asked for %s. Raise "
        "throughput to %s RU/s, and keep it in step with the partition count (sync).",
        RU(at->former_limit_ru_per_s), RU(at->limit_ru_per_s), RU(at->demand_ru_per_s),
        RU(at->former_limit_ru_per_s * at->size.partitions));
}

static void say_uneven_split(const sentence *s) {
    say(s, "one of %s partitions holds %.2g times an even share of the keys, and was asked for ",
        units_count(s->scene->size.partitions).text, s->scene->width * s->scene->size.partitions);
    say_load(s);
    say(s, ". Raise throughput until the wide partitions have split too, and then lower it.");
}

static void say_hot_key(const sentence *s) {
    say(s, "it put %s RU/s on the key %s, whose partition was asked for ", RU(s->why->own_ru_per_s),
        s->key);
    say_load(s);
    say(s, ". Spread that traffic over more keys%s.",
        more_throughput_helps(s) ? ", or raise throughput" : ", or limit its rate");
}

static void say_shared_key(const sentence *s) {
    say(s, "%s put %s RU/s on the key %s, beside its own %s, and their partition was asked for ",
        s->culprit, RU(s->why->culprit_ru_per_s), s->key, RU(s->why->own_ru_per_s));
    say_load(s);
    say(s, ". Store keys by tenant (partition_key: platform), or give %s a container of its own.",
        s->culprit);
}

static void say_noisy_neighbor(const sentence *s) {
    say(s, "%s put %s RU/s on ", s->culprit, RU(s->why->culprit_ru_per_s));
    if (s->key) {
        say(s, "the key %s, and the partition that they share was asked for ", s->key);
    } else {
        say(s, "a partition that they share, which was asked for ");
    }
    say_load(s);
    bool offline = s->metrics->tenants[s->why->culprit].offline;
    if (!s->why->culprit_shares_priority) {
        say(s, ". Give %s a rate limit or a container of its own.", s->culprit);
    } else if (s->key && !offline) {
        say(s, ". Throttle hot keys first (hot_key), or give %s a container of its own.",
            s->culprit);
    } else {
        say(s, ". Give %s a lower priority (qos), a rate limit or a container of its own.",
            s->culprit);
    }
}

static void say_dependency(const sentence *s) {
    say(s, "it depends on %s, whose requests were failing. Protect %s, or let it work without.",
        s->culprit, s->culprit);
}

static void say_rate_limit(const sentence *s) {
    const tenant_spec *tenant = s->metrics->scenario->tenants[s->why->culprit];
    say(s, "its own rate limit of %s RU/s held it back. Raise that limit, or send less.",
        RU(tenant->rate_limit_ru_per_s));
}

static void say_region_loss(const sentence *s) {
    say(s, "the region %s was down, and ",
        scenario_region_lost(s->metrics->scenario, s->why->time_s));
    if (s->scene->limit_ru_per_s > 0) {
        say_under_provisioned(s);
    } else {
        say(s, "no other could take those requests. Use several regions, and write in each.");
    }
}

static void say_slow_job(const sentence *s) {
    say(s, "its workers, though never throttled, could not send fast enough. Add workers, or start "
           "earlier.");
}

static const struct {
    const char *name;
    void (*explain)(const sentence *s);
} CAUSES[CAUSE_COUNT] = {[CAUSE_UNDER_PROVISIONED] = {"under_provisioned", say_under_provisioned},
                         [CAUSE_SPLIT_DILUTION] = {"split_dilution", say_split_dilution},
                         [CAUSE_UNEVEN_SPLIT] = {"uneven_split", say_uneven_split},
                         [CAUSE_HOT_KEY] = {"hot_key", say_hot_key},
                         [CAUSE_SHARED_KEY] = {"shared_key", say_shared_key},
                         [CAUSE_NOISY_NEIGHBOR] = {"noisy_neighbor", say_noisy_neighbor},
                         [CAUSE_DEPENDENCY] = {"dependency", say_dependency},
                         [CAUSE_RATE_LIMIT] = {"rate_limit", say_rate_limit},
                         [CAUSE_REGION_LOSS] = {"region_loss", say_region_loss},
                         [CAUSE_SLOW_JOB] = {"slow_job", say_slow_job}};

const char *result_cause_name(cause why) {
    return CAUSES[why].name;
}

char *result_key_text(const metrics *m, size_t container, uint64_t key) {
    char *text = m->key_text(m->owner, container, key);
    return text ? text : g_strdup_printf("#%016" G_GINT64_MODIFIER "x", key);
}

static cJSON *text_or_null(const char *text) {
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

void result_add_cause(cJSON *object, const metrics *m, const verdict *why,
                      const char *what_happened) {
    const char *culprit =
        why->culprit == NO_TENANT ? NULL : m->scenario->tenants[why->culprit]->name;
    g_autofree char *key =
        why->key == NO_KEY ? NULL : result_key_text(m, why->scene.container, why->key);
    g_autoptr(GString) text = g_string_new(what_happened);
    g_string_append(text, " because ");
    CAUSES[why->cause].explain(&(sentence){m, why, &why->scene, culprit, key, text});
    cJSON_AddStringToObject(object, "cause", CAUSES[why->cause].name);
    cJSON_AddItemToObject(object, "culprit", text_or_null(culprit));
    cJSON_AddItemToObject(object, "key", text_or_null(key));
    cJSON_AddStringToObject(object, "explanation", text->str);
}
