#!/bin/bash
# The rules that the kernel's firewall holds: nftables' first, then those of iptables and ip6tables, each under its name.

# Tables that were emptied stay behind, and are no different from none.
rules_in() { grep -vE '^\s*(#|\*|COMMIT|:\S+ (ACCEPT|-) |table |chain |\}|type .* policy accept;|$)' <<<"$1" | sort; }

list_firewall() {
  local tool rules
  # Asking for the rules would itself load the modules, on a kernel that has modules.
  [[ -d /sys/module/nf_tables || -d /sys/module/ip_tables || ! -e /proc/modules ]] || return 0
  rules=$(
    nft -s list ruleset | grep -v '^#'
    for tool in iptables ip6tables; do echo "#$tool" && "$tool-save" | sed '/^#/d; s/\[[0-9]*:[0-9]*\]$/[0:0]/'; done
  )
  [[ ! $(rules_in "$rules") ]] || echo "$rules"
} 2>/dev/null

restore_firewall() {
  local tool chain rules
  # firewalld would not know of rules that were loaded behind its back.
  if [[ $1 ]] && systemctl -q is-active firewalld; then
    firewall-cmd -q --reload
    return
  fi
  # nft cannot read back all that it prints of iptables' rules, and then changes nothing.
  { echo 'flush ruleset' && sed '/^#ip/,$d' <<<"$1"; } | nft -f -
  for tool in iptables ip6tables; do
    rules=$(sed -n "/^#$tool$/,/^#/{/^#/!p}" <<<"$1")
    if [[ $rules ]]; then
      # Through a pipe, since SELinux may bar the tool from the file that a here-string can be.
      printf '%s\n' "$rules" | "$tool-restore"
    elif "$tool" -S | grep -qv '^-P .* ACCEPT$'; then
      for chain in INPUT FORWARD OUTPUT; do "$tool" -P $chain ACCEPT; done
      "$tool" -F && "$tool" -X
    fi
  done
  [[ $(rules_in "$(list_firewall)") == "$(rules_in "$1")" ]]
} 2>/dev/null
