# shellcheck shell=bash
# What tests/demo runs in the lab.
set -e
# shellcheck source=tests/lab/fabric.sh
. "$LAB/fabric.sh"
PATH=$PWD/build:$PATH

show() {
  printf '\n$ %s\n' "$*"
  eval "$*"
}

start_subnet --lmc 2
wire hca1/1 symbol_error 7
wire hca1/1 port_xmit_data 5000000000
pmad --port hca1 --port hca2 2>/var/log/pmad.log &
await 20 grep "hca1/1: pmad answers" /var/log/pmad.log
lid=$(seen hca1/1 lid)

echo "OpenSM and pmad are running. hca1 has LID $lid, and 7 symbol errors."
show "perfquery -C hca0 -d -x $lid 1 2>&1 | grep -E 'redirected|^#|Symbol|XmitData'"
served=$(seen hca1/1 ud_rx)
printf '\nThe wire delivered %s requests to the UD QP of hca1/1.\n' "$served"
((served > 0))
show "pmactl status | head -n 7"

echo
echo "Now the cable of hca2 goes bad: it flaps, comes back with one lane, and garbles symbols."
pmactl sweep -C hca0 --json --output /tmp/good.json
printf 'gpu1 hca1' >/sys/class/infiniband/hca1/node_desc
printf 'gpu2 hca2' >/sys/class/infiniband/hca2/node_desc
pmactl sweep -C hca0 --record /tmp/fabric.db >/dev/null
job_began=$EPOCHREALTIME
wire hca2/1 flap 200
wire hca2/1 width 1
wire hca2/1 symbol_error 412
await 10 grep "hca2/1: link came up" /var/log/pmad.log
show "pmactl check --since 2h" || verdict=$?
show "pmactl sweep -C hca0 --since /tmp/good.json --check" || sweep=$?
((${verdict:-0} == 1 && ${sweep:-0} == 4))

echo
echo "A job ran on gpu1 and gpu2 meanwhile, and the fabric was being recorded. Was it the network?"
pmactl sweep -C hca0 --record /tmp/fabric.db >/dev/null
show "pmactl explain --record /tmp/fabric.db -w 'gpu[1-2]' --since @$job_began" || explained=$?
((${explained:-0} == 4))
pmactl explain --record /tmp/fabric.db -w 'gpu[1-2]' --since "@$job_began" --html >/job/kept || (($? == 4))

[[ ${1:-} == --shell ]] || exit 0
cat <<END

You are root in the guest; exit ends it. The log is /var/log/pmad.log. Try:
  pmactl doctor
  wire hca1/1 link_downed 3; pmactl query -C hca0 $lid
END
export -f wire seen await start_roce
PS1='lab# ' exec bash --norc -i
