/* Teams raise throughput ahead of a launch, by a forecast that is wrong, unless they forget. */
#include "offer.h"

#include <stdio.h>

typedef struct {
    bool on;
    double lead_s, forecast_error, forget_chance;
} planning_config;

typedef struct {
    double owed_ru_per_s; /* forecast demand that throughput has not been raised for */
    double owed_from_s;   /* when the first of it comes */
} planning_state;

static const ts_setting PLANNING_SETTINGS[] = {
    {"lead", TS_TIME, offsetof(planning_config, lead_s), "\"1d\"",
     .help = "how long before a launch its team raises throughput", .max = TS_DURATION_MAX_S,
     .assumed = true},
    {"forecast_error", TS_NUMBER, offsetof(planning_config, forecast_error), "1.5",
     .help = "two forecasts in three are within this factor of the truth; 1 is always right",
     .min = 1, .max = 100, .assumed = true},
    {"forget", TS_NUMBER, offsetof(planning_config, forget_chance), "0.1",
     .help = "the chance that a team forgets to raise it", .max = 1, .assumed = true},
    {0}};

static const ts_setting SETTINGS[] = {
    {"launch_planning", TS_OPTIONAL, 0, "true", .rows = PLANNING_SETTINGS,
     .help = "how teams provision for launches that do not say so themselves"},
    {0}};

static double own_or(double own, double usual) {
    return isnan(own) ? usual : own;
}

static bool is_forgotten(const planning_config *c, const ts_launch *l) {
    return l->forget_draw < own_or(l->forget_chance, c->forget_chance);
}

static double planned_at_s(const planning_config *c, const ts_launch *l) {
    return l->time_s - own_or(l->lead_s, c->lead_s);
}

static double forecast(const planning_config *c, const ts_launch *l) {
    return l->ru_per_s * pow(own_or(l->forecast_error, c->forecast_error), l->error_draw);
}

/* The peak that teams now expect from `from_s`: past launches as they came, and the planned as
 * forecast. */
static double expected_peak(const planning_config *c, const ts_event *event, double from_s) {
    const ts_container *container = &event->container;
    double peak =
        container->peak_demand_ru_per_s + container->partitions * container->peak_fan_out_ru_per_s;
    for (size_t i = 0; i < container->launch_count; i++) {
        const ts_launch *l = &container->launches[i];
        if (l->until_s <= from_s) continue;
        if (l->time_s < floor(event->time_s)) {
            peak += l->ru_per_s;
        } else if (!is_forgotten(c, l) && planned_at_s(c, l) <= event->time_s) {
            peak += forecast(c, l);
        }
    }
    return peak;
}

static void note_forgotten(const ts_launch *l, ts_actions *actions) {
    char text[200];
    snprintf(text, sizeof text, "nobody raised its throughput for a launch of %s", l->tenant);
    note(actions, text);
}

static void control(const void *config, void *memory, const ts_event *event, ts_actions *actions) {
    const planning_config *c = config;
    planning_state *state = memory;
    const ts_container *container = &event->container;
    if (!c->on || container->billing == TS_BILL_SERVERLESS) return;
    for (size_t i = 0; event->kind == TS_START && i < container->launch_count; i++) {
        double time_s = planned_at_s(c, &container->launches[i]);
        actions->act(actions, (ts_action){TS_SET_TIMER, .time_s = time_s, .tag = i});
    }
    if (event->kind == TS_TIMER) {
        const ts_launch *l = &container->launches[event->tag];
        if (is_forgotten(c, l)) {
            note_forgotten(l, actions);
        } else {
            if (state->owed_ru_per_s == 0 || l->time_s < state->owed_from_s) {
                state->owed_from_s = l->time_s;
            }
            state->owed_ru_per_s += forecast(c, l);
        }
    }
    if (state->owed_ru_per_s == 0 || container->scaling) return;
    /* They use what the container has to spare, and pay for no shortfall but their own. */
    double added = container->throughput_ru_per_s + state->owed_ru_per_s / SIZED_FOR_LOAD;
    raise_by_hand(container,
                  fmin(added, expected_peak(c, event, state->owed_from_s) / SIZED_FOR_LOAD),
                  actions);
    state->owed_ru_per_s = 0;
}

const ts_policy LAUNCH_PLANNING_POLICY = {"launch_planning",       SETTINGS,
                                          sizeof(planning_config), sizeof(planning_state),
                                          .control = control,      .people = true};
