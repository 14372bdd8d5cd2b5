import {
  type ChangeInPlace,
  type Check,
  type Complaint,
  type Evaluator,
  type Grading,
  type OrdinaryDays,
  type Symptoms,
  Outage,
  Refusal,
} from '../../../appliance/sdk.js';
import type { Complaints } from '../complaints/complaints.js';
import type { Images } from '../undo/images.js';
import type { Inventory } from '../undo/inventory.js';
import type { UndoLog } from '../undo/undo-log.js';
import { bootId } from '../host/ssh/wait.js';
import { lookForUse } from '../health/use.js';
import type { Coverage } from '../reports/manual/coverage.js';
import { withQuestions } from '../reports/manual/questions.js';
import { bootTrial } from '../undo/timer/boot-trial.js';
import type { Timer } from '../undo/timer/timer.js';
import type { Tracker } from '../undo/tracker.js';
import type { Health } from '../health/health.js';
import { reboot } from '../host/ssh/reboot.js';
import type { Redactor } from '../secrets/redactor.js';
import { obstaclesToBoot } from '../subsystems/boot/alone.js';
import { asking } from '../subsystems/effect.js';
import type { Grader } from './grader.js';
import { clip, outputOf } from '../host/ssh/scripts.js';
import type { Guest, Machine } from '../host/ssh/types.js';

const DIAGNOSE = 'systemctl --failed --no-pager --plain; journalctl -b -q -p warning -n 30 --no-pager; df -h / /var';

interface Parts {
  guest: Guest;
  machine?: Machine;
  config: { ssh: { user: string }; reboot_seconds: number };
  inventory: Inventory;
  images: Images;
  log: UndoLog;
  timer: Timer;
  grader: Grader;
  coverage?: Coverage;
  disposable?: boolean;
  /** Present on a clone, which serves nobody whatever happens on it. */
  days?: { live(items: string[], signal: AbortSignal): Promise<OrdinaryDays> };
  complaints: Complaints;
  health: Health;
  tracker: Tracker;
  redactor: Redactor;
}

export class StigEvaluator implements Evaluator {
  /** The guest is known not to answer, so asking it for diagnostics would only be a wait. */
  private down = false;

  constructor(private readonly parts: Parts) {}

  async survey(signal: AbortSignal): Promise<Grading> {
    const { grader, coverage } = this.parts;
    const grading = await grader.survey(signal);
    if (!coverage) return grading;
    const items = [...grading.items, ...coverage.ownItems].map((item) => coverage.rate(item));
    return { ...grading, items, grades: await withQuestions({ ...this.parts, coverage }, grading.grades, signal) };
  }

  grade(items: string[], touched: string[], signal: AbortSignal): Promise<Grading> {
    return this.parts.grader.grade(items, touched, signal);
  }

  async health(signal: AbortSignal): Promise<Check[]> {
    const checks = await this.parts.health.check(signal);
    this.down = checks.some(({ name }) => name === 'power');
    return checks;
  }

  async diagnose(signal: AbortSignal): Promise<string> {
    const { machine } = this.parts;
    const parts = [
      machine && `The domain is ${await machine.state(signal)}.`,
      this.down ? '' : await this.askGuest(signal),
      machine && `The console:\n${(await machine.console(signal)).slice(-6000)}`,
    ];
    return parts.filter(Boolean).join('\n\n');
  }

  suspects({ checks, victims, diagnostics = '' }: Symptoms, resources: string[]): string[] {
    // Validators, logs and the site's own checks name a file or a unit only in what they print.
    const printed = [...checks.map(({ name, detail }) => `${name}: ${detail}`), diagnostics].join('\n');
    return resources.filter(
      (resource) =>
        printed.includes(resource.replace(/^[a-z]+:(?=.{3})/, '')) ||
        victims.some((item) => this.parts.grader.restsOn(item, resource)),
    );
  }

  async whyNoRestart(signal: AbortSignal): Promise<string | undefined> {
    const obstacles = await obstaclesToBoot({ ask: asking(this.parts.guest, signal) });
    return obstacles.length > 0
      ? `The server would not come back by itself. ${obstacles.join(' ')} Reboot it yourself`
      : undefined;
  }

  async restart(signal: AbortSignal): Promise<Check> {
    const { guest, machine, tracker, grader, config } = this.parts;
    const { reboot_seconds: seconds } = config;
    const check = await (
      this.parts.disposable ? reboot(guest, machine, seconds, signal) : bootTrial(this.parts, seconds, signal)
    ).finally(() => tracker.forget());
    grader.rebooted();
    this.down = check.status !== 'ok';
    if (!this.down) await this.boot(signal);
    return check;
  }

  async ordinaryDays(items: string[], signal: AbortSignal): Promise<OrdinaryDays | undefined> {
    return this.parts.days?.live(items, signal);
  }

  complaints(changes: ChangeInPlace[], signal: AbortSignal): Promise<Complaint[]> {
    return this.parts.complaints.tell(changes, signal);
  }

  async boot(signal: AbortSignal): Promise<string> {
    return (this.parts.log.boot = await bootId(this.parts.guest, signal));
  }

  async use(signal: AbortSignal, ms: number): Promise<string[]> {
    return this.parts.disposable || this.parts.days ? [] : lookForUse(this.parts, ms / 1000, signal);
  }

  private async askGuest(signal: AbortSignal): Promise<string> {
    try {
      return clip(outputOf(await this.parts.guest.run({ script: DIAGNOSE, seconds: 60 }, signal)), 6000);
    } catch (error) {
      if (error instanceof Outage || error instanceof Refusal) return `The guest cannot be asked: ${error.message}`;
      throw error;
    }
  }
}
