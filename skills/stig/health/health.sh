#!/bin/bash
# Prints the facts that each health check compares with those from before the run.
# $1 is the operator's account; the other arguments name the optional parts that are wanted.
exec 2>&1
source ../host/platform/platform.sh
user=$1
shift

echo '== grader'
# The scanner, the libraries that it would load, the files by which content decides whether it applies, and whatever
# would stand in, earlier on the PATH, for a program that the probes ask.
scanner=$(command -v oscap)
mapfile -t libraries < <(ldd "$scanner" 2>/dev/null | grep -oE '/\S*(scap|xml2|xslt|pcre)\S*')
sha256sum "$scanner" "${libraries[@]}" /usr/share/openscap/cpe/* /etc/ld.so.preload /etc/{os,lsb,redhat,system}-release \
  /usr/local/{s,}bin/{sshd,auditctl,sysctl,modprobe,systemctl,ufw,firewall-cmd,sha256sum,gzip,tar,find,bash} 2>/dev/null

echo '== account'
while IFS=: read -r name _ changed _ most _ _ expires _; do
  [[ $name == "$user" ]] && echo "$changed:$most:$expires"
done </etc/shadow
echo '== today'
printf '%(%s)T\n' -1

echo '== disk'
df -Pk / /var /var/log /var/log/audit /boot /home /tmp 2>/dev/null

if [[ $1 == packages ]]; then
  echo '== packages'
  package_complaints
fi
exit 0
