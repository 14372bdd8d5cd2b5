#!/bin/bash
# Connects to port $2 at $1. Prints a line "has ..." for its greeting, or for each page that it serves: the first, those
# that the logs among the other arguments show it served, a few files from the folders among them, and each that is given as page=PATH.
# shellcheck disable=SC2317 # the loop at the end calls these functions by name
host=$1 port=$2
shift 2
greeting=$(timeout 1 head -n 1 <"/dev/tcp/$host/$port" | tr -d '\0')
if [[ $greeting ]]; then
  # So mail and file servers say that they cannot serve.
  [[ $greeting =~ ^([45][0-9][0-9][\ -]|-ERR|\*\ BYE) ]] || echo 'has a greeting'
  exit 0
fi

request() { printf 'GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$1"; }
plain() { { request "$1" >&3 && timeout 10 head -n 1 <&3; } 3<>"/dev/tcp/$host/$port"; }
secure() { request "$1" | timeout 10 openssl s_client -quiet -connect "$host:$port" | head -n 1; }
pages() {
  echo /
  for place; do
    if [[ $place == page=* ]]; then echo "${place#page=}"
    elif [[ -d $place ]]; then find -H "$place" -maxdepth 2 -type f -printf '/%P\n' | grep -xE '[[:alnum:]/._-]+' | sort | head -n 8
    else tail -n 2000 -- "$place" | grep -aoP '"GET \K/[!-~]*(?= HTTP/[\d.]+" 200 )' | awk '!seen[$0]++' | head -n 8; fi
  done
}

exec 2>/dev/null
for ask in secure plain; do
  [[ $($ask / | tr -d '\0') == HTTP/* ]] || continue
  pages "$@" | awk '!seen[$0]++' | head -n 60 | while IFS= read -r page; do
    [[ $($ask "$page") != HTTP/???\ [23]* ]] || echo "has the page $page"
  done
  break
done
exit 0
