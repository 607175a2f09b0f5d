#!/usr/bin/env bash
# with_slurm.sh COMMAND...: runs the command beside a Slurm of one node, with four CPUs and a make-believe GPU.
# Exits 77, a skip, where that cannot start.
#
# It all runs in namespaces of its own. So its ports are on a loopback that nothing else sees, and the kernel
# ends every daemon and job when this script ends, however that happens.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

skip() {
  echo "skipped: no Slurm to test against, since $*"
  exit 77
}

if (($$ != 1)); then
  ((EUID == 0)) || skip "starting one needs root"
  for program in ip munged sbatch slurmctld slurmd unshare; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
  isolated=(unshare --net --uts --pid --mount-proc --kill-child)
  "${isolated[@]}" mount -t tmpfs weft /run || skip "namespaces are not allowed here"
  exec "${isolated[@]}" "$BASH" "$0" "$@"
fi

# Only these processes see this /run, and it goes when they do.
mount -t tmpfs -o mode=755 weft /run
home=/run/weft-slurm
mkdir -p $home/{controller,node}
ip link set lo up
# The C library resolves no name at all while 127.0.0.1 is the only address.
ip address add 127.0.1.1/8 dev lo
hostname localhost

export SLURM_CONF=$home/slurm.conf
cat >$SLURM_CONF <<CONF
ClusterName=weft
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=26817
SlurmdPort=26818
SlurmctldPidFile=$home/controller.pid
SlurmdPidFile=$home/node.pid
StateSaveLocation=$home/controller
SlurmdSpoolDir=$home/node
AuthInfo=socket=$home/munge
MailProg=/bin/true
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MaxArraySize=3
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000 Gres=gpu:1
PartitionName=usual Nodes=localhost Default=YES
PartitionName=night Nodes=localhost
CONF
echo "Name=gpu File=/dev/zero" >$home/gres.conf

wait_for() {
  for _ in {1..300}; do
    "$@" && return
    sleep 0.1
  done
  tail -n 20 $home/*.log
  skip "it did not start"
}

node_is_idle() { [[ $(sinfo --noheader --partition=usual --format=%T 2>/dev/null) == idle ]]; }

(umask 077 && head -c 128 /dev/urandom >$home/key)
munged --foreground --key-file=$home/key --socket=$home/munge --pid-file=$home/munge.pid \
  --seed-file=$home/seed &>$home/munge.log &
wait_for test -S $home/munge
slurmctld -D &>$home/controller.log &
wait_for test -e $home/controller/clustername
slurmd -D -N localhost &>$home/node.log &
wait_for node_is_idle
WEFT_TEST_SLURM=1 "$@"
