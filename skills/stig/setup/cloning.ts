/** Joins the clone, which knows only the hypervisor, to what the server itself says about its boot. */
import type { StigConfig } from '../config.js';
import { ELSEWHERE } from '../host/clone/clone-definition.js';
import { cloneOf } from '../host/clone/index.js';
import type { BootCheck } from '../host/clone/plan.js';
import { obstaclesToBoot } from '../subsystems/boot/alone.js';
import { asking } from '../subsystems/effect.js';

export const bootCheck: BootCheck = async (guest, signal) => {
  const obstacles = await obstaclesToBoot({ ask: asking(guest, signal) }, 'clone');
  return obstacles.map((one) => ({ what: `it would not boot by itself (${one.replace(/\.$/, '')})`, cure: ELSEWHERE }));
};

export function cloneFor(config: Pick<StigConfig, 'ssh' | 'vm' | 'clone'>, base: string): ReturnType<typeof cloneOf> {
  return cloneOf(config, base, bootCheck);
}
