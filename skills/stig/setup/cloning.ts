/** Joins the clone, which knows only the hypervisor, to what the server itself says about its boot. */
import type { StigConfig } from '../config.js';
import { ELSEWHERE } from '../host/clone/clone-definition.js';
import { cloneOf } from '../host/clone/index.js';
import type { BootCheck } from '../host/clone/plan.js';
import { devices } from '../host/hypervisor/domain.js';
import { linesOf } from '../host/ssh/scripts.js';

/** A TPM's state is the server's identity, and cannot be copied as of the disks' moment. So a clone has no TPM. */
export const bootCheck: BootCheck = async (guest, domain, signal) => {
  const reasons: string[] = [];
  if (devices(domain, 'tpm').length > 0) {
    const { code, stdout } = await guest.run({ script: 'lsblk -no TYPE', seconds: 60 }, signal);
    if (code !== 0 || linesOf(stdout).includes('crypt'))
      reasons.push('its TPM may hold the key to an encrypted volume, and a clone has no TPM');
  }
  return reasons.map((what) => ({ what, cure: ELSEWHERE }));
};

export function cloneFor(config: Pick<StigConfig, 'ssh' | 'vm' | 'clone'>, base: string): ReturnType<typeof cloneOf> {
  return cloneOf(config, base, bootCheck);
}
