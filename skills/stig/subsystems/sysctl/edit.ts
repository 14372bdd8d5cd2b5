import { splitLines } from '../lines.js';
import type { StepOf } from '../steps.js';

/** Where a kernel parameter can be set locally. ufw applies its own file after systemd has applied the rest. */
export const SYSCTL_FILES = [
  '/etc/sysctl.conf',
  '/etc/sysctl.d/*.conf',
  '/run/sysctl.d/*.conf',
  '/usr/local/lib/sysctl.d/*.conf',
  '/etc/ufw/sysctl.conf',
];

/** Files apply in order of name, so this one overrides the vendor's. */
const OURS = '/etc/sysctl.d/zz-stigwright.conf';

/** The edits that make a parameter last: each local file that sets it is corrected, so that none sets it back. */
export function sysctlEdits({ key, value }: StepOf<'sysctl'>, texts: Map<string, string>): StepOf<'set_line'>[] {
  const dotted = (name: string): string => name.replaceAll('/', '.');
  const corrections = [...texts].flatMap(([path, text]) =>
    splitLines(path.includes('sysctl') && path !== OURS ? text : '').flatMap((replace) => {
      const [, name = '', present] = /^\s*-?([^\s=#;]+)\s*=\s*(.*?)\s*$/.exec(replace) ?? [];
      if (dotted(name) !== dotted(key) || present === value) return [];
      return [{ step: 'set_line' as const, path, line: `${name}=${value}`, replace }];
    }),
  );
  return [...corrections, { step: 'set_line', path: OURS, line: `${key} = ${value}` }];
}
