import type { OvalCheck } from '../oval/types.js';
import { objectsBehind, indexOf, typeOf } from '../oval/document.js';

/** Which kinds of OVAL test the guest's scanner can run. It passes over the others without a word. */
export class Abilities {
  private kinds = new Set<string>();

  /** `table` is the end of what `oscap --version` prints: a family, a kind and a probe on each line. */
  learn(table: string): void {
    this.kinds = new Set([...table.matchAll(/^\S+\s+(\S+)\s+probe_/gm)].map(([, kind = '']) => kind));
  }

  /** Why these checks cannot be run whole, if they cannot. */
  lackFor(checks: OvalCheck[]): string | undefined {
    if (this.kinds.size === 0) return undefined;
    const used = checks.flatMap(({ document, definition }) =>
      (objectsBehind(document, definition) ?? []).map((id) => typeOf(indexOf(document).get(id))),
    );
    const lacking = [...new Set(used)].filter((kind) => !this.kinds.has(kind));
    return lacking.length > 0 ? `OpenSCAP cannot run its ${lacking.join('_test and ')}_test` : undefined;
  }
}
