/** When a target in service may be restarted, and what the site does before and after any restart. */
import { z } from 'zod';
import { lastDue, scheduleConfig, timeOfDay, windowEnd } from '../support/schedule.js';
import { commandConfig, execute } from '../support/process.js';
import { oneLine } from '../support/text.js';

export const rebootConfig = z.strictObject({
  window: scheduleConfig.extend({ until: timeOfDay }).optional(),
  before: commandConfig.optional(),
  after: commandConfig.optional(),
  command_seconds: z.number().positive().max(3600).default(600),
});

export class Reboots {
  constructor(
    private readonly config: z.output<typeof rebootConfig>,
    private readonly target: string,
    private readonly folder: string,
  ) {}

  inWindow(now: number): boolean {
    const { window } = this.config;
    const opened = window && lastDue(window, now);
    return window !== undefined && opened !== undefined && now < windowEnd(window, opened);
  }

  /** Runs the site's command on this machine. Returns what went wrong, if anything did. */
  async announce(when: 'before' | 'after', signal: AbortSignal): Promise<string | undefined> {
    const { [when]: command, command_seconds: seconds } = this.config;
    if (!command) return undefined;
    const env = { ...process.env, STIGWRIGHT_TARGET: this.target };
    const { code, stdout, stderr } = await execute(command, { cwd: this.folder, env, seconds }, signal);
    if (code === 0) return undefined;
    return `reboot.${when} failed${code ? ` with exit code ${code}` : ''}: ${oneLine(stdout + stderr, 500) || 'it printed nothing'}`;
  }
}
