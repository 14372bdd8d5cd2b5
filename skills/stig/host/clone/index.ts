import { Refusal } from '../../../../appliance/sdk.js';
import type { CloneConfig, SshConfig, VmConfig } from '../ssh/config.js';
import { Clone } from './clone.js';
import type { BootCheck } from './plan.js';
import { SiteClone } from './site-clone.js';

/** The clone for a rehearsal. The site's own commands go before libvirt. */
export async function cloneOf(
  { ssh, vm, clone }: { ssh: SshConfig; vm?: VmConfig; clone?: CloneConfig },
  baseDir: string,
  bootCheck: BootCheck,
): Promise<Clone | SiteClone> {
  if (clone) return new SiteClone({ ssh, vm }, clone, baseDir);
  if (vm) return Clone.of({ ssh, vm }, baseDir, bootCheck);
  throw new Refusal(
    'A rehearsal needs a clone, and the config names no libvirt domain in [stig.vm] and no commands in [stig.clone].',
    'Give [stig.clone] the commands that make and remove one. Or rehearse on a server like this one, and use `apply --from`. Or use `run`, which needs no clone.',
  );
}
