import Database from 'better-sqlite3';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { recordOfRun } from '../../appliance/evidence/record.js';
import { Journal } from '../../appliance/journal/store.js';
import { run } from '../../appliance/loop/run.js';
import { undo } from '../../appliance/loop/undo.js';
import { backup } from '../../appliance/upkeep/backup.js';
import { prune } from '../../appliance/upkeep/prune.js';
import { restore } from '../../appliance/upkeep/restore.js';
import { scratch, writeFiles } from '../skills/repo/sample.js';
import { configured, patch } from '../appliance/cli/bin.js';
import { never, world } from '../appliance/loop/helpers.js';
import { fixable, good } from '../appliance/loop/world.js';

const DAY = 86_400_000;

describe('prune', () => {
  /** Each scan's output names its night and its place in that night. */
  async function night(w, number) {
    const parts = w.parts();
    const { survey } = parts.workspace.evaluator;
    let scans = 0;
    parts.workspace.evaluator.survey = async (signal) => ({
      ...(await survey(signal)),
      artifacts: { scan: w.journal.blobs.put(Buffer.from(`${number}.${++scans}`)) },
    });
    w.now += DAY;
    await run(parts, { noModel: true }, never);
  }
  const scansIn = ({ folder, journal }) =>
    readdirSync(join(folder, 'blobs'))
      .map((name) => Number(journal.blobs.get(name.slice(0, 64))))
      .sort((a, b) => a - b);

  it('keeps what an open finding or a present fix rests on, and every entry', async () => {
    const w = world([
      ...fixable(20),
      { id: 'open', passing: true },
      { id: 'late', passing: true, upstream: good('late') },
    ]);
    for (let number = 1; number <= 30; number++) {
      if (number === 5) delete w.target.values.open;
      if (number === 8 || number === 12) delete w.target.values.late;
      await night(w, number);
    }
    const [rows, reader] = [[...w.journal.chain.rows()], new Journal(w.folder, { readonly: true })];
    expect(prune(w.journal, w.now - 2.5 * DAY, 'kim', true).scans).toBe(25);
    expect(scansIn(w)).toHaveLength(33);

    w.reopenJournal();
    const size = statSync(w.journal.chain.file).size + statSync(`${w.journal.chain.file}-wal`).size;
    expect(prune(w.journal, w.now - 2.5 * DAY, 'kim')).toMatchObject({ scans: 25 });
    expect(scansIn(w)).toEqual([1.1, 1.2, 5.1, 12.1, 12.2, 28.1, 29.1, 30.1]);
    expect(statSync(w.journal.chain.file).size).toBeLessThan(size / 2);
    expect([...reader.chain.soundRows()].slice(0, -1)).toEqual(rows);
    reader.close();
    expect(recordOfRun(w.journal, 8).alerts.join()).toContain('PRUNED');
    expect(recordOfRun(w.journal).alerts).toEqual([]);

    await undo(w.parts(), 'item3', 'kim', never);
    await night(w, 31);
    prune(w.journal, w.now, 'kim');
    expect(w.journal.chain.verify().hash).toBe(w.journal.head);
    const db = new Database(w.journal.chain.file);
    expect(() => db.exec('DELETE FROM packs')).toThrow('append-only');
    db.exec('DROP TRIGGER no_unpack; DELETE FROM packs WHERE last = (SELECT min(last) FROM packs)').close();
    expect(() => w.journal.chain.verify()).toThrow('damaged at entry 1');
  });

  it('leaves bundles that verify, also of a run whose scan it has deleted', async () => {
    const { cli, json, commit } = configured({ 'a.txt': 'teh end\n' });
    for (const text of ['teh end\n', 'teh\nteh\n', '\n\nteh\n']) {
      commit({ 'a.txt': text, 'night.txt': text });
      await cli('run', '--no-model');
    }
    expect(await json('prune', '--keep-days', '0')).toMatchObject({ targets: [{ name: 'default', scans: 1 }] });
    expect((await json('report', '--run', '2', '-o', 'old.tar.gz')).alerts.join()).toContain('PRUNED');
    await cli('report', '-o', 'new.tar.gz');
    expect([await json('verify', 'old.tar.gz'), await json('verify', 'new.tar.gz')]).toMatchObject([
      { intact: true },
      { intact: true },
    ]);
  });
});

