/* Makes a container, at the size that the policies give it. */
#include "engine/control/plane.h"

#include "traffic/curve.h"

static void start_managing(control *k, const container *c) {
    const ts_catalog *catalog = k->world->scenario->catalog;
    managed *m = managed_of(k, c);
    m->policies = g_new0(policy_state, catalog->policy_count);
    for (size_t i = 0; i < catalog->policy_count; i++) {
        m->policies[i].memory = g_malloc0(catalog->policies[i]->state_size);
    }
    for (size_t i = 0; i < c->launches.count; i++) {
        launch l = c->launches.at[i];
        double forget_draw = random_uniform(&l.draws), error_draw = random_normal(&l.draws);
        *vector_push(m->launches) =
            (ts_launch){l.tenant,         l.at_s,          l.until_s,  l.ru_per_s, l.lead_s,
                        l.forecast_error, l.forget_chance, error_draw, forget_draw};
    }
}

/* A layout's sizes are the container's data where its tenants state none, and else shares of it. */
static void take_layout_sizes(control *k, container *c, double stated_gb) {
    double data_gb = curve_at(c->store.data_gb, (double)k->now_s);
    if (curve_max(c->store.data_gb) == 0) {
        c->data_points.count = 0;
        *vector_push(c->data_points) = (ts_point){c->from_s, 0};
        *vector_push(c->data_points) = (ts_point){c->from_s, stated_gb};
        c->store.data_gb = (ts_curve){c->data_points.at, c->data_points.count};
        for (const container *r = c; r; r = r->next_region) {
            k->world->metrics->containers[r->index].data_gb = c->store.data_gb;
        }
    } else if (fabs(data_gb - stated_gb) > 0.01 * stated_gb) {
        control_note(k, c, "its layout's %s GB are scaled to the %s GB that its tenants store",
                     units_count(stated_gb).text, units_count(data_gb).text);
    }
}

static bool has_sound_size(control *k, container *c) {
    double partitions = managed_of(k, c)->starting_partitions;
    if (!(partitions >= 1)) control_reject(k, c, "capacity", "no policy gave it a size");
    double data_gb = curve_at(c->store.data_gb, (double)k->now_s);
    double most_gb = MAX(data_gb, curve_before(c->store.data_gb, k->world->scenario->duration_s));
    if (k->error || !resize_may_have(k, c, MAX(partitions, most_gb / TS_PARTITION_MAX_GB))) {
        return false;
    }
    double throughput = c->store.throughput_ru_per_s, most = partitions * TS_PARTITION_MAX_RU_PER_S;
    if (throughput > most) {
        control_reject(k, c, "throughput",
                       "%.0f RU/s is more than %.0f partitions can hold (%.0f); it needs at least "
                       "%.0f",
                       throughput, partitions, most, ceil(throughput / TS_PARTITION_MAX_RU_PER_S));
    } else if (data_gb > partitions * TS_PARTITION_MAX_GB) {
        control_note(k, c, "it starts with more than 50 GB a partition, so they split at once");
    }
    return !k->error;
}

void make_container(control *k, container *c) {
    const store_spec *spec = &c->settings->store;
    const layout_spec *layout = &spec->layout;
    managed *m = managed_of(k, c);
    store *s = &c->store;
    start_managing(k, c);
    if (layout->gb > 0) take_layout_sizes(k, c, layout->gb);
    m->starting_partitions = (double)layout->count;
    s->throughput_ru_per_s = layout->count ? layout->ru_per_s : NAN;
    ask_all(k, c, (ts_event){.kind = TS_CREATE});
    if (layout->count) m->starting_partitions = (double)layout->count;
    if (!has_sound_size(k, c)) return;
    s->imbalance = spec->storage_imbalance;
    s->children_inherit = spec->split_budget == SPLIT_INHERIT && !isnan(s->throughput_ru_per_s);
    s->draws = random_named(random_named(k->world->draws, "imbalance"), c->name);
    store_lay_out(s, (size_t)m->starting_partitions, layout->ranges, k->now_s);
    world_mirror(c);
    world_place_keys(k->world, c);
    resize_publish(k, c);
    ask_all(k, c, (ts_event){.kind = TS_START});
}
