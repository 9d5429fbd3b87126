/* Shows the policies an event, and carries out what they answer. */
#include "engine/control/plane.h"

#include "traffic/curve.h"

static void collect(ts_actions *actions, ts_action action) {
    control *k = (control *)actions;
    action.reason = g_strdup(action.reason);
    *vector_push(k->asked) = action;
}

static void require_tenant(ts_actions *actions, const char *setting, const char *name) {
    const scenario *s = ((control *)actions)->world->scenario;
    if (scenario_find_tenant(s, name)) return;
    g_autofree char *reason = scenario_explain_no_tenant(s, name);
    collect(actions, (ts_action){TS_REJECT, .setting = setting, .reason = reason});
}

ts_actions ask_actions(void) {
    return (ts_actions){collect, require_tenant};
}

static void choose_size(control *k, container *c, const ts_action *a) {
    if (c->store.live_count) return;
    bool provisioned = a->kind == TS_PROVISION;
    c->store.throughput_ru_per_s = provisioned ? a->ru_per_s : NAN;
    c->store.fixed_limit_ru_per_s = provisioned ? NAN : a->ru_per_s;
    c->store.billing = provisioned ? a->billing : TS_BILL_SERVERLESS;
    managed_of(k, c)->starting_partitions = a->ru_per_s > 0 ? a->partitions : 0;
}

static void carry_out(control *k, container *c, size_t policy, const ts_action *a) {
    managed *m = managed_of(k, c);
    uint32_t timer = TIMER + (uint32_t)policy;
    switch (a->kind) {
    case TS_PROVISION:
    case TS_SERVERLESS:
        choose_size(k, c, a);
        break;
    case TS_SET_TIMER:
        control_schedule(k, a->time_s, timer, c, a->tag);
        break;
    case TS_SET_STORAGE_TIMER:
        control_schedule(
            k, curve_reaches(c->store.data_gb, MAX(a->time_s, (double)k->now_s), a->storage_gb),
            timer, c, a->tag);
        break;
    case TS_SUBSCRIBE:
        m->subscribed = m->policies[policy].subscribed = true;
        break;
    case TS_WATCH:
        m->policies[policy].watching = true;
        c->watch_share = MIN(c->watch_share, a->share);
        world_mirror(c);
        break;
    case TS_REJECT:
        control_reject(k, c, a->setting, "%s", a->reason);
        break;
    case TS_NOTE:
        control_note(k, c, "%s", a->reason);
        break;
    default:
        if (c->store.live_count && resize_act(k, c, a) && a->by_hand) {
            k->world->metrics->capacity_changes++;
        }
    }
}

static ts_container describe(const control *k, const container *c) {
    const store *s = &c->store;
    const managed *m = managed_of(k, c);
    return (ts_container){.name = c->name,
                          .billing = s->billing,
                          .partitions =
                              s->live_count ? (double)s->live_count : m->starting_partitions,
                          .throughput_ru_per_s = s->throughput_ru_per_s,
                          .highest_ru_per_s = m->highest_ru_per_s,
                          .limit_ru_per_s = s->live_count ? store_limit(s) : 0,
                          .storage_gb = curve_at(s->data_gb, (double)k->now_s),
                          .peak_demand_ru_per_s = c->peak_demand_ru_per_s,
                          .peak_fan_out_ru_per_s = c->peak_fan_out_ru_per_s,
                          .launches = m->launches.at,
                          .launch_count = m->launches.count,
                          .scaling = m->scale_up_ru_per_s > 0,
                          .uneven = !store_is_even(s)};
}

static void ask(control *k, container *c, ts_event event, size_t first, size_t end) {
    const ts_policy *const *policies = k->world->scenario->catalog->policies;
    event.time_s = (double)k->now_s;
    event.container = describe(k, c);
    for (size_t i = first; i < end && !k->error; i++) {
        if (!policies[i]->control) continue;
        k->asked.count = 0;
        policies[i]->control(c->settings->policies[i], managed_of(k, c)->policies[i].memory, &event,
                             &k->actions);
        for (size_t j = 0; j < k->asked.count; j++) {
            carry_out(k, c, i, &k->asked.at[j]);
            g_free((char *)k->asked.at[j].reason);
        }
        if (k->asked.count) event.container = describe(k, c);
    }
}

void ask_one(control *k, container *c, size_t policy, ts_event event) {
    ask(k, c, event, policy, policy + 1);
}

void ask_all(control *k, container *c, ts_event event) {
    ask(k, c, event, 0, k->world->scenario->catalog->policy_count);
}
