#!/bin/bash
# Edits the array `lines` by pattern, as Ansible's lineinfile edits a file. Each edit fails if it changes nothing.

fits() {
  local pattern=${2#'(?i)'} status=0
  [[ $2 ]] || return 1
  [[ $pattern == "$2" ]] || shopt -s nocasematch
  [[ $1 =~ $pattern ]] || status=1
  shopt -u nocasematch
  return "$status"
}

# Sets `at` to the first or the last of the lines that fit a pattern, or to -1.
find_line() {
  local index
  at=-1
  for index in "${!lines[@]}"; do
    if fits "${lines[index]}" "$1"; then
      at=$index
      [[ ! $2 ]] || break
    fi
  done
}

put_line() {
  local line=$1 match=$2 before=$3 after=$4 first=$5 at present
  find_line "$match" "$first"
  if ((at >= 0)); then
    [[ ${lines[at]} != "$line" ]] || return 1
    lines[at]=$line
  else
    for present in "${lines[@]}"; do [[ $present != "$line" ]] || return 1; done
    find_line "$before$after" "$first"
    if ((at < 0)); then at=${#lines[@]}; elif [[ $after ]]; then at=$((at + 1)); fi
    lines=("${lines[@]:0:at}" "$line" "${lines[@]:at}")
  fi
}

drop_lines() {
  local line kept=()
  for line in "${lines[@]}"; do fits "$line" "$1" || kept+=("$line"); done
  ((${#kept[@]} < ${#lines[@]})) || return 1
  lines=("${kept[@]}")
}
