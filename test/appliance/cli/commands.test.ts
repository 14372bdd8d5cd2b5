import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../appliance/support/assets.js';
import { scratch, writeFiles } from '../../skills/repo/sample.js';
import { commandsIn, configured, patch, start } from './bin.js';

describe.concurrent('the command line', () => {
  it("proves an operator's fix, tells its story, and takes it back", async () => {
    const files = { 'a.txt': 'Read teh \x1b[2J manual.\n', 'b.txt': 'An adress.\n' };
    const { home, git, cli, json } = configured(files);
    writeFiles(home, { 'a.patch': patch('a.txt', 'Read teh \x1b[2J manual.', 'Read the \x1b[2J manual.') });

    const run = await cli('run', '--no-model', '--rule', 'A.TXT', '--fix', 'a.patch');
    expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/FIXED a\.txt@[^]*Fixed: 1 \(1 operator\)/) });
    expect(git('show', 'stigwright/fixes:a.txt')).toContain('Read the');
    expect(await json('status')).toMatchObject({
      run: 1,
      fixedEarlier: 0,
      items: [{ id: expect.stringMatching(/^a\.txt@/), state: 'FIXED', origin: 'operator', attempts: 1 }],
    });

    const { stdout: story } = await cli('explain', 'a.txt');
    expect(story).toMatch(
      /Why it failed: a\.txt:1: misspelt teh[^]*operator: proven[^]*\+Read the \\u001b\[2J[^]*Proof/,
    );
    expect(story).not.toContain('\x1b');

    expect(await json('undo', 'a.txt')).toMatchObject({ applied: { resources: ['a.txt'] } });
    expect(git('diff', 'main', 'stigwright/fixes')).toBe('');
    expect(await json('reopen', 'a.txt')).toEqual({ reopened: [expect.stringMatching(/^a\.txt@/)] });
  });

  it('refuses a missing model before any change, and says so in JSON too', async () => {
    const { git, cli } = configured({ 'a.txt': 'teh\n' }, 'model.file = "gone.gguf"');
    const { code, stdout, stderr } = await cli('run', '--json');
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toEqual({
      error: expect.stringContaining('gone.gguf is missing'),
      cure: expect.any(String),
    });
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(git('branch', '--list')).toBe('* main\n');
  });

  it('takes --fix only with one --rule', async () => {
    const { cli } = commandsIn(scratch());
    expect(await cli('run', '--fix', 'a.patch')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('one --rule'),
    });
  });

  it('exits with 2 from a scan with findings, also when nobody reads its output', async () => {
    const { home } = configured({ 'a.txt': 'teh\n' });
    const { child, ended } = start(scratch(), ['scan', '--config', join(home, 'stigwright.toml')]);
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 2, stderr: '' });
  });

  it("runs and rolls back the manual's example skill from a folder outside the package", async () => {
    const manual = readFileSync(packagePath('docs/skills.md'), 'utf8');
    const [, source, config] = /```js\n([^]*?)```[^]*?```toml\n([^]*?)```/.exec(manual)!;
    const home = scratch();
    writeFiles(home, { 'settings/index.mjs': source, 'stigwright.toml': config, 'app.json': '{"logging":"off"}' });
    const { cli } = commandsIn(home);
    const settings = () => JSON.parse(readFileSync(join(home, 'app.json'), 'utf8'));

    expect(await cli('run', '--no-model', '--dry-run')).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('Set logging to on'),
    });
    expect(settings()).toEqual({ logging: 'off' });
    expect(await cli('run', '--no-model')).toMatchObject({ code: 0 });
    expect(settings()).toEqual({ logging: 'on', protocol: 'tls1.3' });
    expect(await cli('rollback')).toMatchObject({ code: 0 });
    expect(settings()).toEqual({ logging: 'off' });
    expect((await cli('status')).stdout).toContain('since been rolled back');
  });
});
