#!/bin/sh
# Submits a sweep to Slurm as a job array of shards, and then a job that writes the summary.
set -eu

usage() {
    cat <<'END'
Usage: slurm-sweep.sh SHARDS [SBATCH-OPTION...] -- SCENARIO --vary PATH=A,B,... -o DIR

What follows -- goes to `tenantsim sweep`. Every node must see this folder, DIR and the program,
which is $TENANTSIM, or else tenantsim on the path, or else this checkout's build. Give each option
for sbatch as one word, such as --cpus-per-task=8. With --wait, it returns once the summary is there.
END
}

quoted() {
    printf " '%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

case ${1-} in
-h | --help) usage && exit 0 ;;
'' | 0* | *[!0-9]*) usage >&2 && exit 2 ;;
esac
shards=$1
shift

program=$(command -v "${TENANTSIM:-tenantsim}" || echo "${TENANTSIM:-$(dirname "$0")/../build/tenantsim}")
for needed in "$program" sbatch; do
    command -v "$needed" >/dev/null || { echo "slurm-sweep.sh: cannot find $needed" >&2 && exit 3; }
done

# The sweep's words are quoted into $sweep; those for sbatch stay as the arguments.
sweep='' wait='' folder='' previous=''
for word; do
    shift
    if [ -n "$sweep" ]; then
        sweep=$sweep$(quoted "$word")
        case $previous in -o | --output) folder=$word ;; esac
        case $word in --output=*) folder=${word#*=} ;; esac
        previous=$word
    elif [ "$word" = -- ]; then
        sweep="$(quoted "$(realpath "$program")") sweep"
    elif [ "$word" = --wait ] || [ "$word" = -W ]; then
        wait=--wait
    else
        set -- "$@" "$word"
    fi
done
[ -n "$sweep" ] || { usage >&2 && exit 2; }

# A slip shows here, and not in a hundred logs after a wait in the queue.
sh -c "$sweep --dry-run"
mkdir -p -- "$folder/logs"
logs=$(printf '%s' "$folder/logs" | sed 's/%/%%/g')

# The variables are for the jobs' shell to expand.
# shellcheck disable=SC2016
jobs='--jobs "${SLURM_CPUS_ON_NODE:-1}"' shard='--shard "$SLURM_ARRAY_TASK_ID"'/$shards
array=$(sbatch --parsable --job-name=tenantsim-sweep --output="$logs/%A_%a.log" "$@" \
    --array="0-$((shards - 1))" --wrap="exec $sweep $jobs $shard")
array=${array%%;*}
echo "Shards: job array $array. Logs: $folder/logs"

# The summary's job also does any run that a failed shard left.
summary=$(sbatch --parsable --job-name=tenantsim-summary --output="$logs/%j.log" "$@" $wait \
    --dependency="afterany:$array" --wrap="exec $sweep $jobs") || {
    echo "slurm-sweep.sh: the summary's job failed; see $folder/logs" >&2
    exit 3
}
echo "Summary: job ${summary%%;*}, into $folder"
