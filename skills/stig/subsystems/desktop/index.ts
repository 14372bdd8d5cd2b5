import { type Probe, evidenceLines, scriptStep } from '../evidence.js';
import { assigned } from '../lines.js';
import type { Subsystem } from '../subsystem.js';

const DATABASE = /^file:\/etc\/dconf\/db\//;

const IS_CURRENT = 'if [[ -f $1 && ! $2 -nt $1 ]]; then echo current; else echo stale; fi';

/** The desktop reads a database, which is compiled from the files that a check reads. */
const databaseCompiled: Probe = async (tests, view) => {
  const paths = new Set(evidenceLines(tests, /^\/etc\/dconf\/db\/[^/]+\.d\//, view).map(({ path }) => path));
  const gaps = [];
  for (const path of paths) {
    const database = path.replace(/\.d\/.*/, '');
    if ((await view.ask(IS_CURRENT, database, path)) === 'current') continue;
    gaps.push({ text: `${database} was not compiled since ${path} changed`, cure: [scriptStep('dconf update')] });
  }
  return paths.size > 0 ? { asked: "dconf's database", gaps } : undefined;
};

export const desktop: Subsystem = {
  name: 'desktop',
  owns: DATABASE,
  tools: [{ others: 'dconf', changes: DATABASE }],
  affects: 'People at the desktop',
  formats: [{ files: /^\/etc\/dconf\/.*\/locks\//, key: assigned }],
  regenerate: { when: DATABASE, script: 'dconf update' },
  probes: [databaseCompiled],
};
