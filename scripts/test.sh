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
  find .ci/run appliance scripts skills test -type f \( -name '*.sh' -o -path .ci/run \) -exec shellcheck {} +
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
step scripts/llama-server.sh
step node dist/appliance/cli/main.js model pull smollm2-1.7b-instruct

# A guest keeps one processor busy. So the two longest files run on one guest, and everything else beside them.
longest=(test/vm/run.test.ts test/vm/hazards.test.ts)
others=()
for file in test/vm/*.test.ts; do [[ " ${longest[*]} " == *" $file "* ]] || others+=("$file"); done
log=$(mktemp)
setsid npx vitest run --project vm "${longest[@]}" >"$log" 2>&1 &
guest_tests=$!
trap 'kill -- "-$guest_tests" 2>/dev/null || true; rm -f "$log"' EXIT
quick_checks
step npx vitest run --project real
STIGWRIGHT_TEST_LAB=stigwright-test-2 STIGWRIGHT_TEST_PORT=2291 step npx vitest run --project vm "${others[@]}"
status=0
step wait "$guest_tests" || status=$?
cat "$log"
((status == 0)) || exit "$status"
echo "== [${SECONDS} s] All passed."
