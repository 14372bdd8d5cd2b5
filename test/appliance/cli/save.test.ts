import fs from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { saveReport } from '../../../appliance/evidence/save.js';
import { gitlabConfig } from '../../../appliance/gitlab/config.js';
import { scratch, writeFiles } from '../../skills/repo/sample.js';
import { commandsIn, configured } from './bin.js';
import { night } from '../evidence/night.js';
import { packagePath } from '../../../appliance/support/assets.js';

const modeOf = (path) => (fs.statSync(path).mode & 0o777).toString(8);
const read = (path) => fs.readFileSync(path, 'utf8');
const save = (path, text, saving = {}) => saveReport(path, Buffer.from(text), [], saving);
const refused = { code: 1, stderr: expect.stringContaining('was not replaced') };

afterEach(() => void vi.unstubAllEnvs());

describe('an output', () => {
  it('is private when new, and keeps the rights that its owner has given it since', () => {
    const folder = scratch();
    const [file, bundle] = [join(folder, 'new/a.html'), join(folder, 'bundle')];
    save(file, '1');
    saveReport(bundle, new Map([['scans/a', Buffer.from('1')]]), []);
    expect([file, join(folder, 'new'), bundle, join(bundle, 'scans/a')].map(modeOf)).toEqual([
      '600',
      '700',
      '700',
      '600',
    ]);
    for (const mode of ['640', '400']) {
      fs.chmodSync(file, mode);
      save(file, mode);
      expect([read(file), modeOf(file)]).toEqual([mode, mode]);
    }
    expect(fs.readdirSync(join(folder, 'new'))).toEqual(['a.html']);
  });

  it("replaces neither a changed file, a stranger's, nor one of another kind, unless forced", () => {
    const folder = scratch();
    const [changed, strange, other, link] = ['changed', 'strange', 'other', 'link'].map((name) => join(folder, name));
    save(changed, 'open');
    fs.writeFileSync(changed, 'shut');
    fs.writeFileSync(strange, 'mine', { mode: 0o644 });
    save(other, 'kept', { kind: 'backup' });
    fs.symlinkSync(strange, link);
    for (const file of [changed, strange, other, link]) expect(() => save(file, 'new')).toThrow(/was not replaced/);
    expect([changed, strange, other].map(read)).toEqual(['shut', 'mine', 'kept']);
    expect(fs.readdirSync(folder)).toHaveLength(4);
    save(link, 'new', { force: true });
    expect([read(strange), modeOf(strange)]).toEqual(['new', '600']);
  });

  it('takes the place of an empty file, as from mktemp', () => {
    const file = join(scratch(), 'a');
    fs.writeFileSync(file, '');
    save(file, '1');
    expect(read(file)).toBe('1');
  });

  it('is known again for an account that has no home', () => {
    vi.stubEnv('XDG_STATE_HOME', '/dev/null/none');
    const file = join(scratch(), 'a');
    for (const text of ['1', '2']) save(file, text);
    fs.appendFileSync(file, ' and a note');
    expect(() => save(file, '3')).toThrow(/was not replaced/);
  });
});

describe('the commands', () => {
  it('write each night over their own output, also without a receipt where the file speaks for itself', async () => {
    const { cli, home } = configured({ 'a.txt': 'teh end\n' });
    await cli('run', '--no-model');
    const stranger = commandsIn(home, { XDG_STATE_HOME: scratch() }).cli;
    for (const [command, file] of [
      ['report', 'r.html'],
      ['report', 'r.tar.gz'],
      ['backup', 'b.tar.gz'],
    ]) {
      expect(await stranger(command, '-o', file)).toMatchObject({ code: 0 });
      fs.chmodSync(join(home, file), 0o644);
      await cli('scan');
      expect(await cli(command, '-o', file), file).toMatchObject({ code: 0 });
      expect(modeOf(join(home, file))).toBe('600');
    }
    expect(await cli('report', '-o', 'b.tar.gz')).toMatchObject(refused);
    expect(await cli('backup', '-o', 'r.tar.gz')).toMatchObject(refused);
    fs.appendFileSync(join(home, 'r.html'), '<p>Seen by Kim</p>');
    expect(await cli('report', '-o', 'r.html')).toMatchObject(refused);
    expect(await cli('report', '-o', 'r.html', '--force')).toMatchObject({ code: 0 });
  });

  it("replace last night's checklist, until a person has written in it", async () => {
    const { w, table } = night();
    const home = scratch();
    const waiver = `[[stig.waivers]]\n${stringify(table.waivers[0])}\n`;
    const tonight = async () => {
      await w.run();
      fs.rmSync(join(home, 'state'), { recursive: true, force: true });
      fs.cpSync(w.folder, join(home, 'state/targets/default/stig'), { recursive: true });
    };
    writeFiles(home, { 'stigwright.toml': `[stig.content]\nmanual = "${table.content.manual}"\n${waiver}` });
    const [file, { cli }] = [join(home, 'a.cklb'), commandsIn(home)];
    await tonight();
    await commandsIn(home, { XDG_STATE_HOME: scratch() }).cli('report', '-o', file);
    const first = read(file);
    w.now += 86_400_000;
    await tonight();
    expect(await cli('report', '-o', file)).toMatchObject({ code: 0 });
    expect(read(file)).not.toBe(first);
    const annotated = read(file).replace('"comments": "', '"comments": "Seen by Kim. ');
    fs.writeFileSync(file, annotated);
    expect(await cli('report', '-o', file)).toMatchObject(refused);
    expect(await commandsIn(home, { XDG_STATE_HOME: scratch() }).cli('report', '-o', file)).toMatchObject(refused);
    expect(read(file)).toBe(annotated);
  });

  it('replace no input even when forced, and no other file unless forced', async () => {
    const { cli, home } = commandsAfterStigRun();
    for (const command of [['export'], ['lessons', 'export'], ['answers', 'export'], ['backup']]) {
      expect(await cli(...command, '-o', 'answers.yaml', '--force')).toMatchObject({
        stderr: expect.stringContaining('is an input'),
      });
      expect(await cli(...command, '-o', 'notes.yaml')).toMatchObject(refused);
    }
    expect(['answers.yaml', 'notes.yaml'].map((name) => read(join(home, name)))).toEqual(['version: 1\n', 'mine']);
    expect(await cli('export', '-o', 'notes.yaml', '--force')).toMatchObject({ code: 0 });
  });
});

function commandsAfterStigRun() {
  const home = scratch();
  fs.cpSync(packagePath('test/fixtures/state-8be866c'), join(home, 'state'), { recursive: true });
  writeFiles(home, {
    'stigwright.toml': 'answers = "answers.yaml"\n',
    'answers.yaml': 'version: 1\n',
    'notes.yaml': 'mine',
  });
  return { home, ...commandsIn(home) };
}

it.each([
  ['https://gitlab.example.mil', true],
  ['http://localhost:8080', true],
  ['http://127.0.0.2', true],
  ['http://[::1]:8080/', true],
  ['http://gitlab.example.mil', false],
  ['HTTP://10.0.0.5', false],
  ['http://127.0.0.1.example.mil', false],
  ['http://localhost@example.mil', false],
  ['gitlab', false],
])('gitlab.url %s is taken: %s', (url, taken) => {
  expect(gitlabConfig.safeParse({ url, project: 'a/b', token_file: 't' }).success).toBe(taken);
});
