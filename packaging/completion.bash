# shellcheck shell=bash
# Completion for pmad and pmactl. Subcommands, flags and their choices are read from --help, so they never go stale.

_pmad_ports() {
  local port
  for port in /sys/class/infiniband/*/ports/*; do
    [[ -e $port ]] || continue
    port=${port#/sys/class/infiniband/}
    echo "${port%%/*} ${port/\/ports/}"
  done
}

_pmad() {
  local program=$1 current=$2 previous=$3 subcommands subcommand="" word words help usage listed=""
  subcommands=$("$program" --help 2>/dev/null | sed -n '/^Subcommands/I,/^$/s/^  \([a-z-]\+\).*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ -z $subcommand ]] && grep -qxFe "$word" <<<"$subcommands"; then subcommand=$word; fi
  done
  # Newer versions of CLI11 give the long flags a column of their own.
  help=$("$program" ${subcommand:+"$subcommand"} --help 2>/dev/null | sed -E 's/^(  -.,) +/\1/; s/^ {10}--/  --/')
  # What --help says after the flag that was typed last: nothing if that takes no value.
  usage=$(awk -F '  +' -v flag="$previous" '/^  -/ { names = $2; sub(/ .*/, "", names)
    if (index("," names ",", "," flag ",")) print substr($2, length(names) + 2) }' <<<"$help")

  if [[ $previous =~ ^(-C|--Ca|--port)$ ]]; then
    words=$(_pmad_ports | tr ' ' '\n' | sort -u)
  elif [[ $previous == --log-level ]]; then
    words="trace debug info warning error critical off"
  elif [[ $usage =~ \{(.*)\} ]]; then
    words=${BASH_REMATCH[1]//,/ }
    if [[ $current == *,* ]]; then listed=${current%,*},; fi
  elif [[ $usage =~ ^(FILE|PATH|DIR) || $previous =~ ^--(config|socket|state-dir|memory-dir)$ ]]; then
    compopt -o default 2>/dev/null
  elif [[ $usage =~ ^[A-Z]+($|[^a-z]) ]]; then
    words=""
  elif [[ $current != -* && $subcommands && -z $subcommand ]]; then
    words=$subcommands
  elif [[ $current == a* && $subcommand =~ ^(query|reset|watch)$ ]]; then
    words=all
  else
    words=$(grep -oE '^  -[^ ]+' <<<"$help" | grep -oE -- '--[^,]+')
  fi
  mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${current#"$listed"}")
}

complete -F _pmad pmad pmactl
