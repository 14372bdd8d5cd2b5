/** Runs stigwright on the tests' lab guest and reads what it says of each rule. */
import { mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { requireRule } from '../../skills/stig/scap/content/load.js';
import { Lab } from './lab.js';

const HAZARDS = new URL('../hazards/', import.meta.url);

export const RULE = 'xccdf_org.ssgproject.content_rule_';

/** Runs to the end, and returns the items by short id. */
export async function night(lab: Lab, ...flags: string[]) {
  const { code, stdout, stderr } = await lab.cli(['run', ...flags]);
  lab.write(`run-${Date.now()}.log`, stdout + stderr);
  if (code !== 0 && code !== 2) throw new Error(`run exited with ${code}:\n${stdout}${stderr}`);
  return itemsOf(lab);
}

export async function itemsOf(lab: Lab) {
  const { items } = JSON.parse((await lab.cli(['status', '--json'])).stdout);
  return Object.fromEntries(items.map((item) => [item.id.replace(RULE, ''), item]));
}

export async function story(lab: Lab, rule: string) {
  return JSON.parse(await lab.must(['explain', rule, '--json'])).items[0];
}

/** The verdicts of oscap run by hand in the guest, on the content as published. */
export async function byHand(lab: Lab, rules: string[]) {
  const content = readFileSync(join(lab.folder, lab.config.stig.content.file), 'utf8');
  const only = rules.map((rule) => `--rule ${RULE}${rule}`).join(' ');
  const command = `cat >/run/ds.xml; oscap xccdf eval --skip-valid --progress --profile stig ${only} /run/ds.xml; rm /run/ds.xml`;
  const { stdout } = await lab.shell(command, content);
  const verdicts = [...stdout.matchAll(/^xccdf_\S+_rule_(\S+):(\w+)$/gm)].map(([, rule, verdict]) => [rule, verdict]);
  return Object.fromEntries(verdicts.filter(([, verdict]) => verdict !== 'notselected'));
}

/**
 * A script of test/hazards, by the start of its name. It defines `hazard` and its harmless `twin`, and stands as the
 * fix of the first of its rules that the lab's profile has.
 */
export function hazard(name: string) {
  const read = (file) => readFileSync(new URL(file, HAZARDS), 'utf8');
  const file = readdirSync(HAZARDS).find((candidate) => candidate.startsWith(name));
  const rules = /^# rule: (.+)$/m.exec(read(file))[1].split(' ');
  return {
    name: file.replace(/\.sh$/, ''),
    script: read('common.sh') + read(file),
    get rule() {
      return rules.find((rule) => Lab.rules.has(rule));
    },
  };
}

/** Makes these the operator's fixes for their rules. `content_fix` in them is the content's own. */
export async function feed(lab: Lab, hazards: ReturnType<typeof hazard>[], which: 'hazard' | 'twin') {
  const { rules } = await lab.content();
  mkdirSync(join(lab.folder, 'fixes'), { recursive: true });
  for (const { rule, script } of hazards) {
    const fix = requireRule(rules, rule)[0].fix.script;
    lab.write(`fixes/${rule}.sh`, `${script}\ncontent_fix() (\n${fix}\ntrue\n)\n${which}\n`);
  }
  // So many failures in one run would rightly close the gates.
  lab.editConfig((config) => (config.limits = { ...config.limits, gate_samples: 1000 }));
}

export const OPERATOR_ONLY = ['--no-model', '--no-upstream', '--no-memory'];

/** A guest without snapshots counts as in service. These let a run do there what it does to a disposable one. */
export const FREELY = ['--reboot', '--irreversible'];
