import type { TestView } from '../../oval/types.js';
import { outputOf } from '../../shell.js';
import type { Guest } from '../../target/target.js';
import { audit } from './audit.js';
import { integrityDatabase } from './integrity.js';
import { bootArguments, modules, mounts, sysctl } from './kernel.js';
import type { Gap, View } from './probe.js';
import { services } from './services.js';
import { sshd } from './sshd.js';

const PROBES = [sshd, audit, sysctl, mounts, modules, bootArguments, services, integrityDatabase];

export function viewOf(guest: Guest, files: View['files'], user: string, signal: AbortSignal): View {
  const answers = new Map<string, Promise<string>>();
  const ask = (script: string, ...args: string[]): Promise<string> => {
    const key = JSON.stringify([script, args]);
    const answer =
      answers.get(key) ?? guest.run({ script, args, seconds: 120, maxBytes: 2 ** 22 }, signal).then(outputOf);
    answers.set(key, answer);
    return answer;
  };
  return { files, ask, user };
}

/** Whether what the scanner passed is in effect. `asked` is empty where no probe knows the setting. */
export async function probeEffect(tests: TestView[], view: View): Promise<{ asked: string[]; gaps: Gap[] }> {
  const effect = { asked: [] as string[], gaps: [] as Gap[] };
  for (const probe of PROBES) {
    const found = await probe(tests, view);
    if (!found) continue;
    effect.asked.push(found.asked);
    effect.gaps.push(...found.gaps);
  }
  return effect;
}
