/** A check may read ufw's own switch in place of its unit. Turned on by a script or an edit, it would close every port. */
import { entity, finds } from '../../scap/oval/entities.js';
import { placesOf, textObjects } from '../../scap/oval/places.js';
import type { TestView } from '../../scap/oval/types.js';
import { type Probe, satisfied } from '../evidence.js';
import type { Step } from '../steps.js';
import type { Remedy } from '../subsystem.js';

const TURN_ON: Step[] = [{ step: 'service', name: 'ufw', state: 'enabled' }];

export function wantsSwitchOn(tests: TestView[]): boolean {
  return tests
    .filter(({ wanted, existence }) => wanted && existence !== 'none_exist')
    .flatMap(textObjects)
    .some(
      (object) =>
        placesOf(object).includes('/etc/ufw/ufw.conf') && finds(entity(object, 'pattern')?.values[0], 'ENABLED=yes'),
    );
}

/** The typed step allows the ports that are served first. */
export const switchedOnWithCare: Remedy = (tests) => (wantsSwitchOn(tests) ? TURN_ON : []);

export const switchWorks: Probe = async (tests, view) => {
  if (!wantsSwitchOn(satisfied(tests))) return undefined;
  const [status = ''] = (await view.ask('ufw status')).trim().split('\n');
  const text = `ufw is set to start at boot, but \`ufw status\` says "${status}"`;
  return { asked: 'ufw status', gaps: status === 'Status: active' ? [] : [{ text, cure: TURN_ON }] };
};
