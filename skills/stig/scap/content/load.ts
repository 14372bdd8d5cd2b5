import { Refusal, sha256 } from '../../../../appliance/sdk.js';
import { type Benchmark, benchmarksIn, idOf, noBenchmark, rulesOf } from './benchmark.js';
import { borrowFixes } from './borrow.js';
import { checkOf } from './checks.js';
import { awakened } from './dormant.js';
import { requireRule } from './find.js';
import { shortId } from './ids.js';
import { type Input, holding, readInput } from './input.js';
import { type Profile, applyProfile, chooseProfile, idrefs, stigSettings } from './profile.js';
import { buildRule } from './rule.js';
import { slice } from './slice.js';
import { tailor, tailoringFile } from './tailoring.js';
import type { Content, Rule } from './types.js';
import { type SiteValues, withValues } from './values.js';
import { childText } from '../../xml/parse.js';

export { findRule, requireRule } from './find.js';

export interface ContentFiles {
  file: string;
  profile?: string;
  tailoring?: string;
  /** SSG's data stream, whose STIG profile lends fixes to the rules that have none, and grades beside this one. */
  fixesFrom?: string;
  /** Names of its rules that follow another revision of the STIG. */
  outdated?: string[];
  /** They win over the profile and the tailoring. */
  values?: SiteValues;
  /** By short id, values to take in place of the profile's for these rules. A tailoring and `values` win over them. */
  corrections?: (rules: Rule[]) => Map<string, string>;
}

/** The benchmark that the scanner takes by default. */
export function scannable(input: Input): Benchmark {
  const [benchmark] = benchmarksIn(input);
  if (!benchmark) throw noBenchmark(input.source);
  if (benchmark.stream) return benchmark;
  const automated = rulesOf(benchmark).some(({ node }) => checkOf(benchmark.expand(node)));
  throw new Refusal(
    automated
      ? `${input.source} is a bare XCCDF file, whose checks lie in other files.`
      : `${input.source} is a manual STIG: it has no automated checks, so nothing can be scanned with it.`,
    "Give a SCAP data stream: DISA's Benchmark zip, or SCAP Security Guide's ssg-*-ds.xml. A manual STIG goes to --manual, for checklists.",
  );
}

/** What is outdated neither lends a fix nor has a say. */
async function withSecond(
  content: Content,
  { fixesFrom: file, outdated = [], values, corrections }: ContentFiles,
): Promise<Content> {
  if (!file) return content;
  const second = await loadContent({ file, values, corrections });
  const dropped = outdated.flatMap((name) => requireRule(second.rules, name));
  const donors = second.rules.filter((rule) => !dropped.includes(rule));
  return { ...content, rules: borrowFixes(content.rules, donors, file), second };
}

function corrected(benchmark: Benchmark, profile: Profile, { corrections }: ContentFiles): Profile {
  if (!corrections) return profile;
  const settings = applyProfile(benchmark, profile);
  const values = corrections(settings.rules.map((item) => buildRule(benchmark, settings, item)));
  const tailored = new Set(profile.tailored?.changes.map(({ attributes }) => shortId(attributes.idref ?? '')));
  return withValues(benchmark, profile, (id) => (tailored.has(shortId(id)) ? undefined : values.get(shortId(id))));
}

export async function loadContent(files: ContentFiles): Promise<Content> {
  const input = await readInput(files.file, holding('Benchmark'));
  const benchmark = scannable(input);
  const chosen = files.tailoring
    ? tailor(benchmark, await readInput(files.tailoring, holding('Tailoring')), files.profile)
    : chooseProfile(benchmark, files.profile);
  const profile = withValues(benchmark, corrected(benchmark, awakened(benchmark, chosen), files), files.values);
  const settings = applyProfile(benchmark, profile);
  if (settings.rules.length === 0) {
    throw new Refusal(
      `Profile ${profile.id} selects no rule.`,
      'Name another profile, or select rules in the tailoring.',
    );
  }
  const rules = settings.rules.map((item) => buildRule(benchmark, settings, item));
  const xml = Buffer.from(input.text);
  const { node } = benchmark;
  const content: Content = {
    xml,
    digest: sha256(xml),
    scapVersion: benchmark.stream?.version ?? '',
    benchmark: {
      id: idOf(node),
      title: childText(node, 'title'),
      version: childText(node, 'version'),
      platforms: idrefs(node, 'platform').flat(),
    },
    profile: { id: profile.id, title: profile.title },
    tailoring: tailoringFile(profile),
    rules,
    leftOut() {
      const [whole, selected] = [stigSettings(benchmark), new Set(rules.map(({ id }) => id))];
      return whole.rules.filter(({ id }) => !selected.has(id)).map((item) => buildRule(benchmark, whole, item));
    },
    slice: (ruleIds) => slice(benchmark, settings, ruleIds),
  };
  return withSecond(content, files);
}
