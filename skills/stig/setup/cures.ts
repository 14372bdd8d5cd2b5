import type { Outage } from '../../../appliance/sdk.js';
import { LoginFailure } from '../host/ssh/connection.js';

const LOGIN_CURES = {
  connect: 'Check the address and the port, that sshd runs there, and that no firewall is in the way.',
  key: "Add the key's public half to that account's ~/.ssh/authorized_keys. In FIPS mode sshd refuses an ed25519 key: make one with `ssh-keygen -t ecdsa -N ''`.",
  sudo: 'Let the account run any command by sudo. Where sudo asks for a password, put it in a file and name that as the sudo password file. Under SELinux, sudo_role must be unset, or name a role with all rights that `semanage user -l` lists for the account.',
};

const CURES: Record<string, string> = {
  hypervisor: 'Check that libvirtd runs and that this account may use it, which the group libvirt usually allows.',
  model: 'Check that the endpoint is up, or that there is memory enough for the model. `model check` tries it alone.',
};

/** At night an outage is waited out, so it carries no cure of its own. */
export function cureFor(outage: Outage): string {
  return outage instanceof LoginFailure ? LOGIN_CURES[outage.stage] : (CURES[outage.service] ?? LOGIN_CURES.connect);
}
