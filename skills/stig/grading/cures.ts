import { z } from 'zod';
import { distinct } from '../fix/grammar.js';
import { Step, quotesSecret } from '../subsystems/steps.js';
import { Remembered } from '../fix/rules/remembered.js';

const stored = z.object({ version: z.literal(1), rules: z.record(z.string(), z.array(Step)) });

/**
 * By rule, what would have closed the gaps that its fixes left. A failed fix is not tried twice, so a later run could
 * not find them again.
 */
export class Cures {
  private readonly file: Remembered<z.output<typeof stored>>;
  private readonly rules: Map<string, Step[]>;

  constructor(file: string) {
    this.file = new Remembered(file, stored);
    this.rules = new Map(Object.entries(this.file.read()?.rules ?? {}));
  }

  of(rule: string): Step[] {
    return this.rules.get(rule) ?? [];
  }

  add(rule: string, steps: Step[]): void {
    // A cure quotes the guest's own lines and paths, which need not make a valid step, and may hold a secret.
    const all = distinct([
      ...this.of(rule),
      ...steps.filter((step) => Step.safeParse(step).success && !quotesSecret(step)),
    ]);
    if (all.length === this.of(rule).length) return;
    this.rules.set(rule, all);
    this.save();
  }

  forget(rule: string): void {
    if (this.rules.delete(rule)) this.save();
  }

  private save(): void {
    this.file.write({ version: 1, rules: Object.fromEntries(this.rules) });
  }
}
