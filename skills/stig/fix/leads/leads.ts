/** Where a fix did not take, an engineer searches the machine for whatever else names the setting. So does this. */
import { type Setback, groupBy, isSecretFile } from '../../../../appliance/sdk.js';
import { linesOf, script, sectionsOf } from '../../host/ssh/scripts.js';
import type { Guest } from '../../host/ssh/types.js';
import { whyGenerated } from '../../subsystems/index.js';
import { isComment, squeeze } from '../../subsystems/lines.js';
import type { Need } from '../needs/need.js';
import { ACCOUNTS } from '../../scap/oval/places.js';

const MENTIONS = script(import.meta.url, 'mentions.sh');
const MOST_LEADS = 6;
const MOST_WORDS = 40;
const LONGEST_LINE = 240;
/** A word that is on more lines than this is too common to point anywhere. */
const COMMON = 14;
/** A lead is weak with less than this share of the best one's score, or in a package's file where the best is not. */
const STRONG = 0.5;
/** Any setting can have these. */
const VALUE = /^(?:|yes|no|true|false|on|off|none|always|never)$/i;
/** These join a setting to its file or its PAM stack, and say nothing of which it is. */
const JOINING = /^(?:include|session|optional|required|requisite|sufficient)$/i;
const COPIES = /\/README[^/]*$|(?:[-~]|\.(?:bak|old|orig|prev|rpm\w+|dpkg-\w+|ucf-\w+))$/;
const SITE_SCRIPTS = /^\/(?:usr\/local\/s?bin|opt|var\/spool\/cron|etc\/(?:cron|rc\.|systemd\/system))/;
/** In a unit, these name others and change nothing about them. */
const INERT = /^(?:After|Before|Description|Documentation)=/;
/** Without it, all else that the included files say would be lost too. */
const INCLUDES = /^(?:[@$]?include\w*|source|\.)[\s(]/i;
const UNIT_FILE = /^\/etc\/systemd\/system\/([^/]+)\.(?:\w+\.d\/|mount$)/;
/** systemd and modprobe skip a file of these folders where /etc has one of its name. */
export const VENDOR_DROP_IN = /^\/usr\/lib(\/(?:systemd\/)?[\w.]+\.d\/[^/]+)$/;

export interface Lead {
  path: string;
  line: string;
  /** A failed service has named it as an error. It is to be mended, and not deleted. */
  faulty?: boolean;
}

export interface Found {
  leads: Lead[];
  /** What a failed unit has logged. */
  complaints: string[];
}

export const isReadyMade = ({ origin }: Setback): boolean => origin !== 'model';

/** It satisfied the scanner, and did not take effect or did not last. */
export const wasDefeated = ({ late, grade }: Setback): boolean => late || (grade?.proof ?? 'scanner') !== 'scanner';

/** What the check looks for, and what the failed changes wrote. */
export function wordsToFind(needs: Need[], setbacks: Setback[]): string[] {
  // A service loads modules and sets parameters as it starts. Those that a fix is about are also in the files that it wrote.
  const isTelling = ({ resource }: { resource: string }): boolean => !/^(?:module|sysctl):/.test(resource);
  // A guess of the model's would only lead back to itself.
  const fixes = setbacks.filter(isReadyMade);
  const effects = (fixes.length > 0 ? fixes : setbacks).flatMap(({ applied }) =>
    applied.effects.filter(isTelling).slice(0, 6),
  );
  const touched = effects.map(({ resource }) => resource.replace(/^\w+:/, '').replace(/\.service$/, ''));
  const added = effects.flatMap(({ diff = '' }) => diff.match(/^\+(?!\+\+).*/gm)?.slice(0, 3) ?? []);
  const written = added.flatMap((line) =>
    isComment(line.slice(1)) ? [] : (line.match(/[A-Za-z/][\w./-]{2,}/g) ?? []),
  );
  const wanted = needs.flatMap(({ keywords, failing }) => failing?.paths.slice(0, 3) ?? keywords);
  // A kernel parameter is also written as a path under /proc/sys.
  const spellings = (word: string): string[] =>
    /^[a-z]+(?:\.\w+)+$/.test(word) ? [word, word.replaceAll('.', '/')] : [word];
  return [...new Set([...wanted, ...written, ...touched].flatMap(spellings))]
    .filter((word) => !VALUE.test(word) && !JOINING.test(word))
    .slice(0, MOST_WORDS);
}

function mayBeEdited({ path, line }: Lead): boolean {
  const closed = isSecretFile(path) || ACCOUNTS.test(path) || COPIES.test(path) || INCLUDES.test(line);
  return !closed && line.length <= LONGEST_LINE && (VENDOR_DROP_IN.test(path) || !whyGenerated({ path, real: path }));
}

export function wholeWord(word: string): RegExp {
  return new RegExp(`(?<!\\w)${word.replace(/\W/g, '\\$&')}(?![\\w/])`, 'i');
}

function naming(word: string): (lead: Lead) => boolean {
  const whole = wholeWord(word);
  const unit = word.replace(/^\//, '').replaceAll('/', '-');
  return ({ path, line }) => UNIT_FILE.exec(path)?.[1] === unit || whole.test(line);
}

/** The known fix takes these lines out itself, so none of them is what defeats it. */
function replacedBy(setbacks: Setback[]): (lead: Lead) => boolean {
  const effects = setbacks.filter(isReadyMade).flatMap(({ applied }) => applied.effects);
  const marked = (mark: string): Set<string> =>
    new Set(
      effects.flatMap(({ resource, diff = '' }) =>
        diff.split('\n').flatMap((line) => (line.startsWith(mark) ? `${resource} ${squeeze(line.slice(1))}` : [])),
      ),
    );
  const [removed, added] = [marked('-'), marked('+')];
  return ({ path, line }) => removed.has(`file:${path} ${line}`) && !added.has(`file:${path} ${line}`);
}

/**
 * The rarer a line's words are, the better. A file that no package brought counts double. A common word counts only in
 * those files, or failing that only in the site's scripts.
 */
export function rank(lines: Lead[], words: string[], packaged: Set<string>, onlyStrong = false): Lead[] {
  const candidates = lines.filter((lead) => mayBeEdited(lead) && !INERT.test(lead.line));
  const isOwn = ({ path }: Lead): boolean => !packaged.has(path);
  const scores = new Map<Lead, number>();
  for (const word of words) {
    const hits = candidates.filter(naming(word));
    const own = hits.filter(isOwn);
    const counted =
      [hits, own, own.filter(({ path }) => SITE_SCRIPTS.test(path))].find(({ length }) => length <= COMMON) ?? [];
    for (const lead of counted) scores.set(lead, (scores.get(lead) ?? 0) + (isOwn(lead) ? 2 : 1) / counted.length);
  }
  const ranked = [...scores].sort(([, a], [, b]) => b - a);
  const [first] = ranked;
  const isStrong = ([lead, score]: [Lead, number]): boolean =>
    first !== undefined && score >= STRONG * first[1] && (isOwn(lead) || !isOwn(first[0]));
  return (onlyStrong ? ranked.filter(isStrong) : ranked).map(([lead]) => lead);
}

/** A weak lead misleads, so after `setbacks` it is held back until a plan of the model's has failed too. */
export async function findLeads(
  guest: Guest,
  words: string[],
  signal: AbortSignal,
  setbacks?: Setback[],
): Promise<Found> {
  if (words.length === 0) return { leads: [], complaints: [] };
  const { stdout } = await guest.run({ script: MENTIONS, args: words, seconds: 180, maxBytes: 4 << 20 }, signal);
  const parts = sectionsOf(stdout);
  const rows = (name: string): string[] => linesOf(parts.get(name) ?? '');
  const leadsIn = (name: string): Lead[] =>
    [...new Set(rows(name))].flatMap((row) => {
      const [, path, line] = /^(\/[^:]+):(.*\S.*)/.exec(row) ?? [];
      return path && line ? { path, line: squeeze(line) } : [];
    });
  const isReplaced = replacedBy(setbacks ?? []);
  const isFirst = setbacks?.every(isReadyMade);
  const lines = leadsIn('lines').filter((lead) => !isReplaced(lead));
  const faulty = leadsIn('faulty').filter(mayBeEdited);
  const leads =
    faulty.length > 0
      ? faulty.map((lead) => ({ ...lead, faulty: true }))
      : rank(lines, words, new Set(rows('packaged')), isFirst);
  return { leads: leads.slice(0, MOST_LEADS), complaints: rows('complaints') };
}

export function describeLeads({ leads, complaints }: Found): string {
  const files = [...groupBy(leads, ({ path }) => path)];
  return [
    ...files.map(([path, own]) => `In ${path}:\n${own.map(({ line }) => `  ${line}`).join('\n')}`),
    ...(complaints.length > 0 ? [`The service has logged:\n  ${complaints.join('\n  ')}`] : []),
  ].join('\n');
}
