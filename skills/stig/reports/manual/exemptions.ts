/** When DISA's check text lets a rule be Not Applicable. */

const EXEMPTS = /\bnot applicable\b|\bdoes not apply\b|\bthis (?:\w+ )?is N\/?A\b/i;

/** DISA's words for a component, where they are not its package's name. */
const ALSO_CALLED: [packages: RegExp, words: RegExp][] = [
  [/^(?:gdm|gnome|dconf|xorg|xserver)/, /\b(?:graphical|GUI|GNOME)\b/i],
  [/swan$/, /\bipsec\b/i],
];

export function exemptionsIn(checkText: string): string[] {
  return checkText
    .split('\n')
    .filter((line) => EXEMPTS.test(line))
    .map((line) => line.trim().replace(/^Note: /i, ''));
}

/** The text says when it is a finding, and never that it does not apply. */
export function appliesEverywhere(checkText: string): boolean {
  return /\bfinding\b/.test(checkText) && exemptionsIn(checkText).length === 0;
}

/** Whether the exemption is for a system that lacks this package. One for "no network" does not excuse a missing chrony. */
export function excusesPackage(exemption: string, name: string): boolean {
  const words: string[] = exemption.toLowerCase().match(/\w+/g) ?? [];
  const stem = /\w+/.exec(name.toLowerCase())?.[0] ?? name;
  const named =
    words.includes(stem) || ALSO_CALLED.some(([packages, called]) => packages.test(name) && called.test(exemption));
  return named && /\binstalled\b/i.test(exemption);
}
