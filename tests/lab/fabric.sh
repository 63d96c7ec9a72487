# shellcheck shell=bash
# Shell functions for a script that runs in the lab:  . "$LAB/fabric.sh"

# wire DEVICE[/PORT] SETTING VALUE: changes the subnet.
wire() { echo "$*" >/proc/softib || { echo "refused: wire $*" >&2; return 1; }; }

# seen DEVICE/PORT FIELD: prints one of the wire's own tallies.
seen() { sed -n "s|^$1 .*\b$2=\([0-9]*\).*|\1|p" /proc/softib | grep . || { echo "no such tally: $*" >&2; return 1; }; }

# await SECONDS COMMAND...: retries until the command succeeds.
await() {
  local deadline=$((SECONDS + $1))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || { echo "gave up waiting for: ${*:2}" >&2; return 1; }
    sleep 0.2
  done
}

all_ports_active() { ! grep -qv ACTIVE /sys/class/infiniband/{hca,sw}*/ports/*/state; }

# start_subnet [OPENSM OPTION]...: runs OpenSM on hca0; its pid is in $opensm_pid.
start_subnet() {
  opensm -g 0x0200000000010101 -f /var/log/opensm.log -d2 "$@" >/dev/null 2>&1 &
  export opensm_pid=$!
  await 40 all_ports_active && await 20 saquery -C hca0 -t 200 -c # the SA is silent until the first sweep ends
}

# start_roce: the kernel's soft-RoCE device rxe0, on a link that ends inside the guest.
start_roce() {
  ip link add roce0 type veth peer name roce1
  ip link set roce1 up
  ip link set roce0 up
  ip address add 192.0.2.1/24 dev roce0
  rdma link add rxe0 type rxe netdev roce0
}

# reshape DEVICE "[/PORT ]SETTING VALUE"...: replugs the device as another kind of adapter.
reshape() {
  local setting
  wire "$1" present 0 || return
  for setting in "${@:2}"; do
    [[ $setting == /* ]] || setting=" $setting"
    wire "$1$setting" || return
  done
  wire "$1" present 1
}
