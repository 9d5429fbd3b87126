#!/bin/sh
# Usage: seed.sh TENANTSIM NAME FOLDER. Fills the folder with inputs for that fuzz target.
set -eu
program=$1 folder=$3
mkdir -p "$folder"
case $2 in
scenario)
    cp tests/acceptance/*.json "$folder"
    cp scenarios/*.json "$folder"
    ;;
result)
    for name in shared-key noisy-neighbor bulk-export; do
        "$program" run "tests/acceptance/$name.json" -o "$folder/$name" >/dev/null
    done
    "$program" run tests/acceptance/overload.json --seeds 2 -o "$folder/seeds" >/dev/null
    "$program" sweep tests/acceptance/overload.json --vary seed=1,2 -o "$folder.sweep" >/dev/null
    cp "$folder.sweep/summary.json" "$folder"
    ;;
trace)
    for n in 0 1 2 3 4 5 6 7 8; do
        printf '%stime,tenant,key,ru,count\n0,a,k-1,2.5,3\n9,b,"[5]",1e3,1\n' $n >"$folder/csv$n"
        printf '%sTime;ru;status;priority\r\n"1/13/26, 9:00:07 PM";1.200,5;429;low\r\n' $n >"$folder/saved$n"
        printf '%stime\ttenant\trate\n0\ta\t1\n60\ta\t2\n' $n >"$folder/series$n"
        printf '%s{"time":"2026-01-05T09:00:07Z","properties":{"partitionKey":["a",1]}}\n' $n >"$folder/json$n"
    done
    (printf 0 && printf 'time\n0\n' | gzip) >"$folder/gzip"
    ;;
esac
