#!/bin/bash
# Sets this machine up and runs every check. With --fast, only those that need no lab guest and no model.
set -euo pipefail
cd "$(dirname "$0")/.."

# Where the modules are missing, compiling SQLite is the longest step of the set-up. At its own -O3 it takes three times as long.
set_up() { CFLAGS=${CFLAGS--O1} CXXFLAGS=${CXXFLAGS--O1} scripts/setup.sh --tests "$@"; }

case ${1-} in
--fast) set_up --no-lab ;;
'')
  ((EUID == 0)) || { echo "The lab's tests need root. Use sudo, or --fast to leave them out." >&2 && exit 1; }
  set_up
  ;;
*) echo "Usage: $0 [--fast]" >&2 && exit 1 ;;
esac

# The tests' configs lie in folders of their own, and share one copy of the model.
export STIGWRIGHT_MODELS=${STIGWRIGHT_MODELS:-/var/cache/stigwright/models}
export STIGWRIGHT_TEST_LAB=${STIGWRIGHT_TEST_LAB:-stigwright-test}
work=$(mktemp -d)
lanes=()

vitest() { npx vitest run --project "$@"; }
pull_model() { flock "$work/model.lock" node dist/appliance/cli/main.js model pull smollm2-1.7b-instruct; }

# Several containers run at once, since each mostly waits for a timer or a login. With only two processors they must share
# one, or the other lane's emulated guest would miss its deadlines.
on_one_of_two() (
  (($(nproc) != 2)) || taskset -pc "$(grep -oP 'Cpus_allowed_list:.*?\K\d+$' /proc/self/status)" "$BASHPID"
  "$@"
)

# An image is built by the first job that needs it, while the others go on.
job() {
  case $1 in
  eslint) npx eslint . ;;
  prettier) npx prettier --check --log-level warn . ;;
  shellcheck) find .ci/run appliance bench scripts skills test -type f \( -name '*.sh' -o -path .ci/run \) -exec shellcheck {} + ;;
  types) npm run --silent typecheck ;;
  fast | commands) vitest "$1" ;;
  real) pull_model && vitest real --exclude '**/web-*.test.ts' ;;
  # These need no model, and often wait for a page's next poll, so two files run at once.
  browser) vitest real test/real/web- --fileParallelism --maxWorkers 2 ;;
  containers) pull_model && on_one_of_two vitest container ;;
  rhel-vm) vitest vm test/vm/rhel.test.ts ;;
  plain-vm) vitest vm --exclude '**/rhel.test.ts' ;;
  esac
}

# Runs each of these jobs that no other lane has taken, and prints its output in one piece.
lane() {
  local name began outcome
  for name; do
    mkdir "$work/$name" 2>/dev/null || continue
    began=$SECONDS
    echo "== [$began s] $name begins"
    if job "$name" >"$work/$name/log" 2>&1 </dev/null; then outcome=passed; else outcome=FAILED; fi
    echo "== [$SECONDS s] $name $outcome after $((SECONDS - began)) s" | tee "$work/$name/$outcome" >>"$work/$name/log"
    flock "$work/print.lock" cat "$work/$name/log"
  done
}

# In a process group of its own, so that all of it can be ended.
start_lane() {
  set -m
  lane "$@" &
  set +m
  lanes+=($!)
}

# For jobs without deadlines, which get only the time in which a processor would wait for a guest. Linux may share the
# processors out by session first, so the lane has a session of its own, of the least weight.
start_idle_lane() {
  setsid bash -c "$(declare -f job lane && declare -p work); SECONDS=$SECONDS
    { chrt --idle --pid 0 \$\$; echo 19 >/proc/self/autogroup; } 2>/dev/null
    lane $*" &
  lanes+=($!)
}

# A container outlives the test that made it, whose process id is in its name.
remove_orphans() {
  local folder
  for folder in "/var/lib/libvirt/images/stigwright-lab/containers/$STIGWRIGHT_TEST_LAB"-*; do
    [[ $folder =~ -([0-9]+)-[0-9]+(-next)?$ && $(ps -o state= -p "${BASH_REMATCH[1]}") != [^Z] ]] || continue
    bash skills/stig/lab/container/control.sh "$folder/clone" stop 0 &&
      bash skills/stig/lab/container/control.sh "$folder" stop 0 && rm -rf "$folder"
  done
}

clean_up() {
  local group
  for group in "${lanes[@]}"; do kill -KILL -- "-$group" 2>/dev/null || true; done
  wait 2>/dev/null
  ((EUID != 0)) || remove_orphans || true
  rm -rf "$work"
}
trap clean_up EXIT

static=(eslint types prettier shellcheck)
if [[ ${1-} == --fast ]]; then
  all=(eslint commands fast "${static[@]:1}")
else
  # Each of these keeps one processor busy, so two lanes take the next that is left. The longest go first.
  all=(containers plain-vm rhel-vm real browser fast commands "${static[@]}")
  start_idle_lane "${static[@]}"
fi
start_lane "${all[@]}"
start_lane "${all[@]}"
wait

echo "== Summary"
status=0
for name in "${all[@]}"; do
  cat "$work/$name/passed" 2>/dev/null && continue
  cat "$work/$name/FAILED" 2>/dev/null || echo "== $name did not finish"
  status=1
done
((status == 0)) || exit 1
echo "== [$SECONDS s] All passed."
