import { describe, expect, it, vi } from 'vitest';
import { unjournalledNotes } from '../../../../appliance/sdk.js';
import { appraiseRecord, appraiseWords } from '../../../../skills/stig/undo/appraise.js';
import { UndoLog } from '../../../../skills/stig/undo/undo-log.js';
import { memoryBlobs } from '../../contract.js';

const state = (digest) => ({ type: 'f', mode: '0644', owner: '0:0', link: '', digest });
const edit = (path, from, to) => ({ version: 1, files: [{ path, before: state(from), after: state(to) }], others: [] });

function world() {
  const [notes, blobs] = [unjournalledNotes(), memoryBlobs()];
  const open = (boot = 'first') => Object.assign(new UndoLog(notes, blobs), { boot });
  const change = (log, record) => {
    log.before();
    log.after([{ undo: blobs.put(Buffer.from(JSON.stringify(record))), resources: ['file:x'] }]);
  };
  return { notes, open, change };
}

describe('the undo log', () => {
  const [one, two, three] = [edit('/etc/a', '1', '2'), edit('/etc/a', '2', '3'), edit('/etc/b', '1', '2')];

  it('tells another process what was changed since a mark, and that a change was cut short', () => {
    const { open, change } = world();
    const log = open();
    change(log, one);
    log.mark('m');
    change(log, two);
    log.before();
    expect([open().since('m'), open().pending, open().ancestry('/etc/a', '3')]).toEqual([[two], true, ['3', '2', '1']]);
  });

  it('knows no way back to a mark whose changes a restore has taken away', () => {
    const { open, change } = world();
    const log = open();
    log.mark('start');
    change(log, one);
    log.mark('later');
    log.returnTo('start');
    change(log, three);
    expect([log.since('start'), log.since('later'), log.since('unknown')]).toEqual([[three], undefined, undefined]);
  });

  it('forgets only what no mark needs and a boot has been through', () => {
    const { open, change } = world();
    const first = open();
    first.mark('old');
    change(first, one);
    const second = open('second');
    change(second, two);
    second.mark('new');
    change(second, three);
    second.drop('old');
    expect([second.since('new'), second.unbooted()]).toEqual([[three], [two, three]]);
    expect(second.ancestry('/etc/a', '3')).toEqual(['3', '2']);
  });

  it('writes no more for a late change or mark than for an early one', () => {
    const { notes, open, change } = world();
    const write = vi.spyOn(notes, 'write');
    const log = open();
    for (let at = 0; at < 200; at++) {
      change(log, edit('/etc/a', `${at}`, `${at + 1}`));
      log.mark(`m${at}`);
    }
    expect(Math.max(...write.mock.calls.map(([, values]) => JSON.stringify(values).length))).toBeLessThan(250);
    expect(open().since('m0')).toHaveLength(199);
  });
});

describe('what a change board is told', () => {
  it.each([
    ['dnf -y upgrade', /upgrades packages/],
    ['fips-mode-setup --enable', /boots from/],
    ['find /srv -name .shosts \\\n -delete', /no copy is kept/],
    ['rm -f /home/alice/.rhosts', /no copy is kept/],
    ['# dnf upgrade\nrm -f /etc/hosts.equiv; dnf -y install aide', /^$/],
  ])('of the words %j', (text, why) => {
    expect(appraiseWords({ text }).irreversible ?? '').toMatch(why);
  });

  it("of an edit of sshd's configuration", () => {
    expect(appraiseRecord(edit('/etc/ssh/sshd_config', 'old', 'new'))).toMatchObject({
      restarts: [expect.stringMatching(/^ssh.*reloaded/)],
      affects: [expect.stringContaining('SSH')],
      irreversible: undefined,
      versions: { 'file:/etc/ssh/sshd_config': ['old', 'new'] },
    });
  });

  it('of a package that was upgraded on the way', () => {
    const others = [{ resource: 'package:openssl', before: '3.0.1', after: '3.0.2' }];
    expect(appraiseRecord({ version: 1, files: [], others }).irreversible).toBe('it upgrades openssl');
  });
});
