import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { hasJournal } from '../../appliance/journal/lost.js';
import { Journal } from '../../appliance/journal/store.js';
import { packagePath } from '../../appliance/support/assets.js';
import { using } from '../../appliance/support/using.js';
import { Tokens } from '../../appliance/web/tokens.js';
import { storeRecord } from '../../skills/stig/undo/record.js';
import { configured, patch, start } from '../appliance/cli/bin.js';
import { world } from '../appliance/loop/helpers.js';
import { fixable } from '../appliance/loop/world.js';
import { SPELLING, scratch, writeFiles } from '../skills/repo/sample.js';

const HOME = 'state/targets/default/repo';

async function fixed(check = SPELLING) {
  const sample = configured({ 'a.txt': 'teh end\n' }, '', check);
  writeFiles(sample.home, { 'fix.patch': patch('a.txt', 'teh end', 'the end'), 'state/answers.yaml': 'version: 1\n' });
  await sample.cli('run', '--no-model', '--rule', 'a.txt', '--fix', 'fix.patch');
  const at = (...names) => join(sample.home, ...names);
  const members = (file) => execFileSync('tar', ['tzf', at(file)], { encoding: 'utf8' }).split('\n');
  return { ...sample, at, members };
}

const refusal = (words) => ({ code: 1, stderr: expect.stringMatching(words) });

/** On another file system, where the machine has one. */
function otherDisk() {
  if (!fs.existsSync('/dev/shm')) return scratch();
  const folder = fs.mkdtempSync('/dev/shm/stigwright-test-');
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

describe('backup', () => {
  it.each(['state/targets', 'state/targets/default', `${HOME}/blobs`])('holds %s where it is a link', async (path) => {
    const { cli, at, members } = await fixed();
    await cli('backup', '-o', 'plain.tgz');
    const disk = join(otherDisk(), 'moved');
    execFileSync('mv', [at(path), disk]);
    fs.symlinkSync(disk, at(path));
    expect(await cli('backup', '-o', 'linked.tgz')).toMatchObject({ code: 0 });
    expect(members('linked.tgz').sort()).toEqual(members('plain.tgz').sort());

    expect(await cli('restore', 'linked.tgz')).toMatchObject({ code: 0 });
    expect(fs.readlinkSync(at(path))).toBe(disk);
    expect(await cli('undo', 'a.txt')).toMatchObject({ code: 0 });

    fs.renameSync(disk, `${disk}.unmounted`);
    expect(await cli('backup', '-o', 'linked.tgz')).toMatchObject(refusal(/which is not there/));
  });

  it('keeps the last good backup when any blob is emptied, changed or gone', async () => {
    const { cli, json, at } = await fixed();
    await cli('backup', '-o', 'b.tgz');
    const good = fs.readFileSync(at('b.tgz'));
    const blobs = fs.readdirSync(at(HOME, 'blobs')).map((name) => at(HOME, 'blobs', name));
    const harms = [fs.rmSync, fs.truncateSync, (file) => fs.writeFileSync(file, gzipSync('other'))];
    for (const [index, blob] of [...blobs.map((one) => [0, one]), [1, blobs[0]], [2, blobs[0]]]) {
      const data = fs.readFileSync(blob);
      harms[index](blob);
      expect(await cli('backup', '-o', 'b.tgz')).toMatchObject(refusal(blob.slice(-67)));
      fs.writeFileSync(blob, data);
    }
    expect(fs.readFileSync(at('b.tgz'))).toEqual(good);

    fs.rmSync(blobs[0]);
    expect((await json('backup', '-o', 'lossy.tgz', '--accept-losses')).losses).toHaveLength(1);
    expect(await cli('restore', 'lossy.tgz')).toMatchObject(refusal(/nothing was changed: the blob/));
    expect(await cli('restore', 'lossy.tgz', '--accept-losses')).toMatchObject({ code: 0 });
  });

  it('misses the earlier version of a file, which only the record of its change names', async () => {
    const { cli, at } = await fixed();
    const w = world(fixable(1));
    await w.run();
    const digest = using(new Journal(at('state/targets/default/stig')), (journal) => {
      const kept = journal.blobs.put(Buffer.from('as it was'));
      const before = { type: 'f', mode: '0644', owner: '0:0', link: '', digest: kept, kept: true };
      const undo = storeRecord(journal.blobs, { version: 1, files: [{ path: '/etc/a', before }], others: [] });
      const events = [...w.journal.entries()].slice(1).map(({ event }) => event);
      journal.append(...events.map((one) => (one.applied ? { ...one, applied: { ...one.applied, undo } } : one)));
      return kept;
    });
    expect(await cli('backup', '-o', 'b.tgz')).toMatchObject({ code: 0 });
    fs.rmSync(at('state/targets/default/stig/blobs', `${digest}.gz`));
    expect(await cli('backup', '-o', 'b.tgz')).toMatchObject(refusal(`${digest}.gz is missing`));
  });

  it('needs the answers file once an answer has been given, and takes pruned scans for no loss', async () => {
    const { cli, at, commit } = await fixed();
    commit({ 'b.txt': 'teh\n' });
    await cli('scan');
    await cli('run', '--no-model');
    await cli('prune', '--keep-days', '0');
    fs.rmSync(at('state/answers.yaml'));
    expect(await cli('backup', '-o', 'b.tgz')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('no answers'),
    });
    const answer = '{rule: a.txt, status: open, comment: seen, author: kim, answered: 2026-01-01, expires: 2099-01-01}';
    fs.writeFileSync(at('state/answers.yaml'), `version: 1\nanswers:\n  - ${answer}\n`);
    await cli('scan');
    fs.truncateSync(at('state/answers.yaml'));
    expect(await cli('backup', '-o', 'b.tgz')).toMatchObject(refusal(/answers.yaml is empty/));
    fs.rmSync(at('state/answers.yaml'));
    await cli('scan');
    expect(await cli('backup', '-o', 'b.tgz')).toMatchObject(refusal(/answers.yaml is missing/));
  });
});