describe('backup and restore', () => {
  async function backedUp() {
    const sample = configured({ 'a.txt': 'teh end\n' });
    writeFiles(sample.home, {
      'fix.patch': patch('a.txt', 'teh end', 'the end'),
      'state/answers.yaml': 'version: 1\n',
    });
    await sample.cli('run', '--no-model', '--rule', 'a.txt', '--fix', 'fix.patch');
    expect(await sample.cli('backup', '-o', 'state.tar.gz')).toMatchObject({ code: 0 });
    return { ...sample, journal: join(sample.home, 'state/targets/default/repo/journal.db') };
  }

  it('bring a lost journal back so that a fix can be undone, and keep what they replace', async () => {
    const { cli, json, home, journal, git } = await backedUp();
    const good = readFileSync(join(home, 'state.tar.gz'));
    truncateSync(journal);
    expect((await cli('backup', '-o', 'state.tar.gz')).stderr).toContain('has had a history');
    expect(readFileSync(join(home, 'state.tar.gz'))).toEqual(good);

    const { replaced, restored } = await json('restore', 'state.tar.gz', '--target', 'default');
    expect([restored, existsSync(join(replaced, 'targets/default/repo/journal.id'))]).toEqual([
      ['targets/default'],
      true,
    ]);
    expect(await json('status')).toMatchObject({ outcome: 'complete', items: [{ state: 'FIXED' }] });
    expect(await cli('undo', 'a.txt')).toMatchObject({ code: 0 });
    expect(git('show', 'stigwright/fixes:a.txt')).toBe('teh end\n');
    expect((await json('restore', 'state.tar.gz')).restored).toEqual(['targets/default', 'memory.db', 'answers.yaml']);
    expect((await json('restore', 'state.tar.gz', '--memory')).restored).toEqual(['memory.db']);
  });

  it('refuse a backup that is cut off, changed or no backup, and change nothing', async () => {
    const { cli, home } = await backedUp();
    const whole = readFileSync(join(home, 'state.tar.gz'));
    const repacked =
      'mkdir x && cd x && tar xzf ../state.tar.gz && echo "# x" >> answers.yaml && find * -type f | tar czf ../changed.tgz -T -';
    execFileSync('sh', ['-c', `${repacked} && tar czf ../other.tgz -C .. fix.patch`], { cwd: home });
    writeFiles(home, { 'cut.tgz': whole.subarray(0, whole.length - 200), 'empty.tgz': '' });
    const before = readdirSync(join(home, 'state'));
    for (const file of ['cut.tgz', 'changed.tgz', 'other.tgz', 'empty.tgz', 'fix.patch'])
      expect(await cli('restore', file), file).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('nothing was changed'),
      });
    expect(readdirSync(join(home, 'state'))).toEqual(before);
    expect((await cli('backup', '-o', 'state/memory.db')).stderr).toContain('is an input');
  });

  it('are consistent in the middle of a change, and then never rewind a target that has gone on', async () => {
    const [w, state] = [world(fixable(2).map((spec, stage) => ({ ...spec, stage }))), scratch()];
    const [home, file] = [join(state, 'targets/web/sim'), join(scratch(), 'state.tar.gz')];
    const place = { state, answers: join(state, 'answers.yaml'), alerts: { stale_seconds: 300 } };
    w.journal.close();
    w.journal = new Journal(home, { clock: w.clock });
    const parts = w.parts();
    const { apply } = parts.workspace.executor;
    parts.workspace.executor.apply = async (tasks, signal) => {
      if (tasks[0].item === 'item1') await backup(place, file);
      return apply(tasks, signal);
    };
    await run(parts, {}, never);
    w.journal.close();

    expect(await restore(place, file, 'kim')).toMatchObject({ midRun: ['targets/web/sim'] });
    w.journal = new Journal(home, { clock: w.clock });
    expect(await w.run()).toMatchObject({ run: 2, outcome: 'complete', open: 0 });
    expect([w.count('restore'), w.target.values]).toEqual([0, { item0: 'ok', item1: 'ok' }]);
  });
});
