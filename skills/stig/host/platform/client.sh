#!/bin/bash
# Prints the address that our own connection comes from. sudo has dropped it from the environment, and a parent has it.
ssh_client() {
  local process=$$ stat
  while ((process > 1)); do
    grep -zoP '^SSH_CONNECTION=\K[^ %]+' "/proc/$process/environ" | tr '\0' '\n' | grep . && return
    read -r stat <"/proc/$process/stat" || return
    stat=${stat##*) ? } process=${stat%% *}
  done
  return 1
}
