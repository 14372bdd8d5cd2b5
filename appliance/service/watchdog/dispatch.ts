/** Sends each alarm once by each channel, and keeps trying a channel until it has taken it. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Config } from '../../config.js';
import { messageOf } from '../../errors.js';
import { replaceFile } from '../../support/files.js';
import { execute } from '../../support/process.js';
import { oneLine, printable } from '../../support/text.js';
import type { Alarm } from './watch.js';

const entrySchema = z.object({
  key: z.string(),
  kind: z.string(),
  target: z.string(),
  text: z.string(),
  /** The channels that have yet to take it, and those whose failure has been reported. */
  owed: z.array(z.enum(['syslog', 'command'])),
  reported: z.array(z.string()),
});
const ledgerSchema = z.object({ version: z.literal(1), alarms: z.array(entrySchema) });

type Entry = z.output<typeof entrySchema>;
type Channel = Entry['owed'][number];

const LOGGER = ['logger', '--tag', 'stigwright', '--priority', 'daemon.crit', '--socket-errors=on'];

export interface Round {
  /** Those that were not known before. */
  raised: Alarm[];
  failures: string[];
  /** The operator's command has yet to take an alarm. */
  undelivered: boolean;
}

export class Dispatcher {
  private readonly file: string;
  private entries: Entry[];

  /** Watchdogs of single targets keep their records apart. */
  constructor(
    private readonly config: Config,
    onlyTarget?: string,
  ) {
    this.file = join(config.state, onlyTarget === undefined ? 'alarms.json' : `alarms-${onlyTarget}.json`);
    this.entries = this.load();
  }

  async dispatch(standing: Alarm[]): Promise<Round> {
    const before = JSON.stringify(this.entries);
    const { syslog, command } = this.config.alerts;
    const channels = (['syslog', 'command'] as const).filter((channel) => (channel === 'syslog' ? syslog : command));
    const raised = standing.filter(({ key }) => !this.entries.some((entry) => entry.key === key));
    this.entries.push(...raised.map((alarm) => ({ ...alarm, owed: [...channels], reported: [] })));

    const failures: string[] = [];
    for (const entry of this.entries) entry.owed = entry.owed.filter((channel) => channels.includes(channel));
    for (const channel of channels) failures.push(...(await this.drain(channel)));
    this.entries = this.entries.filter(
      ({ key, owed }) => owed.length > 0 || standing.some((alarm) => alarm.key === key),
    );
    if (JSON.stringify(this.entries) !== before) failures.push(...this.save());
    return { raised, failures, undelivered: this.entries.some(({ owed }) => owed.includes('command')) };
  }

  private async drain(channel: Channel): Promise<string[]> {
    const failures = new Set<string>();
    for (const entry of this.entries.filter(({ owed }) => owed.includes(channel))) {
      const cause = await this.send(channel, entry);
      if (cause === undefined) {
        entry.owed = entry.owed.filter((other) => other !== channel);
        continue;
      }
      const failure = `${channel === 'syslog' ? 'Syslog' : 'The alert command'} did not take an alarm, and will be tried again: ${cause}`;
      failures.add(failure);
      if (channel === 'syslog' || entry.reported.includes(channel) || !this.config.alerts.syslog) continue;
      entry.reported.push(channel);
      await this.send('syslog', { ...entry, text: failure });
    }
    return [...failures];
  }

  /** Returns why it failed. The text travels as input and in the environment, so no shell ever parses it. */
  private async send(channel: Channel, { kind, target, text }: Entry): Promise<string | undefined> {
    const { alerts, file } = this.config;
    const safe = printable(text);
    const env = { ...process.env, STIGWRIGHT_ALARM: safe, STIGWRIGHT_ALARM_KIND: kind, STIGWRIGHT_TARGET: target };
    const invocation = { cwd: dirname(file), env, seconds: alerts.command_seconds, input: `${safe}\n` };
    const argv = channel === 'syslog' ? LOGGER : (alerts.command ?? []);
    const { code, stderr } = await execute(argv, invocation, new AbortController().signal);
    if (code === 0) return undefined;
    return oneLine(`${code === undefined ? '' : `exit code ${code}`} ${stderr.slice(-300)}`);
  }

  private load(): Entry[] {
    try {
      return existsSync(this.file) ? ledgerSchema.parse(JSON.parse(readFileSync(this.file, 'utf8'))).alarms : [];
    } catch {
      // Without its record the watchdog repeats the alarms that stand, which is better than none.
      return [];
    }
  }

  /** A full disk is a likely cause of an alarm, so it must not end the watchdog. */
  private save(): string[] {
    try {
      replaceFile(this.file, JSON.stringify({ version: 1, alarms: this.entries }));
      return [];
    } catch (error) {
      return [`Cannot record which alarms were sent: ${messageOf(error)}`];
    }
  }
}
