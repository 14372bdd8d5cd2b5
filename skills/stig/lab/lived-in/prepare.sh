#!/bin/bash
# Runs inside a lab guest, before the lived-in kind's packages are installed.
set -euo pipefail

debconf-set-selections <<'END'
slapd slapd/domain string lab.test
slapd shared/organization string Lab
nslcd nslcd/ldap-uris string ldap://127.0.0.1/
nslcd nslcd/ldap-base string dc=lab,dc=test
libnss-ldapd libnss-ldapd/nsswitch multiselect passwd, group, shadow
END

# The content knows the owner of /var/log/syslog only by the number 104, which one of the packages would otherwise take.
printf '%s\n' FIRST_SYSTEM_UID=200 FIRST_SYSTEM_GID=200 >>/etc/adduser.conf
