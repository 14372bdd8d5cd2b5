/** All that a change may do, read from its steps and its parsed scripts. */
import type { Change } from '../../../appliance/sdk.js';
import { changeBody, readScript } from '../fix/fixes.js';
import { type Effect, effectsOf } from '../shell/programs.js';
import { ANY, pathOf } from '../shell/text.js';
import { type Trace, trace } from '../shell/trace.js';
import { toolsNamed } from '../subsystems/index.js';
import { SHEBANG } from '../subsystems/shell/parse.js';
import { PLACEHOLDER } from '../subsystems/site.js';
import type { Step } from '../subsystems/steps.js';

export type Wording = Pick<Change, 'text'> & Partial<Change>;

const unreadable = (why: string): Trace => ({ calls: [], unread: [why] });
const calling = (...argv: string[]): Trace => ({ calls: [{ argv, folder: '/' }], unread: [] });

function ofScript(script: string): Trace {
  return script.startsWith('#!') && !SHEBANG.test(script)
    ? unreadable('it is a program in another language than shell')
    : trace(script);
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
  const traces = known.steps.map(ofStep);
  return { calls: traces.flatMap(({ calls }) => calls), unread: traces.flatMap(({ unread }) => unread) };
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
