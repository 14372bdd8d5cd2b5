/**
 * Exchanges the present state for an unpacked backup. Every move is written down before the first is made, so a swap
 * that is cut off is seen by each command, and can be finished.
 */
import { cpSync, existsSync, lstatSync, readFileSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { Refusal, messageOf } from '../errors.js';
import { makeFolder, realPath, replaceFile, syncFolder } from '../support/files.js';

/** With `copy`, the source stays and the destination is replaced in one step, so that neither is ever absent. */
const moves = z.array(z.object({ from: z.string(), to: z.string(), copy: z.boolean().optional() }));
const planSchema = z.object({ aside: z.string(), out: moves, in: moves });

type Plan = z.output<typeof planSchema>;
type Move = Plan['in'][number];

export const stagingIn = (state: string): string => join(state, '.restoring');
const planIn = (state: string): string => join(state, 'restoring.json');
const isThere = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

const WITNESS = 'journal.id';
const CURE = 'give the same `restore` command again, which finishes it.';

export function refuseHalfRestored(state: string): void {
  if (existsSync(planIn(state)))
    throw new Refusal(`A restore of ${state} has not ended.`, `Wait for it. If it was cut off, ${CURE}`);
}

/** A folder that both sides have stays where it is and has its contents exchanged, since it may be a link or a mount. */
function planFor(plan: Plan, staged: string, present: string, aside: string): void {
  if (isFolder(staged) && isFolder(present)) {
    for (const name of new Set([...readdirSync(present), ...readdirSync(staged)]))
      planFor(plan, join(staged, name), join(present, name), join(aside, name));
    return;
  }
  const copy = basename(present) === WITNESS && isThere(staged);
  if (isThere(present)) plan.out.push({ from: present, to: aside, copy });
  if (isThere(staged)) plan.in.push({ from: staged, to: present, copy });
}

function move({ from, to, copy }: Move): void {
  if (!isThere(from)) return;
  if (copy) return replaceFile(to, readFileSync(from));
  makeFolder(dirname(to));
  try {
    renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    if (lstatSync(from).isFile()) replaceFile(to, readFileSync(from));
    else cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    rmSync(from, { recursive: true });
  }
}

function moveAll(list: Move[]): void {
  list.forEach(move);
  new Set(list.flatMap(({ from, to }) => [dirname(from), dirname(to)])).forEach(syncFolder);
}

/** Finishes the swap that is under way, if one is. Returns where it has put what it replaced. */
export function finishSwap(state: string): string | undefined {
  const file = planIn(state);
  if (!existsSync(file)) return undefined;
  try {
    const plan = planSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    moveAll(plan.out);
    // From here on, what lies in those places is the backup's.
    replaceFile(file, JSON.stringify({ ...plan, out: [] }));
    moveAll(plan.in);
    rmSync(file);
    syncFolder(state);
    return existsSync(plan.aside) ? plan.aside : undefined;
  } catch (error) {
    throw new Refusal(`The restore is not finished: ${messageOf(error)}.`, `Put that right, and ${CURE}`);
  }
}

/** `parts` are paths in the state folder. `answers` is the one among them that lies where the config says. */
export function swap(state: string, parts: string[], answers: { part: string; file: string }): string | undefined {
  const aside = join(state, `replaced-${new Date().toISOString().replace(/\W/g, '')}`);
  const plan: Plan = { aside, out: [], in: [] };
  for (const part of parts) {
    const [staged, old] = [join(stagingIn(state), part), join(aside, part)];
    const present = realPath(part === answers.part ? answers.file : join(state, part));
    makeFolder(dirname(present));
    if (part === answers.part) {
      if (existsSync(present)) plan.out.push({ from: present, to: old, copy: true });
      plan.in.push({ from: staged, to: present, copy: true });
      continue;
    }
    for (const ending of part.endsWith('.db') && !isFolder(staged) ? ['', '-wal', '-shm'] : [''])
      planFor(plan, staged + ending, present + ending, old + ending);
  }
  // A service that is running reads no plan. While a journal is away its witness stays, so it is never taken for new.
  const rank = ({ from }: Move): number => ({ [WITNESS]: 0, 'journal.db': 2 })[basename(from)] ?? 1;
  plan.out.sort((a, b) => rank(b) - rank(a));
  plan.in.sort((a, b) => rank(a) - rank(b));
  replaceFile(planIn(state), JSON.stringify(plan));
  return finishSwap(state);
}
