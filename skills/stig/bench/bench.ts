import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  type Host,
  type Target,
  Refusal,
  checkModelFile,
  note,
  report,
  resumable,
  sha256,
  stopSignal,
} from '../../../appliance/sdk.js';
import { labKindOf } from '../lab/guest.js';
import { KINDS } from '../lab/kinds.js';
import { testsOf } from '../fix/rules/catalogue.js';
import type { Content } from '../scap/content/types.js';
import { subjectOf } from '../subsystems/evidence.js';
import { changeSetIn, oscapArm, stigwrightArm } from './arms.js';
import { chartOf } from './chart.js';
import type { BenchOptions } from './command.js';
import { type Figures, figuresOf } from './figures.js';
import { gradingTrial } from './grading.js';
import { type Results, loadResults, saveResults } from './results.js';
import { Rig } from './rig.js';
import { tableOf } from './table.js';

export async function refuseUnfit(target: Target, rig: Rig, options: BenchOptions): Promise<void> {
  const { machine, config } = rig.parts;
  if (!machine || !config.vm)
    throw new Refusal('The benchmark needs snapshots.', 'Use the lab, or add [stig.vm] to the config.');
  if (!options.disposable && !labKindOf(await machine.definition(rig.signal))) {
    throw new Refusal(
      `${config.vm.domain} is not a lab guest. The benchmark runs oscap --remediate on it with no guard, and rewinds it again and again, its data too.`,
      'Use the lab, or a clone of the VM with --disposable.',
    );
  }
  if (resumable((await target.readState()).run)) {
    throw new Refusal(
      'The target has a run that is not over.',
      'Finish it with `run`, or give it up with `lab reset`.',
    );
  }
  if (options.withModel) await checkModelFile(target.config.model, dirname(target.config.file));
}

/** The rules whose check or fix names something that this kind of lab guest only has a stand-in for. */
function onStandIns({ rules }: Content, kind = ''): string[] {
  const pattern = KINDS[kind]?.standIns;
  return rules
    .filter(({ checks, fix }) => pattern?.test(`${subjectOf(testsOf(checks))}\n${fix?.script}`))
    .map(({ shortId }) => shortId);
}

/** Undefined until both tools are measured, which with `--arm` takes two commands. */
async function measure(target: Target, rig: Rig, { out, withModel, arm }: BenchOptions): Promise<Figures | undefined> {
  const { config, content, machine } = rig.parts;
  const setup = {
    domain: config.vm?.domain ?? '',
    content: content.digest,
    profile: content.profile.id,
    tailoring: content.tailoring ? sha256(content.tailoring) : 'none',
  };
  const load = (): Results => loadResults(out, setup, arm ? ['domain'] : []);
  let begun = false;
  async function step<Key extends Exclude<keyof Results, 'version' | 'setup'>>(
    key: Key,
    title: string,
    work: () => Promise<Results[Key]>,
  ): Promise<void> {
    if (arm && arm !== key && (key !== 'before' || arm === 'stigwright' || arm === 'apply')) return;
    const known = load()[key];
    note(known ? `${title}: already measured` : title);
    if (known) return;
    await rig.locked(async () => {
      await (begun ? rig.rewind() : rig.begin());
      begun = true;
      const sick = await rig.unhealthy();
      if (sick.length > 0) throw new Refusal(`The guest is not healthy: ${sick.join('; ')}`, 'Mend it first.');
    });
    const measured = await work();
    saveResults(out, { ...load(), [key]: measured });
  }

  try {
    const own = (folder: string, model: boolean) => () =>
      stigwrightArm(rig, target, join(out, folder), { withModel: model, again: !arm });
    await step('before', 'The guest as it is', () => rig.locked(() => rig.assess()));
    await step('stigwright', 'stigwright --no-model', own('no-model', false));
    await step('apply', "stigwright apply --reboot, of that run's changes", async () => {
      const set = await changeSetIn(target, join(out, 'no-model'));
      return stigwrightArm(rig, target, join(out, 'apply'), { withModel: false, again: false, set });
    });
    await step('oscap', 'oscap --remediate, until it has tried every rule', () => rig.locked(() => oscapArm(rig)));
    const { before } = load();
    if (before) await step('grading', 'Each rule from its slice', () => rig.locked(() => gradingTrial(rig, before)));
    if (withModel) await step('withModel', 'stigwright with the model', own('with-model', true));
    const { stigwright, oscap, ...rest } = load();
    const standIns = onStandIns(content, machine && labKindOf(await machine.definition(rig.signal)));
    return before && stigwright && oscap && figuresOf({ ...rest, before, stigwright, oscap }, standIns);
  } finally {
    if (begun) await rig.locked(() => rig.end());
  }
}

export async function bench(host: Host, options: BenchOptions): Promise<void> {
  const target = await host.target({ skill: 'stig' });
  const rig = await Rig.open(target, options.out, stopSignal());
  try {
    await refuseUnfit(target, rig, options);
    const figures = await measure(target, rig, options);
    if (!figures) return note(`It is in ${options.out}. The figures follow once both tools are measured.`);
    writeFileSync(join(options.out, 'bench.json'), `${JSON.stringify(figures, null, 2)}\n`);
    writeFileSync(join(options.out, 'bench.svg'), chartOf(figures));
    report(options, figures, () => `${tableOf(figures)}\n\nbench.json and bench.svg are in ${options.out}.`);
  } finally {
    await rig.parts.workspace.close();
  }
}
