import { linesOf, script } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';
import { keyword } from '../lines.js';
import { enabledWithCare } from '../services/enable.js';
import { unitWorks } from '../services/probe.js';
import type { Guard, Subsystem } from '../subsystem.js';

const OWNS = /^file:\/etc\/usbguard\/|^unit:usbguard/;
const BLOCKED = 'echo "== blocked"; grep -lsx 0 /sys/bus/usb/devices/*/authorized; echo "== end"';

const devicesAllowed: Guard = {
  name: 'USB devices',
  when: OWNS,
  async learn(first) {
    const blocked = async (view: View): Promise<string[]> => linesOf((await askParts(view, BLOCKED))('blocked'));
    const before = await blocked(first);
    return async (view) =>
      (await blocked(view))
        .filter((path) => !before.includes(path))
        .map((path) => ({
          text: `The USB device ${path.split('/').at(-2)} is now blocked.`,
          choices: 'Allow the device in /etc/usbguard/rules.conf, or unplug it, or waive the rule.',
        }));
  },
};

export const usbguard: Subsystem = {
  name: 'usbguard',
  owns: OWNS,
  tools: [{ others: 'usbguard', changes: OWNS }],
  affects: 'Whoever plugs in a USB device',
  stages: { locks: /usbguard/i },
  // The daemon does not start with a file that others can read.
  formats: [
    { files: /\/usbguard\/rules/, key: () => undefined, mode: '0600' },
    { files: /\/usbguard\//, key: keyword, mode: '0600' },
  ],
  activate: {
    when: /^file:\/etc\/usbguard\//,
    script: '! systemctl -q is-active usbguard || systemctl restart usbguard',
  },
  beforeEnabling: { usbguard: script(import.meta.url, 'allow-present.sh') },
  probes: [unitWorks('usbguard', 'usbguard get-parameter ImplicitPolicyTarget', /^(?:block|reject)/m)],
  guards: [devicesAllowed],
  remedies: [enabledWithCare('usbguard')],
};
