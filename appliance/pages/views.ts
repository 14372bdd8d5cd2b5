/** What the components of this folder draw. It is plain data, which the terminal prints and the API sends as well. */
import type { Decision } from '../journal/change-set.js';
import type { Attempt } from '../journal/state.js';
import type { Check, Effect, Origin } from '../skill.js';

/** `text` says all of it, for the terminal and the checklists. `words` are a model's own, and no evidence of anything. */
export type Field = { label: string; text: string } & (
  | { form: 'prose' | 'code' | 'words' | 'reference' }
  | { form: 'list'; items: string[] }
  | { form: 'effects'; effects: Effect[] }
  | { form: 'checks'; checks: Check[] }
);

/** A part of a post-mortem. */
export interface Section {
  kind: 'item' | 'attempt' | 'call' | 'refusal' | 'advice' | 'proof';
  title: string;
  attempt?: Pick<Attempt, 'attempt' | 'origin' | 'outcome' | 'run' | 'at'>;
  /** The model's calls that led to it. */
  calls?: Section[];
  fields: Field[];
}

export interface EntryView {
  id: string;
  name: string;
  title: string;
  /** The first of its labelled identifiers. */
  reference: string;
  cat: 1 | 2 | 3 | null;
  /** `included`: `apply` makes it, though nobody has decided on it. `follows`: it has no change of its own. */
  standing: 'applied' | 'approved' | 'rejected' | 'included' | 'held' | 'follows';
  decision?: Decision;
  /** What its changes do, and to whom. Empty where the skill does not say. */
  does: string;
  restarts: string[];
  reboot: boolean;
  irreversible: string | null;
  affects: string[];
  /** The above and the proof, in words. */
  facts: [label: string, text: string][];
  changes: { origin: Origin; text: string; effects: Effect[] }[];
}

export interface SetView {
  id: number;
  at: number;
  subject: string;
  environment: string;
  summary: string[];
  entries: EntryView[];
  open: { name: string; title: string; cat: EntryView['cat']; owner?: string; reason: string }[];
}

export const categoryOf = ({ cat }: Pick<EntryView, 'cat'>): string => (cat ? `CAT ${'I'.repeat(cat)}` : '');
