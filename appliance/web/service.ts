/** Puts the service together, and takes it apart in order. */
import type { Alerts } from '../config.js';
import type { ServiceConfig } from './config.js';
import { createApp } from './http/app.js';
import type { Service } from './http/context.js';
import { type Listening, listen } from './http/listen.js';
import type { Runner } from './runs/runner.js';
import { type Log, Station, type StationSetup } from './station.js';
import { notifySystemd } from './systemd.js';
import type { Tokens } from './tokens.js';

export interface ServiceSetup {
  config: ServiceConfig;
  /** The folder of the config. */
  baseDir: string;
  targets: StationSetup[];
  runner: Runner;
  alerts: Alerts;
  memoryFile: string;
  tokens: Tokens;
  report: Service['report'];
  log: Log;
}

const TICK_MS = 200;
/** So many journals stay open for some minutes after their last use, and any more for some seconds. */
const OPEN = { journals: 3, ms: 300_000, othersMs: 3000 };

function closeIdle(stations: Station[]): void {
  const usedAt = ({ opened }: Station): number => opened?.usedAt ?? 0;
  const open = stations.filter(({ opened }) => opened).sort((a, b) => usedAt(b) - usedAt(a));
  for (const [place, station] of open.entries())
    if (Math.abs(Date.now() - usedAt(station)) > (place < OPEN.journals ? OPEN.ms : OPEN.othersMs)) station.close();
}

/** Closing it stops its runs, and waits until they have left their targets in order. */
export async function startService(setup: ServiceSetup): Promise<Listening> {
  const { config, runner, log } = setup;
  const stations = setup.targets.map((target) => new Station(target, runner, log));
  const server = await listen(config, setup.baseDir, createApp({ ...setup, stations }).fetch);
  const ticker = setInterval(() => {
    for (const station of stations) station.tick();
    closeIdle(stations);
  }, TICK_MS);
  const stopNotifying = notifySystemd(log);
  return {
    url: server.url,
    async close() {
      clearInterval(ticker);
      await runner.close();
      await server.close();
      stopNotifying();
      for (const station of stations) station.close();
    },
  };
}
