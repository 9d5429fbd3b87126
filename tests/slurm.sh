#!/bin/sh
# Shards run through Slurm, or GNU parallel, must give the bytes of one local sweep. The cluster
# lives in a temporary folder and listens only on loopback.
set -eu
root=$(realpath "$(dirname "$0")/..")
TENANTSIM=${TENANTSIM:-$root/build/tenantsim}
PATH=$PATH:/usr/sbin
for needed in munged slurmctld slurmd sbatch parallel; do
    command -v $needed >/dev/null && continue
    echo "$needed is missing: install munge, slurmctld, slurmd, slurm-client and parallel" >&2
    exit 3
done

folder=$(mktemp -d)
daemons=
stop() {
    status=$?
    [ $status = 0 ] || tail -n 15 "$folder"/*.log "$folder"/*/logs/* >&2 || true
    for daemon in $daemons; do
        kill "$daemon" || continue
        wait "$daemon" || true
    done
    rm -rf "$folder"
    exit $status
}
trap stop EXIT
trap 'exit 3' INT TERM
cd "$folder"

start() {
    "$@" >"$1.log" 2>&1 &
    daemons="$! $daemons"
}

within_a_minute() {
    for _ in $(seq 300); do
        "$@" && return
        sleep 0.2
    done
    return 1
}

is_idle() {
    [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]
}

host=$(hostname -s)
port=$((20000 + $$ % 5000 * 2))
export SLURM_CONF="$folder/slurm.conf" TENANTSIM
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
END
mkdir state spool
(umask 077 && head -c 128 /dev/urandom >munge.key)
start munged -F -f --key-file="$folder/munge.key" --socket="$folder/munge.socket" \
    --pid-file="$folder/munge.pid" --seed-file="$folder/munge.seed"
within_a_minute test -S munge.socket
start slurmctld -D
start slurmd -D -N "$host"
within_a_minute is_idle

# The odd name must reach the jobs as it is.
set -- "$root/tests/acceptance/uneven-split.json" --vary 'tenants.*.scale=0.9,1,1.1' --seeds 3 \
    --set "name=it's \$(odd) \`\"*"
"$TENANTSIM" sweep "$@" -o local >/dev/null
timeout 200 "$root/scripts/slurm-sweep.sh" 4 --wait --cpus-per-task=1 -- "$@" -o 'on slurm'
[ "$(cat 'on slurm'/logs/*_*.log | grep -c 'to do here: [23]$')" = 4 ]
grep -q 'to do here: 0$' 'on slurm'/logs/*.log

PARALLEL_HOME=$folder parallel -q "$TENANTSIM" sweep "$@" -o parallel --shard '{}/4' ::: 0 1 2 3 \
    >parallel.log 2>&1
for summary in summary.json summary.csv; do
    cmp local/$summary "on slurm/$summary"
    cmp local/$summary parallel/$summary
done
echo "Slurm and GNU parallel gave the same summary as one local sweep."
