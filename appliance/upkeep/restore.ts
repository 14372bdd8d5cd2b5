/** Puts a backup's state in place of the present one, which it moves aside and never deletes. */
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { holdAll } from '../changes/decide.js';
import type { Config } from '../config.js';
import { Refusal, messageOf } from '../errors.js';
import { Journal } from '../journal/store.js';
import { makeFolder } from '../support/files.js';
import { withdrawAllApprovals } from '../loop/operations.js';
import { using } from '../support/using.js';
import { holdersIn } from '../web/tokens.js';
import { ANSWERS } from './layout.js';
import { whileRestoring } from './locks.js';
import { type Checking, Losses } from './losses.js';
import { finishSwap, stagingIn, swap } from './swap.js';
import { unpack } from './unpack.js';

export interface Restored {
  created: number;
  /** Paths in the state folder. */
  restored: string[];
  /** Where what they replaced is now. */
  replaced?: string;
  /** The same, of a restore that was cut off and has now been finished. */
  replacedEarlier?: string;
  /** The journals, by folder, that the backup caught in the middle of a run. */
  midRun: string[];
  /** What the backup lacks, where that was accepted. */
  losses: string[];
  /** Who has a token in the backup and had none here, and whether theirs work again. */
  tokens?: { names: string[]; restored: boolean };
}

type Place = Pick<Config, 'state' | 'answers'>;

const TOKENS = 'tokens.db';

/** Returns whether a run was unfinished in it. */
function mark(home: string, from: number, by: string): boolean {
  return using(new Journal(home), (journal) => {
    const outcome = journal.state.run?.outcome;
    journal.append({ type: 'restored', from, by });
    // Any of them may have been rejected since.
    journal.update((state) => [...withdrawAllApprovals(state, by), ...holdAll(state, by, 'The journal was restored')]);
    return journal.state.run?.outcome !== outcome;
  });
}

/** Only the present record knows which tokens were revoked since, so it stays wherever it can be read. */
function tokensAfter(state: string): NonNullable<Restored['tokens']> {
  const [present, backedUp = []] = [holdersIn(state), holdersIn(stagingIn(state))];
  return { names: backedUp.filter((name) => !present?.includes(name)), restored: present === undefined };
}

async function stage(
  state: string,
  file: string,
  by: string,
  only: string | undefined,
  losses: Losses,
): Promise<Omit<Restored, 'replaced'>> {
  const staging = stagingIn(state);
  const wanted = (name: string): boolean => only === undefined || `${name}/`.startsWith(`${only}/`);
  const refused = `${file} cannot be restored, and nothing was changed`;
  const { created, files } = await unpack(file, staging, wanted).catch((error: unknown) => {
    throw new Refusal(
      `${refused}: ${messageOf(error)}.`,
      'Name a file just as `backup` wrote it, and see that the state folder has room for what it holds.',
    );
  });
  const names = Object.keys(files).filter(wanted);
  if (names.length === 0) throw new Refusal(`${file} holds no ${only ?? 'state'}.`, 'Use another backup.');
  const homes = names.filter((name) => name.endsWith('/journal.db')).map(dirname);
  for (const home of homes) await losses.checkHome(join(staging, home), home);
  losses.refuse(refused, 'Use another backup.');
  const midRun = homes.filter((home) => home.split('/').length === 3 && mark(join(staging, home), created, by));
  const tokens = names.includes(TOKENS) ? tokensAfter(state) : undefined;
  const parts = new Set(names.map((name) => name.split('/', name.startsWith('targets/') ? 2 : 1).join('/')));
  if (!tokens?.restored) parts.delete(TOKENS);
  return { created, restored: [...parts], midRun, losses: losses.found, tokens };
}

/** All that the backup holds, or with `only`, that path of the state folder. Nothing is replaced unless all of it is sound. */
export async function restore(
  { state, answers }: Place,
  file: string,
  by: string,
  only?: string,
  checking: Checking = {},
): Promise<Restored> {
  makeFolder(state);
  const clear = (): void => rmSync(stagingIn(state), { recursive: true, force: true });
  return whileRestoring(state, /^targets\/(.+)/.exec(only ?? '')?.[1], async () => {
    const replacedEarlier = finishSwap(state);
    clear();
    const staged = await stage(state, file, by, only, new Losses(checking)).catch((error: unknown) => {
      clear();
      throw error;
    });
    const replaced = swap(state, staged.restored, { part: ANSWERS, file: answers });
    clear();
    return { ...staged, replaced, replacedEarlier };
  });
}
