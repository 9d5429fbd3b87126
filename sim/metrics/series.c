#include "metrics/series.h"

#include "base/key_hash.h"
#include "base/units.h"
#include <math.h>

steps steps_for(double duration_s, size_t most) {
    double step_s = ceil(duration_s / MINUTE_S / (double)most) * MINUTE_S;
    return (steps){step_s, (size_t)ceil(duration_s / step_s)};
}

void rates_step_note(rates_step *step, const tally *minute) {
    double failure_rate = tally_failure_rate(minute), throttle_rate = tally_throttle_rate(minute);
    step->failure_rate = MAX(step->failure_rate, failure_rate);
    step->throttle_rate = MAX(step->throttle_rate, throttle_rate);
}

void heat_note(heat_map *map, size_t step, const float load[HEAT_BANDS]) {
    if (map->count == 0 || map->at[map->count - 1].step != step) {
        *vector_push(*map) = (heat_column){.step = step};
    }
    float *worst = map->at[map->count - 1].load;
    for (size_t band = 0; band < HEAT_BANDS; band++) worst[band] = MAX(worst[band], load[band]);
}

size_t heat_band(uint64_t position) {
    return (size_t)(position / (POSITION_END / HEAT_BANDS));
}

void heat_paint(float bands[HEAT_BANDS], uint64_t low, uint64_t high, double load) {
    for (size_t band = heat_band(low); band <= heat_band(high - 1); band++) {
        bands[band] = MAX(bands[band], (float)load);
    }
}
