import { type Command, InvalidArgumentError } from 'commander';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { packagePath } from '../support/assets.js';
import { messageOf } from '../errors.js';
import { reportBy } from '../web/runs/reports.js';
import type { StationSetup } from '../web/station.js';
import { everyTarget } from './fleet.js';
import type { GlobalOptions, Host } from './host.js';
import { note, print } from './output.js';
import { memoryFile, shelfOf, stopSignal } from './parts.js';
import { reportFormats } from './report.js';
import type { Target } from './target.js';
import { withTokens } from './token.js';

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}

async function setupOf([id, target]: [string, Target]): Promise<StationSetup> {
  const { file, alerts } = target.config;
  return {
    ...shelfOf(target),
    id,
    skill: target.skill,
    address: { configFile: file, target: target.name, skill: target.located },
    schedule: id === target.name ? target.settings.schedule : undefined,
    approval: target.settings.approval,
    lateMs: Math.max(alerts.late_seconds, 60) * 1000,
    staleMs: alerts.stale_seconds * 1000,
    reports: await reportFormats(target),
  };
}

async function serve(host: Host, flags: GlobalOptions & { port?: number }): Promise<void> {
  const [{ startService }, { Runner }, { checkModelFile, openModel }] = await Promise.all([
    import('../web/service.js'),
    import('../web/runs/runner.js'),
    import('../model/open.js'),
  ]);
  const config = await host.config();
  const baseDir = dirname(config.file);
  const targets = await Promise.all([...(await everyTarget(config, flags))].map(setupOf));
  const runner = new Runner(packagePath('dist/appliance/cli/serve-run.js'), () => openModel(config.model, baseDir));
  const signal = stopSignal();

  await withTokens(host, async (tokens) => {
    const service = await startService({
      ...{ baseDir, targets, runner, tokens },
      alerts: config.alerts,
      memoryFile: memoryFile(config),
      config: { ...config.service, port: flags.port ?? config.service.port },
      report: (job, cancel) => reportBy(packagePath('dist/appliance/cli/serve-report.js'), job, cancel),
      log: print,
    });
    print(`The dashboard is at ${service.url}`);
    if (tokens.list().length === 0) note('Nobody can sign in yet: `stigwright token add NAME --role operator`.');
    checkModelFile(config.model, baseDir).catch((error: unknown) =>
      note(`Runs will leave open whatever needs the model. ${messageOf(error)}`),
    );
    if (!signal.aborted) await once(signal, 'abort');
    await service.close();
  });
}

export function registerServe(program: Command, host: Host): void {
  program
    .command('serve')
    .description('serve the dashboard and its API, and start runs on schedule or on request')
    .option('--port <number>', "in place of the config's; 0 takes any free port", parsePort)
    .action((_: unknown, command: Command) => serve(host, command.optsWithGlobals()));
}
