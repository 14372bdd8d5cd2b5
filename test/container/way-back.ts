/** The parts that record a change and take it back, on a real guest and without the loop around them. */
import { stigConfig } from '../../skills/stig/config.js';
import { SshGuest } from '../../skills/stig/host/ssh/index.js';
import { Redactor } from '../../skills/stig/secrets/redactor.js';
import { Describer } from '../../skills/stig/undo/describe.js';
import { Images } from '../../skills/stig/undo/images.js';
import { Inventory } from '../../skills/stig/undo/inventory.js';
import { StigRevert } from '../../skills/stig/undo/revert.js';
import { Timer } from '../../skills/stig/undo/timer/timer.js';
import { Tracker } from '../../skills/stig/undo/tracker.js';
import { memoryBlobs } from '../skills/contract.js';
import type { Lab } from '../vm/lab.js';

export const signal = new AbortController().signal;

/** A fix, and what somebody else does while it runs. With `dies`, the appliance falls silent before it is on record. */
export interface Fix {
  script: string;
  meanwhile?: string;
  seconds?: number;
  dies?: boolean;
}

/** `package NAME [POSTINST] [POSTRM]` builds /root/NAME.deb, which has a setting and a program. */
export const PACKAGE = `package() {
  mkdir -p /root/$1 && cd /root/$1 && mkdir -p DEBIAN etc/$1 usr/bin
  printf 'Package: %s\\nVersion: 1\\nArchitecture: all\\nMaintainer: nobody\\nDescription: none\\n' $1 >DEBIAN/control
  echo /etc/$1/main.conf >DEBIAN/conffiles && echo shipped >etc/$1/main.conf && cp /bin/true usr/bin/$1
  printf '#!/bin/sh\\n%s\\n' "$2" >DEBIAN/postinst && printf '#!/bin/sh\\n%s\\n' "$3" >DEBIAN/postrm
  chmod 755 DEBIAN/post* && dpkg-deb -Znone -b . ../$1.deb >/dev/null
}`;

/** Given an earlier one's blobs, it stands for a later process. */
export function wayBack(lab: Lab, { blobs = memoryBlobs(), timed = false } = {}) {
  const config = { ...stigConfig.parse(lab.config.stig), timer_seconds: 3000 };
  const guest = new SshGuest(config.ssh, lab.folder);
  const redactor = new Redactor([]);
  const images = new Images(blobs, redactor);
  const inventory = new Inventory(guest, images);
  const tracker = new Tracker(guest, inventory, new Describer(images, blobs, redactor));
  const parts = { config, guest, blobs, redactor, images, inventory, tracker, log: { armed: false } };
  const timer = new Timer(parts);
  if (timed) tracker.brackets.push(timer);

  const sh = async (script: string) => {
    const { code, stdout, stderr } = await guest.run({ script: `set -e\n${script}`, seconds: 900 }, signal);
    if (code !== 0) throw new Error(`${script} exited with ${code}:\n${stdout}${stderr}`);
    return stdout.toString();
  };
  const action = ({ script, meanwhile, seconds = 120, dies }: Fix) => ({
    text: script,
    async run() {
      const { stopped, stdout, stderr } = await guest.run({ script, seconds }, signal);
      if (meanwhile) await sh(meanwhile);
      if (dies) throw new Error('The appliance has died');
      return { status: stopped ? 'stopped' : 'ok', output: `${stdout}${stderr}` };
    },
  });
  const fix = (...batch: Fix[]) => tracker.perform(batch.map(action), signal);
  return { ...parts, timer, revert: new StigRevert({ ...parts, timer }), sh, fix };
}
