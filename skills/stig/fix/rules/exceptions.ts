/** Waivers that are as narrow as a file or a line. The rest of the rule is graded and fixed as usual. */
import type { Waiver } from '../../config.js';
import { isAt } from '../../scap/oval/places.js';
import { type Step, editsFile } from '../../subsystems/steps.js';
import { pathOf } from '../../scap/oval/recorded.js';
import type { FileChange, TestView, World } from '../../scap/oval/types.js';
import type { Files, Gap } from '../../subsystems/evidence.js';
import { splitLines, squeeze } from '../../subsystems/lines.js';

/** /bin and /lib are links into /usr, so a check finds one file under two names. */
const merged = (path: string): string => path.replace(/^\/usr(?=\/(?:s?bin|lib\d*)\/)/, '');

export const isNarrow = ({ files, lines }: Waiver): boolean => files !== undefined || lines !== undefined;

export class Exception {
  readonly words: string[];

  constructor(private readonly waivers: Waiver[]) {
    this.words = waivers.map(({ files = [], lines = [], reason, owner, expires }) => {
      const part = lines.length > 0 ? [lines.map((line) => `"${line}"`).join(', ')] : [];
      return `${[...part, files.join(', ')].filter(Boolean).join(' in ')}, by ${owner} until ${expires}: ${reason}`;
    });
  }

  /** The files that the tests found, as if the waived parts were not there. */
  without(tests: TestView[], files: Files): World {
    const paths = new Set(tests.flatMap((test) => test.items).map(pathOf));
    const changes = [...paths].flatMap((path): [string, FileChange | null][] => {
      if (this.spares(path)) return [[path, null]];
      const lines = splitLines(files.text(path) ?? '');
      const kept = lines.filter((line) => !this.spares(path, line));
      return kept.length < lines.length ? [[path, { text: `${kept.join('\n')}\n` }]] : [];
    });
    return { files: Object.fromEntries(changes) };
  }

  covers({ paths = [], line }: Gap): boolean {
    return paths.some((path) => this.spares(path, line));
  }

  /** The steps without what they would do to the waived parts. */
  sparing(steps: Step[]): Step[] {
    return steps.flatMap((step): Step[] => {
      if (step.step === 'permissions') {
        const paths = step.paths.filter((path) => !this.spares(path));
        return paths.length > 0 ? [{ ...step, paths }] : [];
      }
      const line = step.step === 'set_line' ? step.replace : step.step === 'remove_line' ? step.line : undefined;
      return editsFile(step) && this.spares(step.path, line) ? [] : [step];
    });
  }

  private spares(path: string, line?: string): boolean {
    return this.waivers.some(
      ({ files, lines }) =>
        (files?.some((place) => isAt(merged(path), merged(place))) ?? true) &&
        (lines?.some((waived) => line !== undefined && squeeze(waived) === squeeze(line)) ?? true),
    );
  }
}
