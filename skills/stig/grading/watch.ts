import type { Grade } from '../../../appliance/sdk.js';
import type { Inventory } from '../undo/inventory.js';
import { sameState } from '../undo/record.js';
import type { FileState } from '../host/ssh/file-state.js';
import type { Rule } from '../scap/content/types.js';
import type { Element } from '../xml/parse.js';
import { reads } from '../scap/oval/reads.js';
import { rehearse } from '../scap/oval/rehearse.js';
import type { FileChange, Reads, World } from '../scap/oval/types.js';
import { SUBSYSTEMS } from '../subsystems/index.js';
import type { Subsystem } from '../subsystems/subsystem.js';
import type { Judgement } from './judge.js';

const TYPES: Record<string, FileChange['type']> = { f: 'regular', d: 'directory', l: 'symbolic link' };

interface Known {
  grade?: Grade;
  probedBy?: Subsystem[];
  checks: Reads[];
  conditions: Reads[];
  /** Kept only for a rule that walks the file system. */
  results?: Element[];
  /** The server's files at the time of those results. */
  files?: Map<string, FileState>;
}

const anyTouch = (all: Reads[], resources: string[]): boolean =>
  all.some((one) => resources.some((resource) => one.touches(resource)));

const differences = (then: Map<string, FileState>, now: Map<string, FileState>): string[] =>
  [...new Set([...then.keys(), ...now.keys()])].flatMap((path) =>
    sameState(then.get(path), now.get(path)) ? [] : `file:${path}`,
  );

/** Knows which rules' grades a change can have spoilt. */
export class Watch {
  private readonly known = new Map<string, Known>();

  constructor(
    private readonly rules: Rule[],
    private readonly inventory: Pick<Inventory, 'file' | 'all'>,
  ) {}

  learn(rule: Rule, { grade, probedBy }: Judgement, results: Element[], files: Map<string, FileState>): void {
    // After a restore the rule may apply again, and then what it read before still holds.
    if (grade.verdict === 'not_applicable' && this.known.get(rule.id)?.grade) return;
    const known = this.read(rule, results);
    const walks = known.checks.some((check) => check.walks);
    this.known.set(rule.id, { ...known, grade, probedBy, ...(walks && { results, files }) });
  }

  failed(rule: Rule): boolean {
    return this.known.get(rule.id)?.grade?.verdict === 'fail';
  }

  readsAny(rule: Rule, resources: string[]): boolean {
    return anyTouch(this.of(rule).checks, resources);
  }

  affected(touched: string[], among = this.rules): Rule[] {
    if (touched.length === 0) return [];
    const readable = touched
      .filter((resource) => !/^(?:kernel|packages):/.test(resource))
      .map((resource) => resource.replace(/^unlisted:/, 'file:'));
    // A probe reads more than its check names: a drop-in can override a setting, and a bad rule block another.
    const stirred = SUBSYSTEMS.filter(({ owns, dependsOn }) =>
      touched.some((resource) => owns.test(resource) || dependsOn?.test(resource)),
    );
    const brought = touched.some((resource) => resource.startsWith('package:')) ? this.changesSince() : () => [];
    return among.filter((rule) => {
      const { grade, probedBy, checks, conditions, files } = this.of(rule);
      if (anyTouch(conditions, readable)) return true;
      if (grade?.verdict === 'not_applicable') return false;
      // Nothing says what a script reads.
      if (rule.checkScript) return true;
      if (checks.some(({ walks }) => walks)) return this.needsWalk(rule, [...readable, ...brought(files)]);
      return probedBy?.some((subsystem) => stirred.includes(subsystem)) || anyTouch(checks, readable);
    });
  }

  /**
   * A package's files are in no change's record, so they are found by comparing the server with how it was at a scan.
   * The rules of one scan share the answer.
   */
  private changesSince(): (then?: Map<string, FileState>) => string[] {
    const answers = new Map<Map<string, FileState>, string[]>();
    return (then) => {
      if (!then) return [];
      const answer = answers.get(then) ?? differences(then, this.inventory.all());
      answers.set(then, answer);
      return answer;
    };
  }

  /**
   * A walk is slow, so it is repeated only for files that it reads and that rehearsal cannot clear. What lies in
   * folders that are not listed, and what only a probe would see, is left to the full scan.
   */
  private needsWalk(rule: Rule, touched: string[]): boolean {
    const { grade, checks, results } = this.of(rule);
    const files = touched.filter((resource) => resource.startsWith('file:') && anyTouch(checks, [resource]));
    if (files.length === 0) return false;
    if (grade?.verdict !== 'pass' || !results) return true;
    const world = this.worldOf(files.map((resource) => resource.slice('file:'.length)));
    return rule.checks.some((check) => rehearse(check, results, world).result !== 'pass');
  }

  private worldOf(paths: string[]): World {
    const files = paths.map((path): [string, FileChange | null] => {
      const state = this.inventory.file(path);
      if (!state) return [path, null];
      const [uid, gid] = state.owner.split(':').map(Number);
      return [
        path,
        { type: TYPES[state.type], mode: parseInt(state.mode, 8), uid, gid, ...(state.type === 'f' && { text: null }) },
      ];
    });
    return { files: Object.fromEntries(files), seen: true };
  }

  private of(rule: Rule): Known {
    const known = this.known.get(rule.id) ?? this.read(rule, []);
    this.known.set(rule.id, known);
    return known;
  }

  private read({ checks, conditions }: Rule, results: Element[]): Known {
    return {
      checks: checks.map((check) => reads(check, results)),
      conditions: conditions.map((check) => reads(check, results)),
    };
  }
}
