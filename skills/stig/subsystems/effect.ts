import { Outage } from '../../../appliance/sdk.js';
import { outputOf } from '../host/ssh/scripts.js';
import type { Guest } from '../host/ssh/types.js';
import type { TestView } from '../scap/oval/types.js';
import { type Demand, type Gap, type View, NoAnswer } from './evidence.js';
import { SUBSYSTEMS } from './index.js';
import type { Subsystem } from './subsystem.js';

const SECONDS = 180;
/** The shell's codes for a program that is missing, or cannot be run. */
const NOT_RUN = [126, 127];

export interface Viewpoint {
  guest: Guest;
  /** Where `guest` is a clone, what it is a clone of. */
  server?: Guest;
  inventory: View['files'];
  config: { ssh: { user: string }; site: View['site'] };
}

export function asking(guest: Guest, signal: AbortSignal): View['ask'] {
  const answers = new Map<string, Promise<string>>();
  const run = async (script: string, args: string[]): Promise<string> => {
    const outcome = await guest.run({ script, args, seconds: SECONDS, maxBytes: 2 ** 24 }, signal);
    const output = outputOf(outcome);
    const name = script.includes('\n') ? 'a script on the guest' : `\`${script}\``;
    if (outcome.stopped === 'time') throw new NoAnswer(`${name} did not end within ${SECONDS} s`);
    if (outcome.truncated) throw new NoAnswer(`${name} printed too much`);
    if (NOT_RUN.includes(outcome.code)) throw new NoAnswer(`${name} could not be run: ${output.slice(-300)}`);
    if (output === '') throw new NoAnswer(`${name} said nothing, and exited with ${outcome.code}`);
    return output;
  };
  return (script, ...args) => {
    const key = JSON.stringify([script, args]);
    const answer = answers.get(key) ?? run(script, args);
    answers.set(key, answer);
    return answer;
  };
}

export function viewOf({ guest, server, inventory, config }: Viewpoint, signal: AbortSignal): View {
  const [ask, askServer] = [asking(guest, signal), server && asking(server, signal)];
  // The clone is not to be restored because the server is away.
  const unanswered = (error: unknown): never => {
    throw error instanceof Outage ? new NoAnswer(`the server itself does not answer: ${error.message}`) : error;
  };
  return {
    ...{ files: inventory, ask, user: config.ssh.user, site: config.site },
    server: { ask: askServer ? (...question) => askServer(...question).catch(unanswered) : ask },
  };
}

export interface Effect {
  /** Empty where no probe or trial knows the setting. */
  asked: string[];
  /** A trial was among them. */
  tried: boolean;
  gaps: Gap[];
  /** Those that had a say. */
  subsystems: Subsystem[];
}

/** Whether what the scanner passed is in effect, and works. It throws `NoAnswer` where that cannot be known. */
export async function probeEffect(tests: TestView[], view: View, demand: Demand): Promise<Effect> {
  const effect: Effect = { asked: [], tried: false, gaps: [], subsystems: [] };
  for (const kind of ['probes', 'trials'] as const) {
    if (effect.gaps.length > 0) break;
    for (const subsystem of SUBSYSTEMS) {
      for (const probe of subsystem[kind] ?? []) {
        const found = await probe(tests, view, demand);
        if (!found) continue;
        effect.asked.push(found.asked);
        effect.tried ||= kind === 'trials';
        effect.gaps.push(...found.gaps);
        effect.subsystems.push(subsystem);
      }
    }
  }
  return effect;
}
