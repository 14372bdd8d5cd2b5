import { once } from 'node:events';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { loadConfig } from '../../../appliance/config.js';
import { scratch } from '../../skills/repo/sample.js';
import { configured, start } from './bin.js';

const FILES = { 'a.txt': 'fine\n' };
const QUIET = 'alerts.syslog = false';

function conflicted(home) {
  mkdirSync(join(home, 'state'), { recursive: true });
  writeFileSync(join(home, 'state/answers.yaml'), 'version: 1\n<<<<<<< HEAD\nanswers: []\n=======\n>>>>>>> theirs\n');
}

it.each([
  ['a broken answers file', conflicted, ['--no-model'], /answers.yaml cannot be read/],
  [
    "a wrong setting of the skill's",
    (home) => appendFileSync(join(home, 'stigwright.toml'), 'chek = 1\n'),
    ['--no-model'],
    /chek/,
  ],
  ['a missing model', () => {}, [], /gguf|model/i],
])('raises one alarm for a run that %s stops', async (_, spoil, flags, why) => {
  const { home, json } = configured(FILES, QUIET);
  spoil(home);
  expect((await start(home, ['run', ...flags], { STIGWRIGHT_MODELS: home }).ended).code).toBe(1);
  expect((await json('watchdog', '--once')).alarms).toMatchObject([
    { kind: 'never_started', text: expect.stringMatching(why) },
  ]);
});

it('raises one for a rehearsal that fails', async () => {
  const { cli, json } = configured(FILES, QUIET);
  expect((await cli('rehearse', '--no-model')).code).toBe(1);
  expect((await json('watchdog', '--once')).alarms).toMatchObject([{ text: expect.stringContaining('no change set') }]);
});

it('raises none for a dry run, and ends the alarm once a run begins', async () => {
  const { home, cli } = configured(FILES, QUIET);
  const after = async (...flags) => [
    (await cli('run', '--no-model', ...flags)).code,
    (await cli('watchdog', '--once')).code,
  ];
  conflicted(home);
  expect([await after('--dry-run'), await after()]).toEqual([
    [1, 0],
    [1, 2],
  ]);
  writeFileSync(join(home, 'state/answers.yaml'), '');
  expect(await after()).toEqual([0, 0]);
});

it('raises an alarm when the config breaks under a watchdog, since no run can find its journal then', async () => {
  const { home } = configured(FILES, QUIET);
  conflicted(home);
  await start(home, ['run', '--no-model']).ended;
  const { child, ended } = start(home, ['watchdog', '--every', '0.1']);
  onTestFinished(async () => void (child.kill(), await ended));
  await once(child.stdout, 'data');
  appendFileSync(join(home, 'stigwright.toml'), 'expires = 2027-06-31\n');
  expect(String(await once(child.stdout, 'data'))).toMatch(/^ALARM No run can begin: .*invalid date/);
});

function load(text) {
  const file = join(scratch(), 'stigwright.toml');
  writeFileSync(file, text);
  return loadConfig(file, async () => ['stig']);
}

it.each(['2027-06-31', '2027-02-29', '2027-04-31T10:00:00Z', '[{ day = 2027-02-30 }]'])('refuses the day %s', (day) =>
  expect(load(`[[stig.waivers]]\nexpires = ${day}`)).rejects.toThrow(
    /line 2.*invalid date\nGive a day that the calendar/,
  ),
);

it('minds no such day in a text or a comment, nor a leap day', async () => {
  const { targets } = await load('[stig]\nreason = "Ticket 2027-06-31" # 2027-02-30\nexpires = 2028-02-29');
  expect(JSON.stringify(targets[0].tables.stig)).toBe('{"reason":"Ticket 2027-06-31","expires":"2028-02-29"}');
});

it('refuses targets that an answer could not tell apart', () =>
  expect(load('[targets.web]\n[targets.Web]')).rejects.toThrow(/differ only in case/));
