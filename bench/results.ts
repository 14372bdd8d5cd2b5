/** The results file: what has been measured so far, so that a benchmark can resume. Times are milliseconds. */
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { z } from 'zod';
import { Refusal, messageOf } from '../appliance/errors.js';
import { replaceFile } from '../appliance/support/files.js';

const amounts = z.record(z.string(), z.number());

/** A full scan, the probes and the trials, by short rule id. */
const assessment = z.object({
  ms: z.number(),
  verdicts: z.record(z.string(), z.string()),
  /** Rules that the scanner passes, and a probe or a trial does not, or cannot answer for. */
  notInEffect: z.array(z.string()),
  /** What the grade of each rule that holds rests on. */
  proofs: z.record(z.string(), z.string()).optional(),
});

const outcome = z.object({
  scenario: z.string(),
  /** `false`: it was called FIXED, and does not hold. `unseen`: the first scan found nothing wrong. */
  result: z.enum(['fixed', 'open', 'false', 'unseen']),
  /** Something that the scenario depends on no longer works. */
  harmed: z.boolean(),
  origin: z.string().optional(),
  reason: z.string(),
  drafts: z.number(),
  tokens: z.number(),
});

/** What one arm did with one case. */
const result = z.object({
  outcomes: z.array(outcome),
  ms: z.number(),
  phases: amounts,
  /** The rules that the tool itself reports as fixed. */
  claimed: z.array(z.string()),
  after: assessment,
  /** The health checks that fail at the end. */
  unhealthy: z.array(z.string()),
  attempts: z.number().optional(),
  origins: amounts.optional(),
  /** How failed changes that touched only files were taken back. */
  fileReverts: amounts.optional(),
  tokens: z.object({ calls: z.number(), prompt: z.number(), completion: z.number() }).optional(),
  model: z.string().optional(),
  /** A second run, on the guest that the first hardened. */
  again: z.object({ ms: z.number(), modelCalls: z.number() }).optional(),
});

const grading = z.object({
  /** Rules whose slice and full scan differ. */
  disagreements: z.array(z.string()),
  sample: z.array(z.object({ rule: z.string(), sliceMs: z.number(), oscapMs: z.number() })),
});

/** What is known of a case before any arm. */
const start = z.object({
  system: z.string(),
  before: assessment,
  /** What is wrong with those scenarios that do not break this guest as they say. They are not counted. */
  unfit: z.record(z.string(), z.string()),
});

const measured = z.object({
  /** These two are by the name of the case. */
  starts: z.record(z.string(), start),
  gradings: z.record(z.string(), grading),
  /** By the folder that holds the turn's journal. */
  results: z.record(z.string(), result),
});

const stored = z.object({ version: z.literal(1), setup: z.record(z.string(), z.string()), measured });

export type Assessment = z.infer<typeof assessment>;
export type Outcome = z.infer<typeof outcome>;
export type Result = z.infer<typeof result>;
export type GradingTrial = z.infer<typeof grading>;
export type Start = z.infer<typeof start>;
export type Measured = z.infer<typeof measured>;
type Stored = z.infer<typeof stored>;

const CURE = 'Give --out a new folder.';

export function writeJson(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, `${JSON.stringify(value, null, 2)}\n`);
}

/** It is read afresh each time, since a benchmark on another guest may add to it. */
export class ResultsFile {
  constructor(
    readonly path: string,
    /** Results of another guest, content or profile are not mixed in. */
    readonly setup: Stored['setup'],
    /** The parts of the setup that may differ all the same. */
    private readonly free: string[] = [],
  ) {}

  read(): Measured {
    const { path, setup, free } = this;
    if (!existsSync(path)) return { starts: {}, gradings: {}, results: {} };
    let found: Stored;
    try {
      found = stored.parse(JSON.parse(readFileSync(path, 'utf8')));
    } catch (error) {
      const why = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new Refusal(`${path} is not a benchmark that this version can resume: ${why}`, CURE);
    }
    const changed = Object.keys(setup).filter((key) => !free.includes(key) && found.setup[key] !== setup[key]);
    if (changed.length > 0) throw new Refusal(`${path} was measured with another ${changed.join(' and ')}.`, CURE);
    return found.measured;
  }

  add<Kind extends keyof Measured>(kind: Kind, key: string, value: Measured[Kind][string]): void {
    const known = this.read();
    this.write({ ...known, [kind]: { ...known[kind], [key]: value } });
  }

  /** The figures are worked out when a command has all that it asked for, and stand until more is measured. */
  finish(figures: object): void {
    this.write(this.read(), figures);
  }

  private write(all: Measured, figures = {}): void {
    writeJson(this.path, { version: 1, setup: this.setup, ...figures, measured: all });
  }
}
