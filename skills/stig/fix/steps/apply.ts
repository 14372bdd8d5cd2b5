import { type GuestFile, readFiles, textsIn } from '../../host/ssh/files.js';
import type { Guest, Outcome } from '../../host/ssh/types.js';
import { beforeEnabling, formatOf, triggered, whyGenerated } from '../../subsystems/index.js';
import { SYSCTL_FILES, sysctlEdits } from '../../subsystems/sysctl/edit.js';
import { editText, whyLossy, whyUnsafe } from './edit.js';
import { STEP_SCRIPTS, parsersFor } from './scripts.js';
import { type Site, fillStep, maskSite, siteProblem } from '../../subsystems/site.js';
import { type FileStep, type Step, type StepOf, describeStep, editsFile } from '../../subsystems/steps.js';

export interface ApplyOptions {
  guest: Guest;
  site: Site;
  /** For the whole plan. */
  seconds: number;
}

export interface StepsOutcome {
  code: number;
  stepsBegun: number;
  /** With site values masked. */
  output: string;
  stopped?: Outcome['stopped'];
}

const MAX_OUTPUT = 64 << 10;

class StepFailed extends Error {
  constructor(
    message: string,
    readonly code = 1,
    readonly stopped?: Outcome['stopped'],
  ) {
    super(message);
  }
}

/** Applies the steps in order and stops at the first that fails. Taking them back is the caller's job. */
export async function applySteps(steps: Step[], options: ApplyOptions, signal: AbortSignal): Promise<StepsOutcome> {
  const run = new Application(options, signal);
  const outcome = (code: number, last: string): StepsOutcome => ({
    code,
    stepsBegun: run.begun,
    output: maskSite(run.output + last, options.site).slice(-MAX_OUTPUT),
  });
  try {
    const problem = steps.map((step) => siteProblem(step, options.site)).find(Boolean);
    if (problem) throw new StepFailed(problem);
    for (const group of byFile(steps)) await run.apply(group);
    await run.regenerate();
    return outcome(0, '');
  } catch (error) {
    if (!(error instanceof StepFailed)) throw error;
    return { ...outcome(error.code, `${error.message}\n`), ...(error.stopped && { stopped: error.stopped }) };
  }
}

/** Edits of one file that follow each other are made in one reading and one writing. */
function byFile(steps: Step[]): [Step, ...Step[]][] {
  const groups: [Step, ...Step[]][] = [];
  for (const step of steps) {
    const group = groups.at(-1);
    if (group && editsFile(group[0]) && editsFile(step) && group[0].path === step.path) group.push(step);
    else groups.push([step]);
  }
  return groups;
}

class Application {
  output = '';
  begun = 0;
  private readonly deadline: number;
  private readonly written: string[] = [];

  constructor(
    private readonly options: ApplyOptions,
    private readonly signal: AbortSignal,
  ) {
    this.deadline = performance.now() + options.seconds * 1000;
  }

  async apply(group: [Step, ...Step[]]): Promise<void> {
    this.begun += group.length;
    for (const written of group) this.output += `${describeStep(written).split('\n')[0]}\n`;
    const fill = (written: Step): Step => fillStep(written, this.options.site);
    const step = fill(group[0]);
    if (editsFile(step)) return this.edit(step.path, group.map(fill).filter(editsFile));
    switch (step.step) {
      case 'permissions':
        return this.script(
          STEP_SCRIPTS.permissions,
          [step.mode ?? '', step.owner ?? '', step.group ?? ''],
          step.paths.join('\0'),
        );
      case 'package':
        return this.script(STEP_SCRIPTS.package, [step.name, step.state]);
      case 'service': {
        const first = step.state === 'enabled' && beforeEnabling(step.name);
        if (first) await this.script(first, []);
        return this.script(STEP_SCRIPTS.service, [step.name, step.state]);
      }
      case 'sysctl':
        return this.sysctl(step);
      case 'shell':
        await this.regenerate();
        return this.script(STEP_SCRIPTS.shell, [], step.script);
    }
  }

  async regenerate(): Promise<void> {
    for (const { script } of triggered('regenerate', this.written.splice(0))) await this.script(script, []);
  }

  private async edit(path: string, steps: FileStep[]): Promise<void> {
    const files = await readFiles(this.options.guest, [path, ...(formatOf(path)?.around ?? [])], this.signal);
    const [file] = files;
    if (!file || file.kind === 'other') throw new StepFailed(`${path} is not a text file of at most 1 MiB.`);
    // Review has seen only the files that the rule names, and none that an earlier step made.
    const lossy = steps.map((step) => step.step === 'write_file' && whyLossy(step, file.bytes.toString()));
    const problem = whyGenerated(file) ?? lossy.find(Boolean) ?? whyUnsafe(steps, textsIn(files));
    if (problem) throw new StepFailed(problem);
    await this.write(file, steps);
  }

  /** The edit works on bytes, so that lines in another encoding come back as they were. */
  private async write(file: GuestFile, steps: FileStep[]): Promise<void> {
    const before = file.kind === 'absent' ? undefined : file.bytes.toString('latin1');
    const inBytes = JSON.parse(Buffer.from(JSON.stringify(steps)).toString('latin1')) as FileStep[];
    const after = inBytes.reduce(editText, before);
    const mode = steps.findLast((step) => step.step === 'write_file')?.mode ?? '';
    if (after === undefined || (after === before && !mode)) return;
    const parsers = parsersFor(file.path, after);
    const args = [file.real, mode || (before === undefined && formatOf(file.path)?.mode) || '', parsers];
    await this.script(STEP_SCRIPTS.write, args, Buffer.from(after, 'latin1'));
    this.written.push(`file:${file.path}`);
  }

  private async sysctl(step: StepOf<'sysctl'>): Promise<void> {
    const files = await readFiles(this.options.guest, SYSCTL_FILES, this.signal);
    const byRealPath = new Map(files.map((file) => [file.real, file.bytes.toString()]));
    for (const edit of sysctlEdits(step, byRealPath)) await this.edit(edit.path, [edit]);
    await this.script(STEP_SCRIPTS.sysctl, [step.key, step.value]);
  }

  private async script(script: string, args: string[], input?: Uint8Array | string): Promise<void> {
    const seconds = Math.ceil((this.deadline - performance.now()) / 1000);
    if (seconds <= 0) throw new StepFailed('The plan ran out of time.', 124, 'time');
    const command = { script, args, input, seconds };
    const { code, stdout, stderr, stopped } = await this.options.guest.run(command, this.signal);
    this.output += stdout.toString() + stderr.toString();
    if (stopped) throw new StepFailed(`The step was stopped (${stopped}).`, code || 124, stopped);
    if (code !== 0) throw new StepFailed(`The step failed with exit code ${code}.`, code);
  }
}
