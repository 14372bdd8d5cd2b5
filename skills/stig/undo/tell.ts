/** What a change does, and to whom, in one sentence for a change board. */
import { type Effect, count, oneLine, someOf } from '../../../appliance/sdk.js';
import { SUBSYSTEMS } from '../subsystems/index.js';
import { addedLines, isComment, squeeze } from '../subsystems/lines.js';

const inProse = new Intl.ListFormat('en-GB');
const nameOf = ({ resource }: Effect): string => resource.replace(/^\w+:/, '');
const MOST_FILES = 3;

function edit({ diff, ...effect }: Effect): string[] {
  const [added = [], removed = []] = (['+', '-'] as const).map((sign) =>
    addedLines(diff, sign)
      .filter((line) => !isComment(line))
      .map(squeeze),
  );
  const fresh = added.filter((line) => !removed.includes(line));
  const lines = fresh.length > 0 ? fresh : removed.filter((line) => !added.includes(line));
  const what =
    lines.length > 2 ? count(lines.length, 'line') : inProse.format(lines.map((line) => `"${oneLine(line, 70)}"`));
  if (lines.length === 0) return [];
  return [fresh.length > 0 ? `sets ${what} in ${nameOf(effect)}` : `removes ${what} from ${nameOf(effect)}`];
}

/** Who loses by a new mode, by the bits that it takes away. */
function rights(effects: Effect[]): string[] {
  const changed = effects.filter(
    ({ resource, summary }) => resource.startsWith('file:') && /^(?:mode|owner) /.test(summary),
  );
  const taken = changed.reduce((bits, { summary }) => {
    const [, from = '0', to = '0'] = /^mode (\d+) to (\d+)/.exec(summary) ?? [];
    return bits | (parseInt(from, 8) & ~parseInt(to, 8));
  }, 0);
  const losers = [...(taken & 0o070 ? ['its group'] : []), ...(taken & 0o007 ? ['other accounts'] : [])];
  const loss = losers.length > 0 ? ` (taking rights from ${inProse.format(losers)})` : '';
  return changed.length > 0 ? [`changes the mode or owner of ${someOf(changed.map(nameOf), MOST_FILES)}${loss}`] : [];
}

/** `isDerived` tells a file that only follows from others. */
export function tell(effects: Effect[], isDerived: (path: string) => boolean, affects: string[]): string | undefined {
  const told = SUBSYSTEMS.map((subsystem) => ({ subsystem, clauses: subsystem.tell?.(effects) ?? [] })).filter(
    ({ clauses }) => clauses.length > 0,
  );
  const rest = effects.filter(({ resource }) => !told.some(({ subsystem }) => subsystem.owns.test(resource)));
  const clause = (verb: string, kind: string, summary: RegExp): string[] => {
    const names = rest.filter((one) => one.resource.startsWith(kind) && summary.test(one.summary)).map(nameOf);
    return names.length > 0 ? [`${verb} ${someOf(names, MOST_FILES)}`] : [];
  };
  const edits = rest.filter((effect) => !isDerived(nameOf(effect))).flatMap(edit);
  const clauses = [
    ...clause('installs', 'package:', /^installed/),
    ...clause('removes', 'package:', /^removed/),
    ...told.flatMap((one) => one.clauses),
    ...edits.slice(0, MOST_FILES),
    ...(edits.length > MOST_FILES ? [`edits ${count(edits.length - MOST_FILES, 'more file')}`] : []),
    ...rights(rest),
    ...clause("changes the kernel's", 'sysctl:', /./),
    ...clause('changes the options of', 'mount:', /./),
    ...['start', 'stop', 'restart', 'reload'].flatMap((verb) => clause(`${verb}s`, 'unit:', new RegExp(`^${verb}`))),
  ];
  if (clauses.length === 0) clauses.push(...clause('changes', 'file:', /./));
  const whom = affects.map((one) => one.charAt(0).toLowerCase() + one.slice(1)).join('; ');
  return clauses.length > 0 ? `It ${inProse.format(clauses)}${whom && `, which affects ${whom}`}.` : undefined;
}
