/** What a system cannot have at all, such as auditing in a container. No fix is tried for the rules that need it. */
import type { Obstacle } from '../../../appliance/sdk.js';
import { linesOf } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import type { TestView } from '../scap/oval/types.js';
import { everyOf } from './index.js';
import { type Facility, waitFor } from './subsystem.js';

export class Lacks {
  private lacking: Facility[] = [];

  /** Asked once, as the work on a target begins. */
  async learn(guest: Guest, signal: AbortSignal): Promise<void> {
    const all = everyOf('facilities');
    const script = all.map(({ absent }, at) => `if ${absent}; then echo ${at}; fi`).join('\n');
    this.lacking = linesOf((await guest.run({ script, seconds: 60 }, signal)).stdout).flatMap(
      (at) => all[Number(at)] ?? [],
    );
  }

  /** For a rule with these tests. A file's mode or owner can be set whether or not anything reads the file. */
  obstacleTo(tests: TestView[]): Obstacle | undefined {
    const own = tests.filter(({ escape }) => !escape);
    const lack = own.some(({ type }) => type !== 'file') && this.lacking.find(({ neededBy }) => neededBy(own));
    if (!lack) return undefined;
    return waitFor(
      `lacks:${lack.key}`,
      `This system cannot have ${lack.what}, as is usual for a container, so no fix could take effect here.`,
      'Meet the rule on the host that runs it, and record that with `answer` or a waiver.',
    );
  }
}
