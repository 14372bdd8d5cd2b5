#!/bin/bash
# Prints "installed NAME VERSION" for each installed package.
if [[ -e /var/lib/dpkg/status ]]; then
  # shellcheck disable=SC2016 # dpkg-query expands these
  dpkg-query -W -f '${db:Status-Status} ${Package} ${Version}\n'
else
  rpm -qa --qf 'installed %{NAME} %{VERSION}-%{RELEASE}\n'
fi
