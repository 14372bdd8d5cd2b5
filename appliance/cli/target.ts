/** One target with one skill, and where its state lies. */
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config, TargetConfig } from '../config.js';
import { hasJournal, journalIn } from '../journal/lost.js';
import { unjournalledNotes } from '../journal/notes.js';
import { type State, emptyState } from '../journal/state.js';
import type { Journal } from '../journal/store.js';
import { Refusal } from '../errors.js';
import type { Blobs, Mode, Notes, Opening, Workspace } from '../skill.js';
import type { Schedule } from '../support/schedule.js';
import { answersFor } from '../standing/answers-file.js';
import { doubtsAbout } from '../standing/doubts.js';
import { type TargetStanding, standingOf } from '../standing/standing.js';
import { note } from './output.js';
import { DEFAULT_SKILL, loadSkill, locateSkill, nameOfSkill } from './skills.js';

export interface Target {
  config: Config;
  name: string;
  settings: TargetConfig;
  /** Its number, where this is a rehearsal's record and not the target's own. */
  rehearsal?: number;
  /** The target's, unless this is another skill than its own, or a rehearsal. */
  schedule?: Schedule;
  /** The skill's name. */
  skill: string;
  /** What `loadSkill` takes. */
  located: string;
  /** The skill's own table of the config, not yet checked. */
  table: unknown;
  /** The folder of the journal, its blobs and the heartbeat. */
  home: string;
  journalFile: string;
  /** The folder that the skill keeps for this target. */
  folder: string;
  /** The caller closes it. */
  openWorkspace(blobs: Blobs, flags?: Opening['flags'], mode?: Mode, notes?: Notes): Promise<Workspace>;
  /** Creates the journal where there is none, and closes it after the work. */
  withJournal<T>(work: (journal: Journal) => T | Promise<T>): Promise<T>;
  /** The state as it is now. It needs only the right to read. */
  readState(): Promise<State>;
}

export function targetFolder(config: Config, target: string): string {
  return join(config.state, 'targets', target);
}

/** Also tells whoever asks what the answers file holds that does not count as it is written. */
export function standingNow({ config, name }: Target, state: State): TargetStanding {
  const standing = standingOf(state, answersFor(config.answers, name), Date.now());
  for (const doubt of doubtsAbout(config, name, standing)) note(`Warning: ${doubt}`);
  return standing;
}

/** A config that names no skill and has the table of only one means that one. */
function configuredSkill({ skill, tables }: TargetConfig): string {
  const [first, ...others] = Object.keys(tables);
  return skill ?? (others.length === 0 ? first : undefined) ?? DEFAULT_SKILL;
}

export async function withJournalIn<T>(
  home: string,
  readonly: boolean,
  work: (journal: Journal) => T | Promise<T>,
): Promise<T> {
  const { Journal } = await import('../journal/store.js');
  const journal = new Journal(home, { readonly });
  try {
    return await work(journal);
  } finally {
    journal.close();
  }
}

const REHEARSALS = 'rehearsals';

/** The numbers of a target's rehearsals, in order. */
export function rehearsalsOf({ home }: Target): number[] {
  const folder = join(home, REHEARSALS);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
}

/** `skill` is a built-in name or an absolute path, and overrides the config. Each `rehearsal` has a journal of its own. */
export async function openTarget(
  config: Config,
  settings: TargetConfig,
  skill?: string,
  rehearsal?: number,
): Promise<Target> {
  const own = locateSkill(configuredSkill(settings), dirname(config.file));
  const located = skill ?? own;
  const name = await nameOfSkill(located);
  const home = join(targetFolder(config, settings.name), name, ...(rehearsal ? [REHEARSALS, String(rehearsal)] : []));
  const journalFile = journalIn(home);
  const folder = join(home, 'work');
  const table = settings.tables[name] ?? {};
  return {
    config,
    name: settings.name,
    settings,
    rehearsal,
    schedule: located === own && !rehearsal ? settings.schedule : undefined,
    skill: name,
    located,
    table,
    home,
    journalFile,
    folder,
    async openWorkspace(blobs, flags = {}, mode = undefined, notes = undefined) {
      const { default: loaded } = await loadSkill(located);
      if (mode && !loaded.modes?.includes(mode)) {
        throw new Refusal(`The skill ${name} can neither rehearse nor apply a change set.`, 'Use `run`.');
      }
      if (rehearsal && mode !== 'rehearsal') {
        throw new Refusal("A rehearsal's clone is gone, and only its record can be read.", 'Leave --rehearsal out.');
      }
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const real = rehearsal ? await openTarget(config, settings, skill) : undefined;
      const targetNotes = real && unjournalledNotes((await real.readState()).notes);
      return loaded.open({ config: table, configFile: config.file, folder, blobs, notes, targetNotes, flags, mode });
    },
    withJournal: async (work) =>
      (await import('../upkeep/locks.js')).whileWriting(config.state, settings.name, () =>
        withJournalIn(home, false, work),
      ),
    readState: async () => (hasJournal(home) ? withJournalIn(home, true, ({ state }) => state) : emptyState()),
  };
}
