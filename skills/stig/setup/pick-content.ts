/** Chooses, among the data streams at hand, one that is meant for the guest, and a profile of it. */
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Refusal, note, oneLine } from '../../../appliance/sdk.js';
import { type Benchmark, idOf } from '../scap/content/benchmark.js';
import { shortId } from '../scap/content/ids.js';
import { chooseProfile, profilesOf } from '../scap/content/profile.js';
import { childText } from '../xml/parse.js';
import type { Guest } from '../host/ssh/types.js';
import { contentAdvice, systemOf } from '../host/platform/systems.js';
import type { About } from '../host/platform/identify.js';
import { choose } from './ask.js';
import { platformsOf, readBenchmark, requireFit } from './platform.js';

/** Where the distributions' packages of SCAP Security Guide put it. */
export const SYSTEM_FOLDER = '/usr/share/xml/scap/ssg/content';
const GET_SOME = "Put SCAP Security Guide's ssg-*-ds.xml or DISA's Benchmark zip for the guest's system in";

export function contentFiles(given: string[] | undefined, base: string): string[] {
  const places = given?.map((path) => resolve(path)) ?? [join(base, 'scap'), SYSTEM_FOLDER].filter(existsSync);
  const files = places.flatMap((place) => {
    const found = statSync(place, { throwIfNoEntry: false });
    if (!found) throw new Refusal(`--content: there is no ${place}.`, 'Check the path.');
    const names = found.isDirectory() ? readdirSync(place).filter((name) => /\.(xml|zip)$/i.test(name)) : ['.'];
    return names.sort().map((name) => join(place, name));
  });
  const unique = new Map(files.filter(existsSync).map((file) => [realpathSync(file), file]));
  if (unique.size > 0) return [...unique.values()];
  throw new Refusal('There is no content to choose from.', `${GET_SOME} ${join(base, 'scap')}, or give --content.`);
}

export async function pickContent(
  files: string[],
  guest: Guest,
  about: About,
  signal: AbortSignal,
): Promise<{ file: string; benchmark: Benchmark; fixesFrom?: string }> {
  // SCAP Security Guide's package holds dozens of streams, and each takes seconds to try.
  const own = files.find((file) => basename(file) === systemOf(about('release'))?.stream);
  const isGuide = (file: string): boolean => /^ssg-.*\.xml$/.test(basename(file));
  const fitting = new Map<string, string>();
  const reasons: string[] = [];
  let last: { file: string; benchmark: Benchmark } | undefined;
  for (const file of files.filter((one) => !own || one === own || !isGuide(one))) {
    try {
      const benchmark = await readBenchmark(file);
      if (platformsOf(benchmark).length === 0 && files.length > 1) {
        throw new Refusal(`${file} names no platform, so it is taken only where --content names it alone.`, '');
      }
      await requireFit(benchmark, guest, about, signal);
      fitting.set(file, oneLine(`${childText(benchmark.node, 'title')}, ${childText(benchmark.node, 'version')}`));
      last = { file, benchmark };
    } catch (error) {
      if (!(error instanceof Refusal) || signal.aborted) throw error;
      reasons.push(error.reason.includes(file) ? error.reason : `${file}: ${error.reason}`);
    }
  }
  if (!last) {
    const cure = `${contentAdvice(about('release'))}${GET_SOME} scap/ beside the config, or give --content.`;
    throw new Refusal(`No content fits this guest.\n  ${reasons.join('\n  ')}`, cure);
  }
  for (const reason of reasons) note(`Passed over: ${reason}`);
  const file = await choose('Content that fits the guest', '--content', fitting);
  const fixesFrom = isGuide(file) ? undefined : [...fitting.keys()].find(isGuide);
  return { file, fixesFrom, benchmark: file === last.file ? last.benchmark : await readBenchmark(file) };
}

function usualProfile(benchmark: Benchmark): string | undefined {
  try {
    return shortId(chooseProfile(benchmark, undefined).id);
  } catch (error) {
    if (!(error instanceof Refusal) || profilesOf(benchmark.node).length === 0) throw error;
    return undefined;
  }
}

export async function pickProfile(benchmark: Benchmark, given: string | undefined): Promise<string> {
  if (given !== undefined) return shortId(chooseProfile(benchmark, given).id);
  const offered = profilesOf(benchmark.node).map(
    (node) => [shortId(idOf(node)), oneLine(childText(node, 'title'))] as const,
  );
  return choose('Profile', '--profile', new Map(offered), usualProfile(benchmark));
}
