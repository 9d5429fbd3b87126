#!/bin/sh
# Writes results/ afresh: a baseline for each scenario, and the graphs that the docs show.
set -eu
cd "$(dirname "$0")/.."
tenantsim=${TENANTSIM:-build/tenantsim}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$tenantsim" check scenarios -o "$work/results"

# A page asks for a graph by linking to results/SCENARIO/GRAPH.svg.
grep -ohE 'results/[a-z0-9-]+/[a-z0-9-]+\.svg' ./*.md docs/*.md 2>/dev/null | sort -u |
    while IFS=/ read -r _ name file; do
        if [ ! -d "$work/$name" ]; then
            "$tenantsim" run "scenarios/$name.json" -o "$work/result.json" >/dev/null
            "$tenantsim" plot "$work/result.json" -o "$work/$name" >/dev/null
        fi
        mkdir -p "$work/results/$name"
        cp "$work/$name/$file" "$work/results/$name/"
    done

rm -rf results
mv "$work/results" results
