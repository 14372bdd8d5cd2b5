/** Writes a lab's config, and finds the lab that a config names. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { z } from 'zod';
import { type Target, Refusal, note, parseConfig, print } from '../../../appliance/sdk.js';
import { sshConfig, vmConfig } from '../host/ssh/index.js';
import { HEALTH_CHECK, type LabGuest } from './guest.js';
import { LAB_URI } from './host.js';

const LAB_MODEL = 'smollm2-1.7b-instruct';
const labTables = z.object({ ssh: sshConfig, vm: vmConfig.optional() });

export type LabTables = z.output<typeof labTables>;

export function readLabTables(target: Target): LabTables {
  const tables = parseConfig(labTables, target.table, target.config.file, 'stig');
  if (!tables.vm || (tables.vm.ssh === undefined && tables.vm.uri === LAB_URI)) return tables;
  throw new Refusal(
    `The domain ${tables.vm.domain} is on another hypervisor, so it is not a lab guest.`,
    'Use the config that `lab up` wrote, or give `lab up` another --config.',
  );
}

/** Never replaces a config. Where the one in place does not reach the guest, one that does goes beside it. */
export function writeConfig(file: string, lab: LabGuest, content: object, inPlace: LabTables | undefined): void {
  const stig = { ssh: lab.ssh, ...lab.tables, content, health: [HEALTH_CHECK] };
  const text = `${stringify({ model: { name: LAB_MODEL }, stig }).trimEnd()}\n`;
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
    print(`Wrote ${file}.`);
  } else if (!isDeepStrictEqual(inPlace?.ssh, lab.ssh)) {
    writeFileSync(`${file}.lab`, text);
    note(`${file} is unchanged, but its [stig.ssh] differs from this guest's. The guest's own is in ${file}.lab.`);
  }
}
