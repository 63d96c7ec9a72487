# shellcheck shell=bash
# Runs in the lab, and prints pmad's metrics as a host gets worse. Each stage follows a line with its name.
set -e
# shellcheck source=tests/lab/fabric.sh
. "$LAB/fabric.sh"
metrics=/run/pmad/pmad.prom

# stage NAME PATTERN: prints the metrics once they have the pattern.
stage() {
  await 30 grep -E "$2" $metrics
  echo "== $1"
  cat $metrics
}

start_subnet --lmc 0
start_roce
mkdir -p /run/pmad /var/lib/pmad
cat >/tmp/pmad.toml <<END
metrics_file = "$metrics"
sample_period_ms = 200
[port."rxe0"]
expect_rate = 1
END
pmad --config /tmp/pmad.toml 2>/var/log/pmad.log &
pmad=$!
await 30 grep "hca1/1: pmad answers" /var/log/pmad.log
stage sound '^pmad_host_check_status [01]'

wire hca1/1 symbol_error 100
wire hca1/1 port_xmit_discards 900
wire hca1/1 out_of_buffer 5
stage used '^pmad_hw_total.*out_of_buffer.* 5$'

ip link set roce1 down
ip link set roce1 up
stage roce_flapped '^pmad_check_status.*rxe0.* 2$'
kill $pmad
wait $pmad

# What a host sees when the switch of hca1/1 dies and comes back, and then each of three faults of its own.
rails() { printf 'metrics_file = "%s"\nsample_period_ms = 200\nexclude = ["rxe0"]\nexpect_rails = %d\n' $metrics "$1" >/tmp/rails.toml; }
rm $metrics
mkdir /tmp/rails
rails 5
pmad --config /tmp/rails.toml --state-dir /tmp/rails --memory-dir /tmp/rails 2>/var/log/pmad.log &
pmad=$!
await 30 grep "hca1/1: pmad answers" /var/log/pmad.log
stage all_rails '^pmad_host_check_status 0'
wire hca1/1 link 0
wire hca1/1 symbol_error 5000
await 30 grep '^pmad_finding.*hca1.*errors' $metrics
stage cut_off '^pmad_finding.*hca1.*not_active'
wire hca1/1 link 1
kill -HUP "$opensm_pid"
stage back '^pmad_link_state.*hca1",port="1"} 4'
rails 6
kill -HUP $pmad
stage back_without_a_rail '^pmad_finding.device=""'
wire hca1/1 width 1
stage back_and_slow '^pmad_finding.*hca1.*"rate"'
wire hca1/1 width 2
wire hca1/1 link 0
wire hca1/2 flap 200
await 30 grep '^pmad_link_state.*hca1",port="1"} 1' $metrics
stage cut_off_and_other_rail_flapped '^pmad_check_status.*hca1",port="2"} 2'
kill $pmad
wait $pmad
wire hca1/1 link 1
kill -HUP "$opensm_pid"
await 30 all_ports_active

# Errors from before a daemon's first sample are in no window, but a counter that they have filled stays blind.
wire hca2/1 symbol_error 65535
rm $metrics
pmad --config /tmp/pmad.toml --state-dir /tmp/state --memory-dir /tmp --port hca1 --port rxe0 2>/var/log/pmad.log &
stage stuck '^pmad_finding.*saturated'

echo "== roce_page"
printf '192.0.2.1\n192.0.2.9\n' >/tmp/hosts
pmactl sweep --hosts /tmp/hosts --html 2>/dev/null || (($? == 3))
