# shellcheck shell=bash
# What the benchmarks of a cluster share: a scratch folder, and processes that end with the script.

built=${SPROUTS_BUILT:-$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../target/release}
folder=$(mktemp -d)
pids=()
trap 'stop_all TERM; rm -rf "$folder"' EXIT

# Prints the comment at the head of the script, and exits.
fail_with_usage() {
  sed -n '2,/^[^#]/s/^# \?//p' "$0" >&2
  exit 2
}

require_built() {
  local name
  for name in "$@"; do
    [[ -x $built/$name ]] || { echo "error: run cargo build --release first" >&2 && exit 1; }
  done
}

# stop_all SIGNAL
stop_all() {
  [[ ${#pids[@]} == 0 ]] || kill -s "$1" "${pids[@]}" 2>/dev/null || true
  wait 2>/dev/null
  pids=()
}

# start_coordinator STORE [OPTION]...: sets `server` once it listens.
start_coordinator() {
  local log=$folder/$1.log
  : >"$log"
  "$built/sprouts" coordinator --listen 127.0.0.1:0 --store "$folder/$1" --log-level info "${@:2}" 2>>"$log" &
  pids+=($!)
  # shellcheck disable=SC2034 # It is for the caller.
  until server=$(grep -Eom1 '127\.0\.0\.1:[1-9][0-9]*' "$log"); do
    kill -0 "${pids[0]}" 2>/dev/null || { cat "$log" >&2 && exit 1; }
    sleep 0.1
  done
}

# start_worker [OPTION]...: one with one thread, for that coordinator.
start_worker() {
  "$built/sprouts" worker --server "$server" --threads 1 --log-level warn "$@" &
  pids+=($!)
}
