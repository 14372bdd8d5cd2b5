/** All that a change may do, read from its steps and its parsed scripts. */
import type { Change } from '../../../appliance/sdk.js';
import { changeBody, readScript } from './change-body.js';
import { type Effect, effectsOf } from '../shell/programs.js';
import { ANY, pathOf } from '../shell/text.js';
import { type Trace, trace } from '../shell/trace.js';
import { toolsNamed } from '../subsystems/index.js';
import { SHEBANG } from '../subsystems/shell/scripts.js';
import { PLACEHOLDER } from '../subsystems/site.js';
import type { Step } from '../subsystems/steps.js';

export type Wording = Pick<Change, 'text'> & Partial<Change>;

const unreadable = (why: string): Trace => ({ calls: [], unread: [why] });
const calling = (...argv: string[]): Trace => ({ calls: [{ argv, folder: '/' }], unread: [] });

/** A change is read for the gate, for its footprint and for its record, and a long script takes a while to follow. */
const traces = new Map<string, Trace>();

function ofScript(script: string): Trace {
  if (script.startsWith('#!') && !SHEBANG.test(script))
    return unreadable('it is a program in another language than shell');
  const found = traces.get(script) ?? trace(script);
  traces.set(script, found);
  return found;
}

/** A typed step counts as the command that does the same. */
function ofStep(step: Step): Trace {
  switch (step.step) {
    case 'set_line':
    case 'remove_line':
    case 'write_file':
      return calling('>', step.path);
    case 'permissions':
      return calling('chmod', 'u+r', ...step.paths);
    case 'package':
      return calling('apt-get', step.state === 'installed' ? 'install' : 'remove', step.name);
    case 'service':
      return calling('systemctl', step.state === 'restarted' ? 'restart' : 'enable', step.name);
    case 'sysctl':
      return trace(`tee /etc/sysctl.conf /etc/sysctl.d /usr/local/lib/sysctl.d; sysctl ${step.key}=`);
    case 'shell':
      return ofScript(`set -e\n${step.script.replace(PLACEHOLDER, ANY)}`);
  }
}

/** The text of such a change has its secrets taken out, and perhaps more with them. A file that has changed is never run. */
function ofFile(path: string): Trace {
  try {
    return ofScript(readScript(path));
  } catch {
    return unreadable(`its script ${path} cannot be read`);
  }
}

export function traceOfChange({ text, body }: Wording): Trace {
  const known = changeBody.safeParse(body).data ?? { kind: 'script', script: text };
  if (known.kind !== 'steps') return known.kind === 'script' ? ofScript(known.script) : ofFile(known.path);
  const parts = known.steps.map(ofStep);
  return { calls: parts.flatMap(({ calls }) => calls), unread: parts.flatMap(({ unread }) => unread) };
}

export function effectsOfChange(change: Wording): Effect[] {
  const { calls, unread } = traceOfChange(change);
  const effects = calls.flatMap(({ argv, argv: [name = ''], folder }) =>
    toolsNamed(name).some(({ programs }) => programs?.split(' ').includes(name))
      ? []
      : effectsOf(argv).map((effect) => ('path' in effect ? { ...effect, path: pathOf(effect.path, folder) } : effect)),
  );
  return [...effects, ...unread.map((beyond) => ({ beyond }))];
}
