# shellcheck shell=bash
# Completion for pmad and pmactl. Subcommands and flags are read from --help, so they never go stale.

_pmad_values() {
  case $1 in
    -C | --Ca | --port) ls /sys/class/infiniband 2>/dev/null ;;
    --agent) echo pmad standard ;;
    --transport) echo ud umad ;;
    --log-level) echo trace debug info warning error critical off ;;
    *) return 1 ;;
  esac
}

_pmad() {
  local program=$1 current=$2 previous=$3 subcommands word words help=("$1")
  subcommands=$("$program" --help 2>/dev/null | sed -n '/^Subcommands/,$s/^  \([a-z]*\).*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if grep -qxFe "$word" <<<"$subcommands"; then help=("$program" "$word"); fi
  done

  if words=$(_pmad_values "$previous"); then
    :
  elif [[ $previous =~ ^--(config|socket|state-dir|load-cache|node-name-map)$ ]]; then
    compopt -o default
  elif [[ $current != -* && $subcommands && ${#help[@]} == 1 ]]; then
    words=$subcommands
  else
    words=$("${help[@]}" --help 2>/dev/null | grep -oE '^  -[^ ]+' | grep -oE -- '--[^,]+')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -F _pmad pmad pmactl