describe('restore', () => {
  it('revives no revoked token, and ends none that was made since', async () => {
    const { cli, json, at } = await fixed();
    const tokens = (work) => using(new Tokens(at('state')), work);
    const add = (name) => tokens((all) => all.add({ name, role: 'operator' }));
    const made = [add('kim'), add('lee')];
    await cli('backup', '-o', 'b.tgz');
    await cli('token', 'revoke', 'lee');
    made.push(add('max'));
    const working = () => tokens((all) => made.flatMap((token) => all.userOf(token)?.name ?? []));
    expect((await json('restore', 'b.tgz')).tokens).toEqual({ names: ['lee'], restored: false });
    expect(working()).toEqual(['kim', 'max']);

    fs.rmSync(at('state'), { recursive: true });
    expect((await cli('restore', 'b.tgz')).stdout).toContain('those of kim, lee are back');
    expect(working()).toEqual(['kim', 'lee']);
  });

  it.each([['scan'], ['undo', 'a.txt']])('waits for `%s`, whose record it would lose', async (...command) => {
    const folder = scratch();
    const pause = `while [ -e ${folder}/hold ]; do touch ${folder}/held; sleep 0.1; done`;
    const { cli, home } = await fixed(`${pause}; ${SPELLING}`);
    await cli('backup', '-o', 'b.tgz');
    writeFiles(folder, { hold: '' });
    const { ended } = start(home, command);
    try {
      await vi.waitUntil(() => fs.existsSync(join(folder, 'held')), { timeout: 60_000 });
      for (const scope of [[], ['--target', 'default'], ['--memory']])
        expect(await cli('restore', 'b.tgz', ...scope)).toMatchObject(refusal(/Another command is at work/));
      expect(await cli('backup', '-o', 'b.tgz')).toMatchObject({ code: 0 });
    } finally {
      fs.rmSync(join(folder, 'hold'));
    }
    expect((await ended).code).not.toBe(1);
    expect(await cli('restore', 'b.tgz')).toMatchObject({ code: 0 });
  });

  it('leaves the old state, the new one or a refusal with the cure, wherever it is killed', async () => {
    const { cli, home, at } = await fixed();
    await cli('backup', '-o', 'b.tgz');
    await cli('undo', 'a.txt');
    fs.appendFileSync(at('state/answers.yaml'), '# later\n');
    execFileSync('cp', ['-a', at('state'), at('old')]);
    const lastEvent = (folder) =>
      using(new Journal(folder, { readonly: true }), (journal) => [...journal.entries()].at(-1).hash);
    const old = lastEvent(at(HOME));
    const isOld = () => [
      lastEvent(at(HOME)) === old,
      fs.readFileSync(at('state/answers.yaml'), 'utf8').includes('later'),
    ];
    const seen = new Set();
    for (let step = 1; ; step++) {
      execFileSync('sh', ['-c', 'rm -r state && cp -a old state'], { cwd: home });
      const env = {
        KILL_AT: String(step),
        NODE_OPTIONS: `--import=${packagePath('test/appliance/upkeep/killed.mjs')}`,
      };
      if ((await start(home, ['restore', 'b.tgz'], env).ended).code === 0) break;
      // This is all that a running service asks.
      const found = await Promise.resolve(at(HOME)).then(hasJournal).catch(String);
      expect(String(found)).toMatch(/^true$|has had a history/);
      const status = await cli('status');
      if (status.code === 1) {
        expect(status.stderr).toContain('give the same `restore` command again');
        expect(await cli('restore', 'b.tgz')).toMatchObject({ code: 0 });
        expect(isOld()).toEqual([false, false]);
        const [aside] = fs
          .readdirSync(at('state'))
          .filter((name) => name.startsWith('replaced-'))
          .sort();
        expect(lastEvent(at('state', aside, 'targets/default/repo'))).toBe(old);
      }
      seen.add(status.code === 1 ? 'refused' : isOld().join());
    }
    expect([...seen]).toEqual(['true,true', 'refused', 'false,false']);
  });
});
