/** What each variable may hold at one point of a script. An array, and the script's arguments as `@`, are lists. */
import { isDeepStrictEqual } from 'node:util';
import { ANY, type Lists, distinct, union } from './text.js';

type Variables = Map<string, Lists>;

export const UNKNOWN: Lists = [[ANY]];
/** Root's shell has these, so they are not empty on a way that skips their assignment. */
const INHERITED = /^(?:HOME|PATH|(?:OLD)?PWD|TMP(?:DIR)?|USER|LOGNAME|MAIL|SHELL|(?:SUDO|XDG|BASH)\w*|_|@)$/;

/** Where several ways through the script meet. */
function merged(...ways: Variables[]): Variables {
  const names = new Set(ways.flatMap((way) => [...way.keys()]));
  const valueOf = (name: string): Lists => {
    const values = [...new Set(ways.map((way) => way.get(name) ?? (INHERITED.test(name) ? UNKNOWN : [[]])))];
    return values.length === 1 && values[0] ? values[0] : union(...values);
  };
  return new Map([...names].map((name) => [name, valueOf(name)]));
}

function changedIn(now: Variables, before: Variables): string[] {
  return [...now].flatMap(([name, value]) => (isDeepStrictEqual(value, before.get(name)) ? [] : name));
}

const PASSES_BEFORE_GIVING_UP = 3;
export const MOST_STEPS = 200_000;

/** Keeps the variables through branches, subshells and loops. Each piece of work returns the lines that it may print. */
export class Ways {
  protected variables: Variables = new Map();
  /** Every value that each variable has had, since a trap may run at any point. */
  protected readonly ever: Variables = new Map();
  /** For each loop and function that is being followed, the variables at each jump out of it. */
  protected readonly jumps: Variables[][] = [];
  protected steps = 0;

  valueOf(name: string): Lists {
    return this.variables.get(name) ?? UNKNOWN;
  }

  protected set(name: string, value: Lists): void {
    this.variables.set(name, value);
    this.ever.set(name, union(this.ever.get(name) ?? (name === 'PWD' ? UNKNOWN : []), value));
  }

  /** In a subshell. */
  protected apart(work: () => string[]): string[] {
    const outer = this.variables;
    this.variables = new Map(outer);
    const lines = work();
    this.variables = outer;
    return lines;
  }

  /** Exactly one of them happens. */
  protected either(...branches: (() => string[])[]): string[] {
    const [before, ends] = [this.variables, [] as Variables[]];
    const lines = branches.flatMap((branch) => {
      this.variables = new Map(before);
      const printed = branch();
      ends.push(this.variables);
      return printed;
    });
    this.variables = merged(...ends);
    return distinct(lines);
  }

  protected maybe(work: () => string[]): string[] {
    return this.either(work, () => []);
  }

  protected catchingJumps(work: () => string[]): string[] {
    this.jumps.push([]);
    const lines = work();
    this.variables = merged(this.variables, ...(this.jumps.pop() ?? []));
    return lines;
  }

  protected repeatedly(pass: () => string[]): string[] {
    for (let count = 1; ; count++) {
      const before = new Map(this.variables);
      const lines = this.maybe(() => this.catchingJumps(pass));
      const changed = changedIn(this.variables, before);
      if (count < PASSES_BEFORE_GIVING_UP ? changed.length === 0 : this.giveUpOn(changed, before)) return lines;
    }
  }

  /** A value that grows with each pass becomes unknown. Says whether all of them were so already. */
  private giveUpOn(changed: string[], before: Variables): boolean {
    for (const name of changed) this.set(name, UNKNOWN);
    return changed.every((name) => before.get(name) === UNKNOWN) || this.steps > MOST_STEPS;
  }
}
