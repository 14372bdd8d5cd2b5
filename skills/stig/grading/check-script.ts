/** A check that is a script goes on when a program is missing, and then often finds nothing wrong in the empty answer. */
import { linesOf } from '../host/ssh/scripts.js';
import { spelledIn } from '../shell/spelled.js';
import type { View } from '../subsystems/evidence.js';

const MISSING = 'for name; do command -v "$name" >/dev/null || echo "$name"; done; echo "== end"';
/** A function of its own, or a program that it first looks for. */
const PROVIDED_FOR = /(?<=\b(?:function|command -v|which|type(?: -\w)?|hash) +)[\w.+-]+|[\w.+-]+(?= *\(\))/g;

export async function missingPrograms(script: string, view: View): Promise<string[]> {
  const names = new Set(spelledIn(script).commands.map(({ program }) => program));
  for (const [name] of script.matchAll(PROVIDED_FOR)) names.delete(name);
  const answer = await view.ask(MISSING, ...[...names].filter((name) => /^\w[\w.+-]*$/.test(name)));
  return linesOf(answer).filter((name) => names.has(name));
}
