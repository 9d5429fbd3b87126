#!/bin/sh
# Times every command on small and large inputs, on one thread, beside the yardstick: the usual event
# simulator on 20 seconds of w1.json. Prints a Markdown table. Needs GNU time.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
PATH=$1:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

figure() {
    sed -n "s/.*\"$1\": \([0-9.]*\).*/\1/p" "$2" | head -n 1
}

yardstick >yardstick.json
yardstick_s=$(figure cpu_s yardstick.json)
echo "The yardstick took $yardstick_s s for $(figure attempts yardstick.json) attempts."
printf '\n| Case | CPU seconds | Yardstick runs | MB |\n|---|--:|--:|--:|\n'

# Runs tenantsim $2 times with the arguments that follow. Exit status 1 is a verdict, not a failure.
measure() {
    title=$1 times=$2
    shift 2
    # shellcheck disable=SC2016 # for the inner shell
    /usr/bin/time -o usage -f '%U %S %M' sh -c \
        'for _ in $(seq "$0"); do rm -rf out; tenantsim "$@" || [ $? = 1 ] || exit 1; done' \
        "$times" "$@" >/dev/null 2>errors || { cat errors >&2 && exit 1; }
    awk -v title="$title" -v times="$times" -v unit="$yardstick_s" '{ s = ($1 + $2) / times
        printf "| %s | %.3g | %.2g | %.0f |\n", title, s, s / unit, $3 / 1024 }' usage
}

# A flow scenario of $1 days, $2 tenants and $3 partitions, which overload by a tenth at noon.
scaled() {
    awk -v days="$1" -v tenants="$2" -v partitions="$3" 'BEGIN {
        printf "{\"duration\": \"%dd\", \"resolution\": \"flow\", \"tenants\": {", days
        for (i = 0; i < tenants; i++) {
            printf "%s\"t%d\": {\"keyspace\": \"k\", \"rate\": %f, \"ru\": %d, ", i ? ", " : "", i,
                partitions * 5000 / tenants / (2 + i % 7), 2 + i % 7
            printf "\"daily\": {\"swing\": 0.32, \"peak\": \"%dh\"}}", 11 + i % 3
        }
        printf "}, \"keyspaces\": {\"k\": {\"keys\": 1e9, \"zipf\": 0.5}}, \"models\": {\"phase1\": "
        printf "{\"throughput\": %.0f, \"partitions\": %d}}}\n", partitions * 6000, partitions
    }' >scaled.json
    measure "flow: $1 days, $2 tenants, $3 partitions" 1 run scaled.json -j 1
}

trace() {
    awk -v rows="$1" 'BEGIN { print "time,tenant,key,ru"; for (i = 0; i < rows; i++)
        printf "%.3f,t%d,u%d,%d\n", i / 1e5, rand() * 8, 1e6 * rand() ^ 4, 1 + rand() * 9 }'
}

small=$root/scenarios/side-feature.json
trace 10000 >small.csv
trace 10000000 >large.csv

measure 'run: a small scenario' 50 run "$small" -j 1 -o small.json
for model in phase1 phase2 phase3; do
    measure "run: w1, $model, exact" 1 run "$here/w1.json" -j 1 --model "$model" -o w1.json
    awk -v attempts="$(figure attempts w1.json)" -v unit="$yardstick_s" \
        -v own="$(figure attempts yardstick.json)" '{ printf \
        "| ... attempts a second, against the yardstick | %.0f times | | |\n",
        attempts / ($1 + $2) / (own / unit) }' usage
done
measure 'run: the quarter, 3 models' 1 run "$here/quarter.json" -j 1 -o quarter.json
measure 'run: the fleet, 2 models' 1 run "$here/fleet.json" -j 1
measure 'run: habitat, 6 models' 1 run "$root/scenarios/habitat.json" -j 1
scaled 30 20 10000
scaled 300 20 10000
scaled 30 200 10000
scaled 30 20 100000
measure 'replay: 10,000 rows' 20 replay small.csv -j 1
measure 'replay: 10 million rows' 1 replay large.csv -j 1
measure 'fit: 10,000 rows' 20 fit small.csv -o out
measure 'fit: 10 million rows' 1 fit large.csv -o out
measure 'generate: a small scenario' 3 generate "$small" -o out
measure 'generate: 10 seconds of w1' 1 generate "$here/w1.json" --set duration=10 -o out
measure 'validate: a small scenario' 50 validate "$small"
measure 'validate: the fleet' 1 validate "$here/fleet.json"
measure 'check: a small scenario' 50 check "$small" -j 1
measure 'check: 16 scenarios' 3 check "$root/tests/acceptance" -j 1
measure 'plan: a small scenario' 3 plan "$small" -j 1
measure 'plan: one setting of the quarter' 1 plan "$here/quarter.json" -j 1 --model phase3 \
    --max tenants.product1.scale
measure 'sweep: 1,000 runs of a small scenario' 1 sweep "$small" -j 1 --model phase1 \
    --vary "sev.quiet=$(seq -s , 60 60 600)" --seeds 100 -o out
for size in small quarter; do
    measure "diff: $size" 10 diff $size.json $size.json
    measure "plot: $size" 1 plot $size.json -o out
    measure "report: $size" 1 report $size.json -o out
done
measure 'init' 50 init out
measure 'settings' 50 settings
