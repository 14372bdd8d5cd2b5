/** The appliance's side of the dead man's timer, which takes a change back on the server when we fall silent. */
import { type Applied, Outage, Refusal } from '../../../../appliance/sdk.js';
import type { Footprint } from '../footprint.js';
import type { Images } from '../images.js';
import type { Inventory } from '../inventory.js';
import { ENGINE, type Operation, encode } from '../operations.js';
import type { ChangeRecord } from '../record.js';
import { reverse } from '../reverse.js';
import type { Bracket } from '../tracker.js';
import type { UndoLog } from '../undo-log.js';
import { linesOf, outputOf, script } from '../../host/ssh/scripts.js';
import { pause } from '../../host/ssh/timing.js';
import type { Guest, Outcome } from '../../host/ssh/types.js';
import { waitForGuest } from '../../host/ssh/wait.js';
import { SUBSYSTEMS, everyOf } from '../../subsystems/index.js';

const CALL = 'exec bash /.stigwright/timer.sh "$@"';
/** Healing may have to fetch a package. */
const HEALING_SECONDS = 900;
const FIRED = 3;

interface Parts {
  guest: Guest;
  log: UndoLog;
  inventory: Inventory;
  images: Images;
  config: { timer_seconds: number; reboot_seconds: number };
}

function files(): string {
  const reloads = SUBSYSTEMS.flatMap(({ activate }) => (activate ? [activate.when.source, activate.script] : []));
  const list = (words: string[]): string => words.map((word) => `${word}\0`).join('');
  const texts = {
    'timer.sh': `${ENGINE}\n${script(import.meta.url, 'timer.sh')}`,
    places: list(everyOf('keeps')),
    reloads: list(reloads),
  };
  return Object.entries(texts)
    .map(([name, text]) => `${name} ${Buffer.from(text).toString('base64')}\n`)
    .join('');
}

export class Timer implements Bracket {
  private pulses?: NodeJS.Timeout;
  /** What has been done since the timer was armed. */
  private unconfirmed: ChangeRecord[] = [];

  constructor(private readonly parts: Parts) {}

  /** A timer that cannot fire is worse than none, so no change is made without one that runs. */
  async install(signal: AbortSignal): Promise<void> {
    const { guest, config } = this.parts;
    if (this.pulses) return;
    const outcome = await guest.run(
      { script: script(import.meta.url, 'install.sh'), input: files(), seconds: 120 },
      signal,
    );
    if (outcome.code !== 0) {
      throw new Refusal(
        `The dead man's timer cannot be installed, so nothing could heal a change that cuts us off: ${outputOf(outcome)}`,
        'It needs systemd, and room to write in / and /etc/systemd/system.',
      );
    }
    this.pulses = setInterval(() => guest.pulse(), Math.min(10, config.timer_seconds / 4) * 1000).unref();
  }

  async before(signal: AbortSignal): Promise<void> {
    if (this.parts.log.armed) return this.whileArmed(['image'], '', signal);
    this.unconfirmed = [];
    await this.arm(['arm', String(this.parts.config.timer_seconds)], '', signal);
  }

  /** Until a change is on record, the timer has only an image of the server from before it, and its footprint. */
  async each(footprint: Footprint, disturbed: boolean, signal: AbortSignal): Promise<void> {
    if (disturbed) await this.whileArmed(['image'], '', signal);
    await this.whileArmed(['expect'], [...footprint.lines, ''].join('\n'), signal);
  }

  /** From here on it has the very operations that the appliance would use. */
  after(_: Applied[], signal: AbortSignal, records: ChangeRecord[]): Promise<void> {
    const { inventory, images } = this.parts;
    this.unconfirmed.push(...records);
    return this.whileArmed(['record'], encode(reverse(this.unconfirmed, inventory, images, true)), signal);
  }

  /** For a boot: unless it lets us in, the server carries these operations out and boots again. Returns any caveat. */
  async beforeBoot(operations: Operation[], newMenu: boolean, signal: AbortSignal): Promise<string> {
    const seconds = String(Math.ceil(this.parts.config.reboot_seconds));
    return this.arm(['arm-boot', seconds, newMenu ? 'yes' : 'no'], encode(operations), signal);
  }

  /** False where the timer has fired. */
  async disarm(signal: AbortSignal): Promise<boolean> {
    const { log } = this.parts;
    const outcome = log.armed ? await this.call(['confirm'], '', signal) : undefined;
    if (outcome?.code === 4) throw new Outage('ssh', `The boot menu could not be put back: ${outputOf(outcome)}`);
    if (outcome && outcome.code !== 0) return false;
    log.armed = false;
    return true;
  }

  async confirm(signal: AbortSignal): Promise<void> {
    if (!(await this.disarm(signal))) throw fired();
  }

  /** Has the unconfirmed change taken back now, or waits until the timer has. Returns what it could not put back. */
  async heal(signal: AbortSignal): Promise<string[]> {
    const { guest, log } = this.parts;
    const heal = (): Promise<Outcome> =>
      guest.run(
        { script: `[[ -d /.stigwright ]] || exit 0; ${CALL}`, args: ['heal'], seconds: HEALING_SECONDS },
        signal,
      );
    const outcome = await heal().catch(async (error: unknown) => {
      if (!(error instanceof Outage || error instanceof Refusal) || signal.aborted) throw error;
      await this.waitOut(signal);
      return heal();
    });
    if (outcome.code !== 0) throw new Outage('ssh', `The dead man's timer did not finish: ${outputOf(outcome)}`);
    log.armed = log.pending = false;
    return linesOf(outcome.stdout);
  }

  /** For a server that has cut us off: returns once the timer has fired, and the server lets us in again. */
  async waitOut(signal: AbortSignal): Promise<void> {
    const { guest, config } = this.parts;
    // Each login that fails until then could count towards locking the account.
    await pause(config.timer_seconds + 20, signal);
    await waitForGuest(guest, HEALING_SECONDS, signal);
  }

  /** One that is armed stays, and fires. One that cannot be reached removes itself after an hour. */
  async remove(): Promise<void> {
    if (!this.pulses) return;
    clearInterval(this.pulses);
    this.pulses = undefined;
    if (!this.parts.log.armed) await this.call(['remove'], '', AbortSignal.timeout(60_000)).catch(() => undefined);
  }

  private async arm(args: string[], input: string, signal: AbortSignal): Promise<string> {
    await this.install(signal);
    this.parts.log.armed = true;
    const outcome = await this.call(args, input, signal);
    if (outcome.code === 0) return outcome.stdout.toString().trim();
    throw new Outage('ssh', `The dead man's timer cannot be armed, so no change was made: ${outputOf(outcome)}`);
  }

  private async whileArmed(args: string[], input: string, signal: AbortSignal): Promise<void> {
    const outcome = await this.call(args, input, signal);
    if (outcome.code === FIRED) throw fired();
    if (outcome.code !== 0)
      throw new Outage('ssh', `The dead man's timer cannot keep its way back: ${outputOf(outcome)}`);
  }

  private call(args: string[], input: string, signal: AbortSignal): Promise<Outcome> {
    return this.parts.guest.run({ script: CALL, args, input, seconds: 600 }, signal);
  }
}

function fired(): Outage {
  return new Outage('ssh', "The server did not hear from us in time, and the dead man's timer took the change back.");
}
