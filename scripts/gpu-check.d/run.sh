# shellcheck shell=bash disable=SC2154
# Runs the steps of scripts/gpu-check, and keeps their results on disk as they come.

chosen_steps=()
declare -A outcomes=() reasons=() durations=()

# Steps keep their order, however they are named.
choose_steps() {
  local name names
  read -ra names <<<"$1"
  for name in "${names[@]}"; do
    [[ -n ${step_titles[$name]:-} ]] || refuse "there is no step named $name, only: ${step_names[*]}"
  done
  for name in "${step_names[@]}"; do
    if [[ -z $1 || "$1 " == *" $name "* ]]; then chosen_steps+=("$name"); fi
  done
}

say() { printf '%s\n' "$@" | tee -a "$out/report.md"; }

# The file is right at every moment, since a run may be killed.
write_summary() {
  local name
  {
    printf 'step\toutcome\tseconds\tcard\treason\n'
    for name in "${chosen_steps[@]}"; do
      printf '%s\t%s\t%s\t%s\t%s\n' "$name" "${outcomes[$name]:-not run}" "${durations[$name]:-0}" "${card:-none}" \
        "${reasons[$name]-$1}"
    done
  } >"$out/summary.part"
  mv "$out/summary.part" "$out/summary.tsv"
}

start_results() {
  mkdir -p "$out" || fail "$out cannot hold the results"
  write_summary "the run ended before this step"
  say "# Weft $(cat "$kit/commit"), $(date -u '+%F %R') UTC" ""
}

find_card() {
  local cards chosen visible listed
  timeout -s KILL 60 weft devices --json >"$work/devices" || fail "\`weft devices\` failed or hung"
  # Each card's id, name and architecture.
  cards=$(grep -oE '"(id|name|architecture)":"[^"]*"' "$work/devices" | cut -d'"' -f4 | paste - - - || true)
  if ! IFS=$'\t' read -r chosen card architecture < <(grep -E "^${1:-[a-z]+}[:[:space:]]" <<<"$cards"); then
    write_summary "there is no ${1:+$1 }card"
    say "No step was run, because there is no ${1:+$1 }card." "" "$(weft devices | sed 's/^/    /')" ""
    exit 1
  fi
  # Some of the programs take the first card, so the others are hidden.
  visible=${chosen%:*} && visible=${visible^^}_VISIBLE_DEVICES
  IFS=, read -ra listed <<<"${!visible:-}"
  export architecture device=${chosen%:*}:0 emulated=false "$visible=${listed[${chosen#*:}]:-${chosen#*:}}"
  export WEFT_TEST_DEVICE=$device
  say "$(weft devices | grep -E "^(cpu|$device) " | sed 's/^/    /')" ""
  if [[ $card == Emulated* ]]; then
    emulated=true
    say "**EMULATED. This is a rehearsal: nothing ran on a GPU, and its times mean nothing.**" ""
  fi
}

# In a shell of its own, so that its first failure ends it, and in a process group, so that its limit ends all of it.
run_step() {
  local name=$1 seconds=$2 status=0 start=$SECONDS
  rm -f "$work/reason"
  # shellcheck disable=SC2016
  timeout -s KILL "$seconds" bash -euo pipefail -c 'source scripts/gpu-check.d/steps.sh; "step_${0//-/_}"' "$name" \
    </dev/null >>"$out/log.txt" 2>&1 3>>"$out/report.md" &
  running=$!
  wait "$running" 2>/dev/null || status=$?
  running=
  durations[$name]=$((SECONDS - start))
  reasons[$name]=$(cat "$work/reason" 2>/dev/null || true)
  if ((status == 0)); then
    outcomes[$name]=passed
  elif ((status == 137 && SECONDS - start >= seconds)); then
    outcomes[$name]="timed out" reasons[$name]="its limit was $seconds s"
  elif ((status == 77)) && [[ -n ${reasons[$name]} ]]; then
    outcomes[$name]="not run"
  else
    outcomes[$name]=failed reasons[$name]=${reasons[$name]:-"status $status; see log.txt"}
  fi
}

# The outcome, and its reason if it has one.
verdict() { echo "${outcomes[$1]}${reasons[$1]:+: ${reasons[$1]}}"; }

stop() {
  [[ -z ${running:-} ]] || kill -KILL -- "-$running" 2>/dev/null || true
  exit "$1"
}

run_steps() {
  local name seconds left reported logged
  trap 'stop 130' INT
  trap 'stop 143' TERM HUP
  for name in "${chosen_steps[@]}"; do
    say "## $name: ${step_titles[$name]}$(if $emulated; then echo " (EMULATED)"; fi)" ""
    echo "== $name, at $SECONDS s" >>"$out/log.txt"
    reported=$(wc -c <"$out/report.md") logged=$(wc -c <"$out/log.txt")
    seconds=${step_limit:-${step_limits[$name]}} left=$((${limit:-570} - SECONDS))
    if ((left > 0)); then
      reasons[$name]="the run ended during this step"
      write_summary "the run ended before this step"
      run_step "$name" $((seconds < left ? seconds : left))
    else
      outcomes[$name]="not run" reasons[$name]="the run's ${limit:-570} s were spent"
    fi
    write_summary "the run ended before this step"
    tail -c "+$((reported + 1))" "$out/report.md"
    [[ ${outcomes[$name]} =~ passed|not\ run ]] || tail -c "+$((logged + 1))" "$out/log.txt" | tail -15 | cut -c1-300
    say "" "Outcome after ${durations[$name]:-0} s: $(verdict "$name")" ""
  done
}

finish_results() {
  local name status=0
  say "## Summary for $card$(if $emulated; then echo " (EMULATED: no GPU was used)"; fi)" "" \
    "| Step | Seconds | Outcome |" "|---|---|---|"
  for name in "${chosen_steps[@]}"; do
    say "| $name | ${durations[$name]:-0} | $(verdict "$name") |"
    case ${outcomes[$name]} in
      passed) ;;
      "not run") ((status == 1)) || status=77 ;;
      *) status=1 ;;
    esac
  done
  say ""
  echo "The results are in $out"
  exit "$status"
}
