import type { Schema } from '../../../../appliance/sdk.js';
import type { Step } from '../../subsystems/steps.js';

/** One way to meet a need, found without the model. */
export interface Candidate {
  steps: Step[];
  /** The rule's own text gives it, which outranks what is only read from the check. */
  quoted?: boolean;
}

/** One unmet test, in the terms of a plan. */
export interface Need {
  /** For the Worker: what is wanted, and what is there. */
  say: string;
  /** The steps that bear on it. Undefined where no typed step is known to. */
  shapes?: Schema[];
  /** How many steps it takes, if not one. */
  size?: [fewest: number, most: number];
  /** How many parts of the wanted line the check leaves open. */
  blanks?: number;
  candidates: Candidate[];
  /** What picks the relevant sentences out of the rule's text. */
  keywords: string[];
  /** There can be thousands of failing files, so a label stands for them in the model's plan. */
  failing?: { label: string; paths: string[] };
  /** It would make a file, or enable a unit, that neither the guest nor the rule's text knows of. */
  doubtful?: boolean;
  /** The rule's line would pass, but needs a name that only the site knows. No plan may have it as it stands. */
  doubt?: { line: string; section?: string; reason: string };
}
