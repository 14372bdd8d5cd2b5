// Prints how each rule of a profile would be treated, with no guest, so that new content can be read before it is run.
// Usage, after `npm run build`: node bench/content/sweep.js CONTENT [PROFILE]
// Compare two releases with diff. Nothing is run: the plans are made for a server whose files are all empty.
import { Planner } from '../../dist/skills/stig/fix/planner.js';
import { Catalogue, testsOf } from '../../dist/skills/stig/fix/rules/catalogue.js';
import { Decisions } from '../../dist/skills/stig/fix/rules/decisions.js';
import { loadContent } from '../../dist/skills/stig/scap/content/load.js';
import { everyOf } from '../../dist/skills/stig/subsystems/index.js';

const [file, profile] = process.argv.slice(2);
if (!file) {
  console.error('Usage: node bench/content/sweep.js CONTENT [PROFILE]');
  process.exit(2);
}

const content = await loadContent({ file, profile });
const { items } = new Catalogue(content);
const decisions = new Decisions({ site: {}, waivers: [], accept_warnings: [] }, content.rules, () => false);
const noFiles = {
  paths: () => [],
  text: () => '',
  value: () => undefined,
  file: () => undefined,
  all: () => new Map(),
};

/** It is only ever asked to read files. */
const guest = {
  async run({ args }) {
    const records = args.filter((path) => !path.includes('*')).map((path) => `${path}\0${path}\0text\0\0`);
    return { code: 0, stdout: Buffer.from(records.join('')), stderr: Buffer.alloc(0) };
  },
};
const siteValues = (rule) => Object.fromEntries(decisions.missingFor(rule).map(({ name }) => [name, `the.${name}`]));
const planner = new Planner({ guest, siteValues, system: () => content.benchmark.title });

function inWords({ step, ...fields }) {
  return [step, ...Object.values(fields).map((value) => JSON.stringify(value).slice(0, 300))].join(' ');
}

async function planFor(rule) {
  const remedy = everyOf('remedies').flatMap((find) => find(testsOf(rule.checks), noFiles));
  if (remedy.length > 0) return ['remedy'];
  const { derived, forReview } = await planner.brief(
    rule,
    { results: [], notInEffect: [] },
    AbortSignal.timeout(60_000),
  );
  if (derived) return ['derived', ...derived.steps.map(inWords)];
  const doubts = forReview.needs.flatMap(({ doubt }) => doubt?.reason ?? []);
  if (doubts.length > 0) return ['example', ...doubts];
  return ['model', ...forReview.needs.map(({ say }) => say.replace(/\s+/g, ' ').slice(0, 200))];
}

for (const rule of content.rules.toSorted((a, b) => a.shortId.localeCompare(b.shortId))) {
  const [origin, ...plan] =
    rule.checks.length > 0 ? await planFor(rule) : [rule.checkScript ? 'checked by a script' : 'no check'];
  const needs = everyOf('facilities').filter(({ neededBy }) => neededBy(testsOf(rule.checks)));
  const facts = [
    `stage ${items.find(({ id }) => id === rule.id).stage}`,
    rule.fix && 'script',
    origin,
    ...needs.map(({ key }) => `needs ${key}`),
    decisions.awaited(rule) && `waits for ${decisions.awaited(rule).key}`,
  ];
  console.log(`${rule.shortId}: ${facts.filter(Boolean).join(', ')}`);
  if (['derived', 'example'].includes(origin) || !rule.fix) for (const line of plan) console.log(`    ${line}`);
}
