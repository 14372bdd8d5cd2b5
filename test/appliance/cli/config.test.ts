import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { chooseTarget, loadConfig } from '../../../appliance/config.js';
import { lastDue, nextTime, scheduleConfig } from '../../../appliance/support/schedule.js';
import { printable } from '../../../appliance/support/text.js';
import { scratch, writeFiles } from '../../skills/repo/sample.js';

const home = scratch();

function load(text: string | Buffer) {
  writeFiles(home, { 'stigwright.toml': text });
  return loadConfig(join(home, 'stigwright.toml'), async () => ['stig', 'repo']);
}

describe('the config', () => {
  it('has one target and defaults for everything', async () => {
    expect(await load('')).toMatchObject({
      state: join(home, 'state'),
      targets: [{ name: 'default', approval: 'none', limits: { rounds: 5 } }],
    });
  });

  const windows = 'approval = "model"\r\n[repo]\r\npath = "café"\r\n';
  it.each([
    ['UTF-8 with a byte-order mark', Buffer.from(`\ufeff${windows}`)],
    ['UTF-16LE', Buffer.from(`\ufeff${windows}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\ufeff${windows}`, 'utf16le').swap16()],
    ['UTF-16 with no mark', Buffer.from(windows, 'utf16le')],
  ])('reads as saved in %s', async (_, bytes) => {
    expect((await load(bytes)).targets).toMatchObject([{ approval: 'model', tables: { repo: { path: 'café' } } }]);
  });

  it("merges each target's tables over the top level", async () => {
    const config = await load(`
      limits = { rounds = 3 }
      stig.ssh = { user = "op", host = "none" }
      targets.web = { stig.ssh.host = "web", limits.batch_size = 2 }
      targets.db = { approval = "model" }`);
    expect(chooseTarget(config, 'web')).toMatchObject({
      approval: 'none',
      limits: { rounds: 3, batch_size: 2 },
      tables: { stig: { ssh: { user: 'op', host: 'web' } } },
    });
    expect(() => chooseTarget(config, undefined)).toThrow('--target: web, db');
  });

  it.each([
    ['[modle]', 'modle is not a setting. Did you mean model?'],
    ['[model]\ncontextTokens = 1', 'model.contextTokens is not a setting. Did you mean context_tokens?'],
    ['[targets.web.limits]\nround = 1', 'targets.web.limits.round is not a setting. Did you mean rounds?'],
    ['[targets.web.stg]', 'targets.web.stg is not a setting. Did you mean stig?'],
    ['[targets."../web"]', "a target's name"],
    ['[schedule]', 'schedule.at: this setting is missing'],
    ['schedule.at = "25:00"', 'a time of day'],
    ['limits.rounds = "5"', 'limits.rounds'],
    ['version = 2', 'only version 1'],
    [Buffer.from('state = "caf\xe9"', 'latin1'), 'neither UTF-8 nor UTF-16'],
  ])('refuses %s', async (text, message) => {
    await expect(load(text)).rejects.toThrow(message);
  });

  it('names the line of a syntax error without quoting it', async () => {
    const { message } = await load('\npassword = hunter22').catch((error) => error);
    expect(message).toContain('line 2');
    expect(message).not.toContain('hunter22');
  });
});

describe('times of day', () => {
  const wednesdayNoon = new Date(2025, 0, 8, 12).getTime();

  it('mean the next such time', () => {
    expect(new Date(nextTime('06:00', wednesdayNoon))).toEqual(new Date(2025, 0, 9, 6));
    expect(new Date(nextTime('13:30', wednesdayNoon))).toEqual(new Date(2025, 0, 8, 13, 30));
  });

  it('fall due only on the scheduled days', () => {
    const schedule = scheduleConfig.parse({ at: '22:00', days: ['Wed'] });
    expect(new Date(lastDue(schedule, wednesdayNoon)!)).toEqual(new Date(2025, 0, 1, 22));
  });
});

it('spells out control characters, and JSON still means the same', () => {
  const text = 'a\x1b[2J\r\x9b\u202e';
  expect(printable(text)).toBe('a\\u001b[2J\\u000d\\u009b\\u202e');
  expect(JSON.parse(printable(JSON.stringify(text)))).toBe(text);
});
