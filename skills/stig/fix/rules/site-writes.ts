/**
 * Which values in the guest's files our own fixes wrote for a site value. Once the site value is another, those must
 * go, while whatever the site wrote itself stays.
 */
import { scryptSync } from 'node:crypto';
import { type Notes, sha256 } from '../../../../appliance/sdk.js';
import type { Images } from '../../undo/images.js';
import type { FileDelta } from '../../undo/record.js';
import type { FileState } from '../../host/ssh/file-state.js';
import type { UndoLog } from '../../undo/undo-log.js';
import { linesOf } from '../../host/ssh/scripts.js';
import { type Site, isCommand, placeholder } from '../../subsystems/site.js';
import type { Step } from '../../subsystems/steps.js';
import type { TestView } from '../../scap/oval/types.js';
import { type Files, type Gap, linesIn, subjectOf } from '../../subsystems/evidence.js';
import type { SiteLine, SiteValue } from '../../subsystems/subsystem.js';
import { SITE_VALUES, jobCommand } from './site.js';

/** The topic of the notes, whose keys are digests of the values. */
const SITE_WRITES = 'site writes';
/** The key which says that the changes from before these notes were kept have been searched. */
const SEARCHED = 'searched';

interface Parts {
  site: Site;
  images: Pick<Images, 'get'>;
  log: Pick<UndoLog, 'marks' | 'since'>;
  notes: Notes;
  /** For a clone: the notes of the server that it is a clone of. */
  targetNotes?: Pick<Notes, 'read'>;
}

const digestOf = (name: string, value: string): string => sha256(`${name}\n${value}`);
const membersOf = ({ name, several }: SiteValue, site: Site): string[] =>
  (several ? site[name]?.split(',') : [site[name]?.trim() ?? '']) ?? [];
const definitionsOf = (site: Site): SiteValue[] => [
  ...SITE_VALUES.filter(({ name }) => name in site),
  ...Object.keys(site).filter(isCommand).map(jobCommand),
];

export class SiteWrites {
  private readonly keys = new Map<string, string>();

  constructor(private readonly parts: Parts) {}

  notice(_touched?: string[], reversal = false, files: FileDelta[] = []): void {
    if (reversal) return;
    const { site } = this.parts;
    const digests = definitionsOf(site).flatMap((known) =>
      this.added(known, files)
        .filter((value) => membersOf(known, site).includes(value))
        .map((value) => digestOf(known.name, value)),
    );
    if (!digests.every((digest) => this.wasWritten(digest))) this.remember(digests);
  }

  remember(digests: string[]): void {
    const keys = [SEARCHED, ...digests.map((digest) => this.keyOf(digest))];
    this.parts.notes.write(SITE_WRITES, Object.fromEntries(keys.map((key) => [key, true])));
  }

  /** What is still there of earlier values. `site` holds the site values of the rule that these tests are of. */
  leftOver(site: Site, tests: TestView[], files: Files): Gap[] {
    return definitionsOf(site).flatMap((known) => {
      const shapes = known.lines?.filter(({ about }) => about?.test(subjectOf(tests)) ?? true) ?? [];
      return shapes.flatMap((shape) => this.stale(known, shape, files));
    });
  }

  private stale(known: SiteValue, shape: SiteLine, files: Files): Gap[] {
    const { name, several } = known;
    const wanted = membersOf(known, this.parts.site);
    const set = linesIn(files, shape.files).map((one) => ({ ...one, value: shape.value.exec(one.line)?.[1] ?? '' }));
    return set
      .filter(({ value }) => !wanted.includes(value) && this.wasWritten(digestOf(name, value)))
      .map(({ path, line, value }) => {
        const renewed = line.replace(shape.value, (whole) => {
          const at = whole.lastIndexOf(value);
          return whole.slice(0, at) + placeholder(name) + whole.slice(at + value.length);
        });
        const edit: Step = set.some((one) => wanted.includes(one.value))
          ? { step: 'remove_line', path, line }
          : { step: 'set_line', path, replace: line, line: renewed };
        const keep = several ? ` (to keep it, add it to ${name})` : '';
        return {
          text: `${path} still has ${shape.secret ? 'the value' : value}, which a fix wrote for an earlier ${name}${keep}`,
          paths: [path],
          ...(!shape.secret && { line }),
          cure: shape.renew?.(path, value) ?? [edit],
        };
      });
  }

  /** The values of this kind that the changes brought into a file. */
  private added({ lines = [] }: SiteValue, files: FileDelta[]): string[] {
    return lines.flatMap((shape) =>
      files
        .filter(({ path }) => shape.files.test(path))
        .flatMap(({ before, after }) => {
          const had = before ? this.valuesIn(before, shape) : [];
          // With no earlier version to compare, the value may be the site's own.
          return had && after ? (this.valuesIn(after, shape) ?? []).filter((value) => !had.includes(value)) : [];
        }),
    );
  }

  private valuesIn({ digest, kept }: FileState, { value }: SiteLine): string[] | undefined {
    const text = this.parts.images.get(digest, kept)?.toString();
    return text === undefined ? undefined : linesOf(text).flatMap((line) => value.exec(line)?.[1] ?? []);
  }

  private wasWritten(digest: string): boolean {
    const { notes, targetNotes, log } = this.parts;
    if (!notes.read(SITE_WRITES).has(SEARCHED)) {
      const files = log.marks().flatMap((mark) => log.since(mark)?.flatMap((record) => record.files) ?? []);
      this.remember(SITE_VALUES.flatMap((one) => this.added(one, files).map((value) => digestOf(one.name, value))));
    }
    return [notes, targetNotes].some((one) => one?.read(SITE_WRITES).has(this.keyOf(digest)));
  }

  /** A site value may be a secret, and a quick digest would let whoever reads the journal test guesses at it. */
  private keyOf(digest: string): string {
    const key = this.keys.get(digest) ?? scryptSync(digest, SITE_WRITES, 32).toString('hex');
    this.keys.set(digest, key);
    return key;
  }
}
