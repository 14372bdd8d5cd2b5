/** All that a change may do, read from its steps and its parsed scripts. */
import type { Change } from '../../../appliance/sdk.js';
import { changeBody, readScript } from '../fix/fixes.js';
import { PLACEHOLDER } from '../subsystems/site.js';
import type { Step } from '../subsystems/steps.js';
import { SHEBANG } from '../subsystems/shell/parse.js';
import { type Effect, effectsOf } from './programs.js';
import { ANY, pathOf } from './text.js';
import { trace } from './trace.js';

function ofScript(script: string): Effect[] {
  if (script.startsWith('#!') && !SHEBANG.test(script))
    return [{ beyond: 'it is a program in another language than shell' }];
  const { calls, unread } = trace(script);
  const effects = calls.flatMap(({ argv, folder }) =>
    effectsOf(argv).map((effect) => ('path' in effect ? { ...effect, path: pathOf(effect.path, folder) } : effect)),
  );
  return [...effects, ...unread.map((beyond) => ({ beyond }))];
}

function ofStep(step: Step): Effect[] {
  switch (step.step) {
    case 'set_line':
    case 'remove_line':
    case 'write_file':
      return [{ does: 'write', path: step.path }];
    case 'permissions':
      return step.paths.map((path) => ({ does: 'set rights', path }));
    case 'shell':
      return ofScript(`set -e\n${step.script.replace(PLACEHOLDER, ANY)}`);
    case 'package':
    case 'service':
    case 'sysctl':
      return [];
  }
}

/** The text of such a change has its secrets taken out, and perhaps more with them. A file that has changed is never run. */
function ofFile(path: string): Effect[] {
  try {
    return ofScript(readScript(path));
  } catch {
    return [{ beyond: `its script ${path} cannot be read` }];
  }
}

export function effectsOfChange({ text, body }: Pick<Change, 'text'> & Partial<Change>): Effect[] {
  const known = changeBody.safeParse(body).data ?? { kind: 'script', script: text };
  if (known.kind === 'steps') return known.steps.flatMap(ofStep);
  return known.kind === 'script' ? ofScript(known.script) : ofFile(known.path);
}
