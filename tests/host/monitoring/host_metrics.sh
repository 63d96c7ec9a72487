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

# Errors from before a daemon's first sample are in no window, but a counter that they have filled stays blind.
wire hca2/1 symbol_error 65535
rm $metrics
pmad --config /tmp/pmad.toml --state-dir /tmp/state --memory-dir /tmp --port hca1 --port rxe0 2>/var/log/pmad.log &
stage stuck '^pmad_finding.*saturated'

echo "== roce_page"
printf '192.0.2.1\n192.0.2.9\n' >/tmp/hosts
pmactl sweep --hosts /tmp/hosts --html 2>/dev/null || (($? == 3))
