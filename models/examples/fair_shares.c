/* A plug-in: weighted fair shares. On a busy partition, tenants are served in proportion to their
 * weights, and what one leaves unused goes to the others. */
#include <tenantsim.h>

#include <string.h>

typedef struct {
    const char *tenant;
    double weight;
} share;

typedef struct {
    bool on;
    ts_list shares;
} config;

static const ts_setting SHARE_SETTINGS[] = {{"weight", TS_NUMBER, offsetof(share, weight), "1",
                                             .help = "its claim beside the others'", .min = 0.001,
                                             .max = 1000},
                                            {0}};

static const ts_setting SETTINGS[] = {{"fair_shares", TS_BOOL, offsetof(config, on), "false",
                                       .help = "share each partition among tenants by weight"},
                                      {"shares", TS_MAP, offsetof(config, shares),
                                       .help = "by tenant; the others weigh 1",
                                       .rows = SHARE_SETTINGS, .item_size = sizeof(share)},
                                      {0}};

static void classify(const void *settings, const ts_tenant *tenant, ts_class *rules) {
    const config *c = settings;
    const share *shares = c->shares.items;
    if (!c->on) return;
    rules->fairness = (ts_fairness){TS_GROUP_BY_TENANT, .weight = 1};
    for (size_t i = 0; i < c->shares.count; i++) {
        if (strcmp(shares[i].tenant, tenant->name) == 0) rules->fairness.weight = shares[i].weight;
    }
}

static void control(const void *settings, void *state, const ts_event *event, ts_actions *actions) {
    (void)state;
    const config *c = settings;
    const share *shares = c->shares.items;
    for (size_t i = 0; event->kind == TS_CREATE && i < c->shares.count; i++) {
        actions->require_tenant(actions, "shares", shares[i].tenant);
    }
}

const ts_plugin tenantsim_plugin = {
    TS_HEADER_VERSION,
    {"fair_shares", SETTINGS, sizeof(config), .classify = classify, .control = control},
    {"fair", "{\"fair_shares\": true}", "one shared container, divided among tenants by weight"}};
