#!/bin/bash
# Carries out the operations on standard input: five NUL-ended fields each. See reverse.ts.
source ../host/platform/platform.sh
source ../fix/steps/immutable.sh
source ../subsystems/firewall/keep.sh
verbs=() subjects=() modes=() owners=() payloads=() unwanted=() wanted=()
while read -rd '' verb && IFS= read -rd '' subject && read -rd '' mode && read -rd '' owner && IFS= read -rd '' payload; do
  verbs+=("$verb") subjects+=("$subject") modes+=("$mode") owners+=("$owner") payloads+=("$payload")
  [[ $verb == uninstall ]] && unwanted+=("$subject")
  [[ $verb == install ]] && wanted+=("$subject")
  # Before its package goes, and the tools with it.
  [[ $verb == no-firewall ]] && restore_firewall /nonexistent
done

((${#unwanted[@]} == 0)) || remove_only "${unwanted[@]}" || exit
((${#wanted[@]} == 0)) || install_packages "${wanted[@]}" || exit

# Five digits, since chmod keeps a directory's set-id bits otherwise. The owner goes first, since chown clears them.
own() { chown -h "$3" "$1" && { [[ -L $1 ]] || chmod "0$2" "$1"; }; }
# For a file whose earlier label is not known.
label() { [[ ! -e /sys/fs/selinux/enforce ]] || restorecon "$1"; }
# shellcheck disable=SC2317 # despite_mark calls it
rewrite() { (umask 077 && base64 -d <<<"$payload" >"$subject") && own "$subject" "$mode" "$owner" && label "$subject"; }
# RHEL's auditd refuses to be stopped through systemctl.
unit() { systemctl "$1" -- "$2" || service "${2%.service}" "${1/try-/cond}"; }

status=0
for at in "${!verbs[@]}"; do
  subject=${subjects[at]} mode=${modes[at]} owner=${owners[at]} payload=${payloads[at]}
  case ${verbs[at]} in
    remove) if [[ -d $subject && ! -L $subject ]]; then rmdir --ignore-fail-on-non-empty "$subject"; else rm -f "$subject"; fi ;;
    directory) mkdir -p "$subject" && own "$subject" "$mode" "$owner" && label "$subject" ;;
    link) ln -sfn -- "$payload" "$subject" && own "$subject" "$mode" "$owner" ;;
    write) despite_mark "$subject" rewrite ;;
    own) despite_mark "$subject" own "$subject" "$mode" "$owner" ;;
    label) chcon -h -- "$payload" "$subject" ;;
    sysctl) sysctl -qw "$subject=$payload" ;;
    remount) mount --options-mode ignore -o "remount,$payload" -- "$subject" ;;
    selinux) setenforce "$payload" ;;
    firewall) ! command -v ufw >/dev/null || ufw reload ;;
    stop) ! systemctl -q is-active -- "$subject" || unit stop "$subject" ;;
    start) systemctl daemon-reload && systemctl start -- "$subject" ;;
    restart) unit try-restart "$subject" ;;
    *) true ;;
  esac || status=1
done
exit "$status"
