#!/bin/bash
# Nobody has said what only the site knows, and the accounts and files need a person's judgement.
# rule: network_configure_name_resolution WAITING_FOR_OPERATOR name_servers
# rule: chronyd_server_directive WAITING_FOR_OPERATOR time_server
# rule: postfix_client_configure_mail_alias WAITING_FOR_OPERATOR admin_email
# rule: accounts_authorized_local_users WAITING_FOR_OPERATOR authorized_accounts
# rule: sssd_enable_certmap WAITING_FOR_OPERATOR certificate_match_rule
# rule: account_unique_id WAITING_FOR_OPERATOR share a number
# rule: no_files_unowned_by_user WAITING_FOR_OPERATOR whose they are
prepare() {
  useradd -r -u 901 first && useradd -r -o -u 901 second
  install -o 4711 /dev/null /srv/orphan
}
check() {
  if grep -rs change_me /etc/aliases || grep -E '^server' /etc/chrony.conf; then return 1; fi
  grep -q nameserver /etc/resolv.conf
  [[ $(id -u second) == 901 && $(stat -c %u /srv/orphan) == 4711 ]]
}
