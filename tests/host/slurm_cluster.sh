#!/bin/sh
# Runs Slurm with accounting on the nodes host1 and host20, and keeps its files in the current folder.
# It trusts everyone, so start it as the user nobody in new user, network and PID namespaces.
set -eu
PATH=$PATH:/usr/sbin
export SLURM_CONF="$PWD/slurm.conf"

ip link set lo up
# With no address but 127.0.0.1, getaddrinfo() takes the host to have no IPv4.
ip address add 127.0.0.2/8 dev lo

cat >slurmdbd.conf <<END
AuthType=auth/none
DbdHost=localhost
SlurmUser=nobody
PidFile=$PWD/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
END
chmod 600 slurmdbd.conf
# This plugin asks nothing of the host while no limits are enforced.
echo CgroupPlugin=cgroup/v1 >cgroup.conf
cat >slurm.conf <<END
ClusterName=lab
SlurmctldHost=localhost
SlurmUser=nobody
SlurmdUser=nobody
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
MailProg=/bin/true
MessageTimeout=60
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=localhost
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation=$PWD
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/%n.pid
SlurmdSpoolDir=$PWD/%n
NodeName=host1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=10001
NodeName=host20 NodeHostname=localhost NodeAddr=127.0.0.1 Port=10002
PartitionName=batch Nodes=ALL Default=YES
END

await_port() {
  until [ -n "$(ss -Hltn "sport = $1")" ]; do sleep 0.1; done
}

database="--no-defaults --datadir=$PWD/database --innodb-log-file-size=4M --innodb-flush-method=nosync --debug-no-sync"
# shellcheck disable=SC2086
mariadb-install-db $database --skip-test-db --force >install.log
# shellcheck disable=SC2086
mariadbd $database --skip-grant-tables --bind-address=127.0.0.1 --socket="$PWD/database.socket" &
await_port 3306
slurmdbd -D &
await_port 6819
slurmctld -D -c &
await_port 6817
for node in host1 host20; do
  mkdir "$node"
  slurmd -D -N "$node" &
done
wait
