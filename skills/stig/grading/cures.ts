import { z } from 'zod';
import type { Notes } from '../../../appliance/sdk.js';
import { distinct } from '../fix/grammar.js';
import type { Redactor } from '../secrets/redactor.js';
import { Step, quotesSecret } from '../subsystems/steps.js';

const CURES = 'cures';

/**
 * By rule, what would have closed the gaps that its fixes left. A failed fix is not tried twice, so a later run could
 * not find them again.
 */
export class Cures {
  /** What this process has found, with the cures that are kept from the journal. */
  private readonly found = new Map<string, Step[]>();

  constructor(
    private readonly notes: Notes,
    private readonly redactor: Pick<Redactor, 'text'>,
  ) {}

  of(rule: string): Step[] {
    return this.found.get(rule) ?? z.array(Step).parse(this.notes.read(CURES).get(rule) ?? []);
  }

  add(rule: string, steps: Step[]): void {
    const known = this.of(rule);
    // A cure quotes the guest's own lines and paths, which need not make a valid step, and may hold a secret.
    const all = distinct([...known, ...steps.filter((step) => Step.safeParse(step).success && !quotesSecret(step))]);
    if (all.length === known.length) return;
    this.found.set(rule, all);
    const isHarmless = (value: unknown): boolean => this.redactor.text(String(value)) === String(value);
    this.notes.write(CURES, { [rule]: all.filter((step) => Object.values(step).every(isHarmless)) });
  }

  forget(rule: string): void {
    this.found.delete(rule);
    if (this.notes.read(CURES).has(rule)) this.notes.write(CURES, { [rule]: null });
  }
}
