/* An autoscale maximum rises by itself once the data passes a tenth of it, in GB. */
#include "offer.h"

/* Keeps a container that grows by terabytes an hour from changing every second. */
static const double LOOK_EVERY_S = 60;

typedef struct {
    double awaited_gb;
    size_t timers; /* only the latest counts */
} autoscale_state;

static void control(const void *config, void *memory, const ts_event *event, ts_actions *actions) {
    (void)config;
    autoscale_state *state = memory;
    const ts_container *container = &event->container;
    bool due = event->kind == TS_TIMER && event->tag == state->timers;
    if (due) state->awaited_gb = 0;
    if (!is_autoscale(container->billing) || container->scaling ||
        !(due || event->kind == TS_START || event->kind == TS_RESIZED)) {
        return;
    }
    double most_gb = container->throughput_ru_per_s / AUTOSCALE_RU_PER_S_PER_GB * (1 + 1e-9);
    if (container->storage_gb >= most_gb) {
        double needed = container->storage_gb * AUTOSCALE_RU_PER_S_PER_GB;
        actions->act(actions, (ts_action){TS_SET_THROUGHPUT,
                                          .ru_per_s = offer_at_least(container->billing, needed)});
    } else if (most_gb != state->awaited_gb) {
        state->awaited_gb = most_gb;
        actions->act(actions,
                     (ts_action){TS_SET_STORAGE_TIMER, .storage_gb = most_gb,
                                 .time_s = event->time_s + LOOK_EVERY_S, .tag = ++state->timers});
    }
}

const ts_policy AUTOSCALE_POLICY = {"autoscale", .state_size = sizeof(autoscale_state),
                                    .control = control};
