/** The words, numbers and times that every page shows in the same way. */
import type { Origin } from '../skill.js';
import type { RuleStatus } from '../standing/standing.js';

/** A class of base.css, which sets the hue of a pill, a bar or a notice. */
export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

export const RULE_TONES: Record<RuleStatus, Tone> = {
  open: 'bad',
  not_reviewed: 'warn',
  not_a_finding: 'good',
  not_applicable: 'plain',
};

export const ORIGINS: Record<Origin, string> = {
  operator: "Operator's own fix",
  proven: 'Fix proven earlier',
  imported: 'Imported from another appliance',
  upstream: "Content's own fix",
  derived: 'Derived from the check',
  model: 'Planned by the model',
  side_effect: 'Side effect of another fix',
};

const numbers = new Intl.NumberFormat('en');

export const number = (value: number): string => numbers.format(value);
export const plural = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const percent = (part: number, whole: number): string =>
  `${Math.min(100, (100 * part) / (whole || 1)).toFixed(2)}%`;
export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
/** `failed_proof` becomes "Failed proof". */
export const words = (name: string): string => capital(name.replaceAll('_', ' '));
/** A page is read in other places than it was made. */
export const utc = (at: number): string => `${new Date(at).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
