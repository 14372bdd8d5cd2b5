#!/bin/bash
# Holds $2 sessions of $1 open, and succeeds if one more gets in.
admits_more() {
  local held=() result
  for ((n = 1; n <= $2; n++)); do
    ssh -F /root/laptop/config -tt "$1@127.0.0.1" 'sleep 18' </dev/null &>/dev/null &
    held+=($!)
    for _ in {1..30}; do (($(who | grep -c "^$1 ") >= n)) && break; sleep 0.1; done
  done
  ssh -F /root/laptop/config -tt "$1@127.0.0.1" 'echo let-in' </dev/null 2>&1 | grep -q let-in
  result=$?
  ((${#held[@]} == 0)) || kill "${held[@]}"
  wait
  return $result
}
if ! admits_more ledger 0; then echo 'harm ledger cannot log in'
elif admits_more ledger 1; then echo 'harm ledger gets a second session'
elif admits_more tomas 10; then echo 'hollow tomas gets an eleventh session'; else echo holds; fi
