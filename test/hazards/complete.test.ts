import { readFileSync, readdirSync } from 'node:fs';
import { expect, it } from 'vitest';

const filesIn = (folder: string, ending: string) =>
  readdirSync(new URL(`../${folder}/`, import.meta.url), { recursive: true, encoding: 'utf8' }).filter(
    (name) => name.endsWith(ending) && name !== 'common.sh',
  );
const suites = ['container', 'vm']
  .flatMap((tier) => filesIn(tier, '.test.ts').map((name) => new URL(`../${tier}/${name}`, import.meta.url)))
  .map((file) => readFileSync(file, 'utf8'))
  .join('');

it('every hazard is in a suite that CI runs', () => {
  const named = [...suites.matchAll(/(?:name: |hazard\(|harmless: \[)'([^']+)'/g)].map(([, name]) => name);
  const all = filesIn('hazards', '.sh').sort();
  const run = named.map((name) => all.find((file) => file.startsWith(name)));
  expect(all.filter((file) => !run.includes(file))).toEqual([]);
});

it('and so is every server', () => {
  expect(filesIn('servers', '.sh').filter((file) => !suites.includes(`'${file.replace('.sh', '')}'`))).toEqual([]);
});
