import { asset } from '../../../../appliance/sdk.js';
import type { Outcome } from './types.js';

/**
 * A script that lies beside a module. The guest has none of our files, so each `source ./NAME.sh` is replaced by that
 * script. Comments are left out, since they would only slow the guest's shell down.
 */
export function script(moduleUrl: string, name: string): string {
  return asset(moduleUrl, name)
    .replace(/^\s*#.*\n/gm, '')
    .replace(/^source (\.\S+\.sh)\n/gm, (_, part: string) => script(new URL(name, moduleUrl).href, part));
}

export function outputOf(outcome: Outcome): string {
  return `${outcome.stdout.toString()}${outcome.stderr.toString()}`.trim();
}

export function linesOf(text: Buffer | string): string[] {
  return text
    .toString()
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Splits output in which each part begins with a line `== name`. */
export function sectionsOf(output: Buffer): Map<string, string> {
  const parts = output.toString().split(/^== (.+)\n/m);
  const sections = new Map<string, string>();
  for (let at = 1; at < parts.length; at += 2) sections.set(parts[at] ?? '', (parts[at + 1] ?? '').trim());
  return sections;
}

/** Both ends of a long text, where the cause and the error usually are. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most / 2)}\n[${text.length - most} characters left out]\n${text.slice(-most / 2)}`;
}
