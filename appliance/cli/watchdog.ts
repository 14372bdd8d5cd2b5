import { type Command, InvalidArgumentError } from 'commander';
import { setTimeout as sleep } from 'node:timers/promises';
import { chooseTarget } from '../config.js';
import { brokenConfig } from './broken-config.js';
import { ClockWatch } from '../service/watchdog/clock.js';
import type { Watch } from '../service/watchdog/watch.js';
import { DAY, systemClock } from '../support/clock.js';
import { notifySystemd } from '../web/systemd.js';
import { type Reporting, reporting } from './flags.js';
import type { GlobalOptions, Host } from './host.js';
import { EXIT, note, print, printJson } from './output.js';
import { stopSignal } from './parts.js';
import { targetFolder } from './target.js';

function parseSeconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 86_400) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds, up to a day.');
}

/** Of the targets that are overdue, the first whose journals can be opened. */
function verifyNext(watches: Watch[]): void {
  for (const watch of watches.filter(({ overdue }) => overdue)) {
    watch.verify();
    if (!watch.overdue) return;
  }
}

export function registerWatchdog(program: Command, host: Host): void {
  reporting(program, 'watchdog', 'raise the alarm when a run goes silent, never starts, or needs someone now')
    .option('--once', 'look once and exit: 0 if all is quiet, 2 if an alarm stands, 1 if the alert command failed')
    .option('--every <seconds>', 'how often to look', parseSeconds, 30)
    .action(async (options: Reporting & { once?: boolean; every: number }) => {
      const [{ Watch }, { Dispatcher }] = await Promise.all([
        import('../service/watchdog/watch.js'),
        import('../service/watchdog/dispatch.js'),
      ]);
      const config = await host.config('half restored');
      const { target: chosen } = program.opts<GlobalOptions>();
      const targets = chosen === undefined ? config.targets : [chooseTarget(config, chosen)];
      const watches = targets.map((target) => new Watch(target, targetFolder(config, target.name), config));
      const clock = new ClockWatch(systemClock);
      const dispatcher = new Dispatcher(config, chosen);
      const signal = stopSignal();
      const stopNotifying = notifySystemd(note);
      // A watchdog of one target would close the issues of the others.
      const { gitlab: settings } = chosen === undefined ? config : {};
      const gitlab = settings && new (await import('./gitlab.js')).GitlabRounds(config, settings, signal);

      // One target at a look, so that no look takes long.
      const looksPerDay = Math.max(watches.length, Math.round(DAY / 1000 / options.every));
      for (let look = 0; !signal.aborted; look++) {
        if (options.once) verifyNext(watches);
        else watches[look % looksPerDay]?.verify();
        const alarms = [...watches, clock, ...(gitlab ? [gitlab] : [])].flatMap((watch) => watch.alarms(Date.now()));
        alarms.push(...(await brokenConfig(host)));
        const { raised, failures, undelivered } = await dispatcher.dispatch(alarms);
        for (const failure of failures) note(`stigwright: ${failure}`);
        if (!options.json) for (const { text } of options.once ? alarms : raised) print(`ALARM ${text}`);
        else if (options.once || raised.length + failures.length > 0) printJson({ alarms, failures });
        const round = gitlab?.next();
        if (options.once) {
          await round;
          process.exitCode = undelivered ? EXIT.error : alarms.length > 0 ? EXIT.findingsOpen : EXIT.done;
          break;
        }
        await sleep(options.every * 1000, undefined, { signal }).catch(() => undefined);
      }
      stopNotifying();
    });
}
