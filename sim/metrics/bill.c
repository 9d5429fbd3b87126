#include "metrics/bill.h"

#include "base/units.h"
#include <math.h>

static const double PRICED_RU_PER_S = 100;

void bill_clear(bill *b) {
    index_free(&b->partition_index);
    vector_free(b->partition_ru_per_s);
}

static void reach(bill *b, double level_ru_per_s) {
    b->hour_ru_per_s = MAX(b->hour_ru_per_s, level_ru_per_s);
    b->hour_usd = MAX(b->hour_usd, level_ru_per_s * b->usd_per_ru_hour);
}

static void close_hours(bill *b, double hours) {
    b->usd += hours * b->hour_usd;
    b->ru_hours += hours * b->hour_ru_per_s;
    b->bought_ru += hours * b->hour_ru_per_s * b->hour_covered_s;
    b->hour_usd = b->hour_ru_per_s = b->hour_covered_s = b->partitions_ru_per_s = 0;
    if (b->partition_ru_per_s.count) index_clear(&b->partition_index);
    b->partition_ru_per_s.count = 0;
}

static void hold_until(bill *b, double time_s) {
    if (time_s <= b->until_s) return;
    reach(b, b->floor_ru_per_s);
    if (b->floor_ru_per_s > 0) b->hour_covered_s += time_s - b->until_s;
    b->until_s = time_s;
}

static void pass_time(bill *b, double now_s) {
    double hour_end_s = (floor(b->until_s / HOUR_S) + 1) * HOUR_S;
    if (now_s >= hour_end_s) {
        hold_until(b, hour_end_s);
        close_hours(b, 1);
        double hours = floor((now_s - hour_end_s) / HOUR_S);
        reach(b, b->floor_ru_per_s);
        b->hour_covered_s = HOUR_S;
        close_hours(b, hours);
        b->until_s += hours * HOUR_S;
    }
    hold_until(b, now_s);
}

void bill_resize(bill *b, const container_size *size, const price_spec *prices, bool multi_write,
                 double now_s) {
    pass_time(b, now_s);
    bool manual = size->billing == TS_BILL_MANUAL;
    double usd = manual ? prices->manual_usd : prices->autoscale_usd;
    b->usd_per_ru_hour = (multi_write ? prices->multi_write_usd : usd) / PRICED_RU_PER_S;
    b->floor_ru_per_s = fmax(0, size->throughput_ru_per_s * (manual ? 1 : SCALE_FLOOR_SHARE));
}

void bill_scale(bill *b, double level_ru_per_s, double minute_start_s) {
    pass_time(b, minute_start_s);
    reach(b, level_ru_per_s);
}

double bill_scale_partition(bill *b, uint32_t id, double above_floor_ru_per_s,
                            double minute_start_s) {
    pass_time(b, minute_start_s);
    size_t number = index_add(&b->partition_index, id);
    if (number == b->partition_ru_per_s.count) *vector_push(b->partition_ru_per_s) = 0;
    double rise = fmax(0, above_floor_ru_per_s - b->partition_ru_per_s.at[number]);
    b->partition_ru_per_s.at[number] += rise;
    return b->partitions_ru_per_s += rise;
}

void bill_finish(bill *b, double end_s) {
    pass_time(b, end_s);
    close_hours(b, 1);
}
