import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { Journal } from '../../../appliance/journal/store.js';
import { sha256 } from '../../../appliance/sdk.js';
import { packagePath } from '../../../appliance/support/assets.js';
import { prune } from '../../../appliance/upkeep/prune.js';
import { SiteWrites } from '../../../skills/stig/fix/rules/site-writes.js';
import { Cures } from '../../../skills/stig/grading/cures.js';
import { migrate } from '../../../skills/stig/migrate.js';
import { Redactor } from '../../../skills/stig/secrets/redactor.js';
import { Repository } from '../../../skills/stig/subsystems/packages/repository.js';
import { loadRecord } from '../../../skills/stig/undo/record.js';
import { UndoLog } from '../../../skills/stig/undo/undo-log.js';
import { scratch, signal } from '../repo/sample.js';
import { filesOf, passed } from './subsystems/view.js';

const site = { time_server: 'fresh' };

function copyOf(release: string, within = '') {
  const home = scratch();
  cpSync(packagePath(`test/fixtures/state-${release}/targets/default/stig/${within}`), home, { recursive: true });
  const work = join(home, 'work');
  mkdirSync(work, { recursive: true });
  /** As each command does. */
  const open = () => {
    const journal = new Journal(home);
    onTestFinished(() => journal.close());
    const { notes, blobs } = journal;
    const log = new UndoLog(notes, blobs);
    const parts = {
      notes,
      cures: new Cures(notes, new Redactor([])),
      siteWrites: new SiteWrites({ site, log, notes }),
    };
    migrate(work, parts);
    return { ...parts, journal, log };
  };
  return { home, work, open };
}

it.each(['', 'rehearsals/1'])('moves the undo log of release b614039 into the journal once: %j', (within) => {
  const { home, work, open } = copyOf('b614039', within);
  const text = readFileSync(join(work, 'undo-log.json'), 'utf8');
  const { present, marks } = JSON.parse(text);
  const before = new Journal(home, { readonly: true });
  const signed = before.chain.tip();
  before.close();

  const { journal } = open();
  expect([readdirSync(work), journal.chain.linkAt(signed.seq).hash]).toEqual([[], signed.hash]);
  // As if the process had died before it deleted the file.
  writeFileSync(join(work, 'undo-log.json'), text);
  expect(open().journal.chain.verify().seq).toBe(signed.seq + 1);

  prune(journal, Infinity, 'kim');
  const log = Object.assign(open().log, { boot: present[0].boot });
  const records = present.map(({ undo }) => loadRecord(journal.blobs, undo));
  expect([log.marks(), log.unbooted()]).toEqual([Object.keys(marks), records]);
  expect(log.marks().map((mark) => log.since(mark))).toEqual([records, []]);
});

it('knows which checkpoints of release b614039 are no snapshots', () => {
  const marksIn = (within) => [...copyOf('b614039', within).open().journal.state.marks];
  expect([marksIn(''), marksIn('rehearsals/1')]).toEqual([
    ['stigwright-d7c9cedc-15-jcf-undo', 'stigwright-d7c9cedc-48-qz9-undo'],
    [],
  ]);
});

it('moves the cures, the missing packages and the site values that were written', async () => {
  const { work, open } = copyOf('8be866c');
  const cure = { step: 'remove_line', path: '/etc/a', line: 'b' };
  const store = (name, content) => writeFileSync(join(work, name), JSON.stringify({ version: 1, ...content }));
  store('cures.json', { rules: { rule: [cure] } });
  store('missing-packages.json', { packages: ['vlock'] });
  store('site-writes.json', { written: [sha256('time_server\nold')] });
  open();
  const { cures, notes, siteWrites } = open();
  const asked = [];
  await new Repository({ run: async ({ args }) => ({ code: asked.push(args) }) }, notes).available(signal);
  const chrony = '/etc/chrony/chrony.conf';
  const left = siteWrites.leftOver(site, [passed(chrony, '')], filesOf({ [chrony]: 'server own\nserver old\n' }));
  expect([readdirSync(work), cures.of('rule'), asked, left]).toMatchObject([
    [],
    [cure],
    [['vlock']],
    [{ line: 'server old' }],
  ]);
});

it.each(['', '{"version":1', '{"version":2}', 'null', '\0\0'])(
  'neither deletes a log that holds %j, nor takes it for empty',
  (text) => {
    const { work, open } = copyOf('b614039');
    writeFileSync(join(work, 'undo-log.json'), text);
    expect(open).toThrow(/undo-log.json cannot be read/);
    expect(readdirSync(work)).toEqual(['undo-log.json']);
  },
);
