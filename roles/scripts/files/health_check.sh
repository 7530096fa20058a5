# shellcheck shell=sh disable=SC2154 # The runner sets its variables above this.
# Slurm ignores a health check's exit status, so this drains the node. The check is "$@".
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

# A file, since a check that hangs on a dead mount would hold a pipe open for good.
output=$(mktemp /run/hpcops-slurm-health.XXXXXX) || output=/dev/null
timeout --kill-after=2 "$seconds" "$@" >"$output" 2>&1 </dev/null
status=$?
tail -n 20 "$output"
words=$(tail -n 200 "$output" | LC_ALL=C tr -c '[:print:]\n' ' ' | tr -d '"' | grep '[^ ]' | tail -n 1 |
    sed 's/  */ /g; s/^ //' | cut -c 1-200 | sed "s/[ ']*\$//")
[ "$output" = /dev/null ] || rm -f "$output"

case $status in
    0) [ "$resume" = yes ] || exit 0 ;;
    124 | 137) words="no answer in $seconds s" ;;
    126 | 127) [ "$deployed" = no ] || [ -e "$1" ] || exit 0 ;;  # A change has just removed it.
esac
[ "$drain" = yes ] || exit "$status"

node=$(scontrol show node "$SLURMD_NODENAME") || exit 1
state=$(printf '%s\n' "$node" | sed -n 's/^ *State=\([^ ]*\).*/\1/p')
case $state in
    *DRAIN* | *DOWN* | *FAIL*) reason=$(printf '%s\n' "$node" | sed -n 's/^ *Reason=//p' | sed 's/ \[[^][]*\]$//') ;;
    *) reason= ;;
esac

if [ "$status" = 0 ]; then
    case $state:$reason in
        *DRAIN*:"$prefix"*) exec scontrol update NodeName="$SLURMD_NODENAME" State=RESUME ;;
    esac
    exit 0
fi
ours=$prefix${words:-${1##*/} ended with status $status}
# Slurm's reasons and a run's hold end by themselves, which would put a sick node back in service.
case $reason in
    "$ours") ;;
    "" | "$prefix"* | "$hold"* | "Not responding" | "Node unexpectedly rebooted"* | "ResumeTimeout reached")
        scontrol update NodeName="$SLURMD_NODENAME" State=DRAIN Reason="$ours" ;;
esac
exit "$status"
