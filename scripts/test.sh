#!/bin/bash
# Sets this machine up and runs every check. With --fast, only those that need no VM and no model.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1-} in
--fast) scripts/setup.sh --tests --no-lab ;;
'')
  ((EUID == 0)) || { echo "The VM tests need root. Use sudo, or --fast to leave them out." >&2 && exit 1; }
  scripts/setup.sh --tests
  ;;
*) echo "Usage: $0 [--fast]" >&2 && exit 1 ;;
esac

step() {
  echo "== [${SECONDS} s] $*"
  "$@"
}

check_shell() {
  find .ci/run appliance bench scripts skills test -type f \( -name '*.sh' -o -path .ci/run \) -exec shellcheck {} +
}

quick_checks() {
  step npx eslint .
  step npx prettier --check --log-level warn .
  step check_shell
  step npm run --silent typecheck
  step npx vitest run --project fast
}

if [[ ${1-} == --fast ]]; then
  quick_checks
  exit
fi

# The tests' configs lie in folders of their own, and share one copy of the model.
export STIGWRIGHT_MODELS=${STIGWRIGHT_MODELS:-/var/cache/stigwright/models}

# A guest keeps one processor busy, so two lanes each take the next job that is left. The longest go first.
work=$(mktemp -d)
lane() {
  local job
  for job in test/vm/{rhel,run}.test.ts real test/vm/hazards.test.ts quick test/vm/*.test.ts; do
    mkdir "$work/${job##*/}" 2>/dev/null || continue
    case $job in
    real) step npx vitest run --project real ;;
    quick) quick_checks ;;
    *) step npx vitest run --project vm "$job" ;;
    esac
    # Only the first can do without the model.
    until [[ -e $work/model ]]; do sleep 1; done
  done
}
set -m
lane >"$work/log" 2>&1 </dev/null &
other_lane=$!
set +m
trap 'kill -- "-$other_lane" 2>/dev/null || true; rm -rf "$work"' EXIT
step node dist/appliance/cli/main.js model pull smollm2-1.7b-instruct
touch "$work/model"
STIGWRIGHT_TEST_LAB=stigwright-test-2 STIGWRIGHT_TEST_PORT=2291 lane
status=0
step wait "$other_lane" || status=$?
cat "$work/log"
((status == 0)) || exit "$status"
echo "== [${SECONDS} s] All passed."
