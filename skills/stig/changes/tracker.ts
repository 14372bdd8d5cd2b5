import type { Applied } from '../../../appliance/skill.js';
import { outputOf, script } from '../shell.js';
import type { Guest } from '../target/target.js';
import { type Member, attribute } from './attribute.js';
import type { Describer } from './describe.js';
import type { Inventory } from './inventory.js';
import { resourcesOf } from './record.js';

const ACTIVATE = script(import.meta.url, 'activate.sh');
export const ACTIVATIONS = Object.entries({
  units: /^file:\/etc\/systemd\/system\/[^/]+(?:\.d\/[^/]+)?$/,
  sshd: /^file:\/etc\/(?:ssh\/|crypto-policies\/back-ends\/opensshserver)/,
  audit: /^file:\/etc\/audit\/rules\.d\/|^kernel:audit$/,
});

export interface Action {
  text: string;
  run(): Promise<Pick<Applied, 'status' | 'output'>>;
}

/** Every write to the guest goes through here, so that each is recorded and those who cache hear of it. */
export class Tracker {
  /** Told the resources that changed, or nothing where anything may have. */
  readonly listeners: { notice(touched?: string[]): void }[] = [];

  constructor(
    private readonly guest: Guest,
    private readonly inventory: Inventory,
    private readonly describer: Describer,
  ) {}

  /** After a restore or a reboot. */
  forget(): void {
    this.inventory.invalidate();
    for (const listener of this.listeners) listener.notice();
  }

  async perform(actions: Action[], signal: AbortSignal): Promise<Applied[]> {
    // What others have changed since the last look must not be charged to these actions, and taken back with them.
    const { at: startedAt } = await this.inventory.lookNear(signal);
    await this.inventory.refresh('wide', signal);
    this.inventory.invalidate();
    const members: (Member & Pick<Applied, 'status' | 'output'>)[] = [];
    for (const action of actions) {
      const outcome = await action.run();
      const { at, ...record } = await this.inventory.lookNear(signal);
      members.push({ ...outcome, record, endedAt: at, text: action.text });
    }
    attribute(members, await this.inventory.lookWide(signal), startedAt);
    const touched = members.flatMap(({ record }) => resourcesOf(record));
    for (const listener of this.listeners) listener.notice(touched);
    for (const [name, pattern] of ACTIVATIONS) {
      const concerned = members.filter(({ record }) => resourcesOf(record).some((resource) => pattern.test(resource)));
      if (concerned.length === 0) continue;
      const complaint = await this.activate(name, signal);
      if (complaint)
        for (const member of concerned) member.output += `\nOn loading the ${name} configuration: ${complaint}`;
    }
    return members.map(({ status, output, record }) => ({ status, output, ...this.describer.describe(record) }));
  }

  private async activate(name: string, signal: AbortSignal): Promise<string> {
    const outcome = await this.guest.run({ script: ACTIVATE, args: [name], seconds: 120 }, signal);
    // What this changed is nobody's fix, and must not be charged to the next one.
    if (name === 'audit') {
      await this.inventory.lookNear(signal);
      await this.inventory.lookAtKernel(signal);
    }
    return outputOf(outcome);
  }
}
