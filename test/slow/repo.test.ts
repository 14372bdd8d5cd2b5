import { expect, it } from 'vitest';
import { packagePath } from '../../appliance/support/assets.js';
import { configured } from '../appliance/cli/bin.js';

const ESLINT = `${packagePath('node_modules/.bin/eslint')} --no-config-lookup --rule 'no-var: 2' --rule 'eqeqeq: 2' src`;
/** It names the wrong word and not the right one, which the model has to know. */
const SPELLING = `git grep -nowE 'recieve|adress' | sed -E 's/:([a-z]+)$/: "\\1" is misspelt/'`;

const files = {
  'README.md': '# Shop\n\nYou will recieve a mail for each order.\n\nOrders go to the adress in your account.\n',
  'src/cart.js': [
    'export function total(prices) {',
    '  var sum = 0;',
    '  for (const price of prices) sum += price;',
    '  return sum;',
    '}',
    '',
    'export function isEmpty(prices) {',
    '  return prices.length == 0;',
    '}',
    '',
  ].join('\n'),
};

it('fixes spelling and lint findings in a repository with the real model', async () => {
  const settings = '[model]\nname = "smollm2-1.7b-instruct"\n[limits]\nrounds = 2\ndrafts_per_round = 2';
  const { git, cli, json } = configured(files, settings, `${SPELLING}; ${ESLINT}`);

  const run = await cli('run');
  expect(run.stdout, run.stderr).toMatch(/^Model: smollm2-1\.7b-instruct on \w/);
  const { items } = await json('status');
  const fixed = items.filter(({ state, origin }) => state === 'FIXED' && origin === 'model');
  expect(items).toHaveLength(4);
  expect(fixed.length, run.stdout).toBeGreaterThanOrEqual(3);

  const fixedText = git('show', 'stigwright/fixes:README.md', 'stigwright/fixes:src/cart.js');
  const repairs = ['You will receive a mail', 'to the address in', 'let sum = 0;', 'prices.length === 0;'];
  expect(repairs.filter((repair) => fixedText.includes(repair))).toHaveLength(fixed.length);
  expect(git('status', '--short', '--branch')).toBe('## main\n');
});
