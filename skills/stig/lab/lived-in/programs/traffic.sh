#!/bin/bash
# What the peer does to the server: its work about every 30 seconds, with the mistakes and the strangers of any network.
# A round makes at most three connections to a port, since the STIG's `ufw limit` refuses the sixth in 30 seconds.
set -u
server=192.168.77.1 stranger=192.168.77.66
# /usr/bin/psql is a Perl wrapper, which costs more than the query.
PATH=$(echo /usr/lib/postgresql/*/bin):$PATH
export PGHOST=$server PGUSER=branch PGDATABASE=orders PGCONNECT_TIMEOUT=20

one_in() { ((RANDOM % $1 == 0)); }
any() { shift $((RANDOM % $#)) && echo "$1"; }
fetch() { curl --silent --max-time 20 "$@"; }
# shellcheck disable=SC2016 # the inner shell expands these
send() { timeout 5 bash -c 'exec 3<>"/dev/tcp/$0/$1" && printf "$2" >&3 && cat <&3' "$server" "$@"; }
login() { timeout 90 ssh -n -F ~/ssh_config "$@"; }

work() {
  local pages=("http://$server/"{,catalogue.html,favicon.ico}) queries=(-c 'select count(*) from orders')
  one_in 3 && pages+=("http://$server/$(any offers news prices)-$RANDOM.html")
  fetch "${pages[@]}" --next --max-time 20 --data '' "http://$server/orders/$(any bolts nuts washers)"
  queries+=(-c "update stock set count = count + 1 where item = '$(any bolts nuts washers)'")
  one_in 3 && queries+=(-c "insert into stock values ('$(any bolts nuts washers)', 1)")
  timeout 60 psql -Xw "${queries[@]}"
  login courier@server 'df -P /'
}

# Each of these is rare, so a log may show it for the first time at any moment.
oddity() {
  case $((RANDOM % 10)) in
  0) send 22 'GET / HTTP/1.0\r\n\r\n' ;;
  1) login -b "$stranger" -o PubkeyAuthentication=no root@server true ;;
  2) fetch --interface "$stranger" "http://$server/"{.env,wp-login.php,.git/config} ;;
  3) fetch "http://$server/manuals/" ;;
  4) head -c 20000 /dev/zero | fetch --data-binary @- "http://$server/orders/bolts" ;;
  5) timeout 60 psql -Xw -c "select * from $(any invoices customers returns)" ;;
  6) timeout 60 psql -Xw -c 'delete from orders' ;;
  7) timeout 60 psql -Xw -U postgres -d postgres -c 'select 1' ;;
  8) send 5432 'HELP\r\n' ;;
  9) timeout 20 ldapwhoami -x -H "ldap://$server" -D uid=printer,dc=lab,dc=test -w "old-$RANDOM" ;;
  esac
}

while :; do
  work
  one_in 4 && send 80 "$(any 'GET /%%zz HTTP/1.1' 'GET / HTTP/1.1' '\x16\x03\x01')\r\n\r\n"
  one_in 8 && PGPASSWORD=last-years timeout 60 psql -Xw -c 'select 1'
  one_in 6 && login -b "$stranger" "$(any admin oracle test ubuntu pi git ftpuser "user$RANDOM")@server" true
  one_in 4 && oddity
  sleep $((28 + RANDOM % 5))
done
