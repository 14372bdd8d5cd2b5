/** Finds by day what would otherwise lose a night. */
import { statfsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import {
  type Host,
  type Target,
  EXIT,
  Refusal,
  checkModel,
  count,
  indent,
  note,
  openBlobs,
  openModel,
  parseConfig,
  print,
  readPrivateKey,
  report,
  stopSignal,
  withLock,
} from '../../../appliance/sdk.js';
import { stigConfig } from '../config.js';
import { lockKey } from '../host/ssh/config.js';
import { contentFor } from '../workspace.js';
import { GuestChecks, type Patient } from './check-guest.js';
import { Checkup, type Result } from './checkup.js';
import { type Finding, failed, judgeStateSpace, ok, warning } from './findings.js';
import { size } from '../../../appliance/sdk.js';
import { judgeSiteValues, missingSiteValues } from './site-values.js';

export interface DoctorOptions {
  json?: boolean;
  restore: boolean;
  model: boolean;
}

const REWINDS = warning(
  "stig.vm.disposable is set, so a run may restore a snapshot at any time. That rewinds the application's data too.",
  'Leave it out, unless the VM takes no writes that matter.',
);
const KEEPS_DATA = ok('A run restores a snapshot only where no application has written since, and otherwise undoes.');
const NO_SNAPSHOTS = warning(
  'The config has no [stig.vm]. Nothing is ever rewound, and what an undo cannot take back stays.',
  'Have a backup and a way to the console. If a libvirt VM is like this server, rehearse there and use `apply --from`.',
);

/** Opening the workspace reads all that a run reads: content, tailoring, waivers, site values and fixes. */
async function checkConfig(patient: Patient): Promise<Finding> {
  const { target, config, blobs } = patient;
  await (await target.openWorkspace(blobs)).close();
  const { file, report: settings } = target.config;
  if (settings.key !== undefined) readPrivateKey(resolve(dirname(file), settings.key));
  const { rules, profile } = (patient.content = await contentFor(config, {}, dirname(file)));
  return ok(`${count(rules.length, 'rule')} of the profile "${profile.title}".`);
}

async function checkLastRun(target: Target): Promise<Finding> {
  const { open, run, blockers } = await target.readState();
  if (open) {
    return failed(
      'A run was interrupted in the middle of a change, so the target is in no known state.',
      'Use `run` to restore it and go on, or `rollback` to give that run up.',
    );
  }
  const gate = [...blockers.values()].find(({ level }) => level === 'FAIL');
  if (gate) return failed(gate.reason, `Find the cause, then use \`lift ${gate.key}\`.`);
  return ok(run ? `Run ${run.id} left nothing half done.` : 'There has been none.');
}

async function checkTheModel({ config }: Target, signal: AbortSignal): Promise<Finding> {
  const model = openModel(config.model, dirname(config.file));
  try {
    const { name, device, memory, warning: short } = await model.info(signal);
    const takes = memory ? `, in ${size(memory.vram)} of GPU memory and ${size(memory.ram)} of RAM` : '';
    const where = `${name} runs on ${device}${takes}.${short ? ` ${short.reason}` : ''}`;
    if (short?.tooSlow) return failed(where, short.cure);
    const { validPlan, shellFault, tokensPerSecond, stop } = await checkModel(model, signal);
    if (shellFault) return failed(`${where} It alters shell text. ${shellFault}`, 'Update the server, or use another.');
    if (!validPlan) {
      const cure = 'Use another model, or an endpoint that enforces JSON schemas. `model check` shows the reply.';
      return failed(`${where} Its plan is not valid (stopped: ${stop}).`, cure);
    }
    const works = `${where} It writes a valid plan, at ${tokensPerSecond} tokens a second.`;
    return short ? warning(works, short.cure) : ok(works);
  } finally {
    await model.close();
  }
}

function resultText({ name, status, detail, cure }: Result): string {
  const more = [detail, ...(cure ? [`Cure: ${cure}`] : [])].join('\n');
  return `${(status === 'failed' ? 'FAILED' : status).padEnd(9)}${name.padEnd(16)}${indent(more, ' '.repeat(25)).trimStart()}`;
}

export async function doctor(host: Host, options: DoctorOptions): Promise<void> {
  const target = await host.target();
  if (target.skill !== 'stig') {
    throw new Refusal(`doctor has no checks for the skill ${target.skill}.`, '`scan` and `model check` try its parts.');
  }
  const config = parseConfig(stigConfig, target.table, target.config.file, 'stig');
  const patient: Patient = { target, config, blobs: openBlobs(resolve(target.home, 'blobs')) };
  const signal = stopSignal();
  const checkup = new Checkup(signal, (result) => (options.json ? note : print)(resultText(result)));

  await withLock(lockKey(config), async () => {
    await checkup.check('config', [], () => checkConfig(patient));
    await checkup.check('site values', ['config'], () =>
      judgeSiteValues(patient.content ? missingSiteValues(config, patient.content) : []),
    );
    await checkup.check('state space', ['config'], () => {
      const { bavail, bsize } = statfsSync(target.folder);
      return judgeStateSpace(bavail * bsize, target.config.state);
    });
    await checkup.check('last run', [], () => checkLastRun(target));
    await new GuestChecks(patient, signal).run(checkup, options.restore);
    if (options.model) await checkup.check('model', [], () => checkTheModel(target, signal));
    else checkup.add('model', { status: 'skipped', detail: 'It was left out by --no-model.' });
    checkup.add('data', config.vm ? (config.vm.disposable ? REWINDS : KEEPS_DATA) : NO_SNAPSHOTS);
  });

  const { results: checks } = checkup;
  const named = (wanted: Result['status']): string[] =>
    checks.flatMap(({ name, status }) => (status === wanted ? name : []));
  const ready = named('failed').length === 0;
  const untried = named('skipped').length > 0 ? ` Not tried: ${named('skipped').join(', ')}.` : '';
  report(
    options,
    { ready, checks },
    () => `\n${ready ? 'No check failed.' : `Failed: ${named('failed').join(', ')}.`}${untried}`,
  );
  if (!ready) process.exitCode = EXIT.error;
}
