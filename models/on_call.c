/* The on-call engineer answers an outage by raising throughput, and again while it lasts. */
#include "offer.h"

typedef struct {
    bool on;
    double delay_s, raise, give_up;
} on_call_config;

typedef struct {
    bool paged;
    double demand_ru_per_s; /* the most in a minute of the outage since the page */
} on_call_state;

static const ts_setting ON_CALL_SETTINGS[] = {
    {"delay", TS_TIME, offsetof(on_call_config, delay_s), "\"30m\"",
     .help = "from the page to the raise", .max = TS_DURATION_MAX_S, .assumed = true},
    {"raise", TS_NUMBER, offsetof(on_call_config, raise), "2",
     .help = "throughput is multiplied by this, or goes to demand / 0.7 if that is more", .min = 1,
     .max = 100, .assumed = true},
    {"give_up", TS_NUMBER, offsetof(on_call_config, give_up), "2",
     .help = "once partitions are at their maximum, multiplying stops at this many times the "
             "demand",
     .min = 1, .max = 100, .assumed = true},
    {0}};

static const ts_setting SETTINGS[] = {{"on_call", TS_OPTIONAL, 0, "false",
                                       .help = "an engineer who answers each outage",
                                       .rows = ON_CALL_SETTINGS},
                                      {0}};

/* Without a ceiling, a key that no throughput can serve would double the bill for ever. */
static double wanted(const on_call_config *c, const ts_container *container, double demand) {
    double ceiling = fmax(container->partitions * TS_PARTITION_MAX_RU_PER_S, c->give_up * demand);
    return fmax(demand / SIZED_FOR_LOAD, fmin(c->raise * container->throughput_ru_per_s, ceiling));
}

static void control(const void *config, void *memory, const ts_event *event, ts_actions *actions) {
    const on_call_config *c = config;
    on_call_state *state = memory;
    const ts_container *container = &event->container;
    if (!c->on || container->billing == TS_BILL_SERVERLESS) return;
    if (event->kind == TS_TIMER) {
        if (!container->scaling) {
            raise_by_hand(container, wanted(c, container, state->demand_ru_per_s), actions);
        }
        *state = (on_call_state){0};
    }
    /* The service takes no change during a scale-up, so the engineer waits it out. */
    if (event->kind != TS_OUTAGE || container->scaling) return;
    state->demand_ru_per_s = fmax(state->demand_ru_per_s, event->demand_ru_per_s);
    if (state->paged) return;
    state->paged = true;
    actions->act(actions, (ts_action){TS_SET_TIMER, .time_s = event->time_s + c->delay_s});
}

const ts_policy ON_CALL_POLICY = {
    "on_call",          SETTINGS,      sizeof(on_call_config), sizeof(on_call_state),
    .control = control, .people = true};
