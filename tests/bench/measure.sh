# shellcheck shell=bash
# What the benchmarks share: the binary, a scratch folder, and series of measurements.
source tests/peers/install.sh
export LC_ALL=C

from_debian time
cargo build --quiet --locked --release --workspace --bins
built=$(realpath "${CARGO_TARGET_DIR:-target}/release")
export PATH=$built:$PATH

scratch=$(mktemp --directory)
trap 'rm -rf "$scratch"' EXIT
export PURLIN_HOME=$scratch/purlin PURLIN_KEYCHAIN=off XDG_CONFIG_HOME=$scratch/config
export GOCACHE=$scratch/go-build GOPLSCACHE=$scratch/gopls
missed=0

# measure SERIES COMMAND...: adds a line of microseconds and peak kibibytes to the series.
# The command must succeed, or end with at most $worst_exit.
measure() {
  local series=$1 start end
  shift
  start=${EPOCHREALTIME/./}
  /usr/bin/time --quiet --format %M --output "$scratch/peak" "$@" >"$scratch/$series.out" 2>&1 ||
    (($? <= ${worst_exit:-0})) || fail "$* failed: $(tail "$scratch/$series.out")"
  end=${EPOCHREALTIME/./}
  echo "$((end - start)) $(<"$scratch/peak")" >>"$scratch/$series.samples"
}

# percentile SERIES COLUMN PERCENT
percentile() {
  cut -d' ' -f"$2" "$scratch/$1.samples" | sort --numeric-sort |
    awk -v percent="$3" '{ all[NR] = $1 } END { print all[int((NR * percent + 99) / 100)] }'
}

milliseconds() {
  awk "BEGIN { print $(percentile "$1" 1 "${2:-50}") / 1000 }"
}

megabytes() {
  awk "BEGIN { print $(percentile "$1" 2 "${2:-50}") * 1024 / 1000000 }"
}

# medians SERIES...
medians() {
  local series
  for series; do
    printf '%-28s %9.1f ms %6.0f MB\n' "$series" "$(milliseconds "$series")" "$(megabytes "$series")"
  done
}

# target LABEL EXPRESSION COMPARISON: prints the figure, and counts it if it is missed.
target() {
  local verdict=met
  awk "BEGIN { exit !($2 $3) }" || verdict=MISSED missed=$((missed + 1))
  printf '%-56s %8.2f  %-8s %s\n' "$1" "$(awk "BEGIN { print $2 }")" "$3" "$verdict"
}

# ratio LABEL SERIES SERIES COMPARISON
ratio() {
  target "$1" "$(milliseconds "$2") / $(milliseconds "$3")" "$4"
}

conclude() {
  ((missed == 0)) || fail "targets missed: $missed"
}
