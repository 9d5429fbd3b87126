/* Each region of a container is a container of its own, with the first one's size. A region is
 * charged for the writes that the others serve. */
#include "engine/world/feedback.h"

static container *add_region(world *w, container *first, size_t region) {
    const region_spec *regions = w->scenario->regions.items;
    char *name = g_strconcat(first->name, "@", regions[region].name, NULL);
    g_ptr_array_add(w->owned, name);
    container *c = g_new(container, 1);
    *c = (container){.name = name,
                     .index = w->containers.count,
                     .settings = first->settings,
                     .first_region = first,
                     .region = region,
                     .from_s = first->from_s,
                     .watch_share = INFINITY};
    for (size_t i = 0; i < first->stays.count; i++) *vector_push(c->stays) = first->stays.at[i];
    *vector_push(w->containers) = c;
    return c;
}

void world_add_regions(world *w) {
    for (size_t i = 0, count = w->containers.count; i < count; i++) {
        container *first = w->containers.at[i], *last = first;
        for (size_t region = 1; region < w->traffic->region_count; region++) {
            last = last->next_region = add_region(w, first, region);
        }
    }
}

void world_mirror(container *c) {
    for (container *r = c->next_region; r; r = r->next_region) r->store = c->store;
}

void writes_expect(const world *w, region_writes *taken, double requests) {
    if (taken->measured_until_s != w->minute_start_s) taken->served_share = 1;
    taken->expected += requests;
    taken->all->expected += requests;
    taken->all->to_copy += requests * taken->served_share;
}

void writes_close_minute(const world *w, region_writes *taken) {
    /* With several write regions each one's writes crowd out all the others', so a full step would
     * overshoot and swing. */
    double gain = w->scenario->multi_write ? 1 / (double)w->traffic->region_count : 1;
    if (taken->counted.served + taken->counted.failed > 0) {
        double served_share = fmax(0, 1 - tally_failure_rate(&taken->counted));
        taken->served_share += gain * (served_share - taken->served_share);
    }
    taken->measured_until_s = w->minute_end_s;
    taken->counted = (tally){0};
    taken->expected = 0;
    *taken->all = (writes){0};
}

double writes_copied_share(const world *w, const route *r) {
    const job *j = r->state->job;
    if (j) {
        bool elsewhere = j->before && j->before->region != r->container->region;
        return elsewhere ? j->done_before / w->calendar.requests[r->stream->feed] : 0;
    }
    const region_writes *own = r->state->writes;
    double others = own->all->to_copy - own->expected * own->served_share;
    return others > 1e-9 * own->all->expected ? others / own->all->expected : 0;
}
