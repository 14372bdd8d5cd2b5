import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Alerts } from '../../config.js';
import { messageOf } from '../../errors.js';
import { Memory } from '../../memory/memory.js';
import type { User } from '../api.js';
import type { ServiceConfig } from '../config.js';
import type { Report, ReportJob } from '../runs/protocol.js';
import type { Log, Station } from '../station.js';
import type { Tokens } from '../tokens.js';
import type { History } from '../views/history.js';

/** All that the routes work with. */
export interface Service {
  config: ServiceConfig;
  stations: Station[];
  alerts: Alerts;
  memoryFile: string;
  tokens: Tokens;
  log: Log;
  /** Makes a report of a run, away from the thread that serves. */
  report: (job: ReportJob, signal: AbortSignal) => Promise<Report>;
}

export interface Env {
  Variables: { user: User; token: string };
}

export function fail(status: HTTPException['status'], error: string, cure: string): never {
  throw new HTTPException(status, { message: error, cause: cure });
}

/** Refuses a target whose journal is damaged. With `evenDamaged`, it is enough that the journal opens. */
export function stationOf(service: Service, c: Context<Env>, evenDamaged = false): Station {
  const id = c.req.param('target');
  const station = service.stations.find((known) => known.id === id);
  if (!station) fail(404, `There is no target "${id}".`, 'GET /api/targets lists them.');
  try {
    const damage = !evenDamaged && station.unreadable;
    if (damage) throw new Error(damage);
    station.open();
  } catch (error) {
    fail(503, `The journal of ${id} cannot be read.`, messageOf(error));
  }
  return station;
}

export function historyOf(station: Station, name = ''): History {
  return station.open().history(name) ?? fail(404, `${station.id} has no run "${name}".`, 'GET /api/runs lists them.');
}

/** It is opened for each use, so that one which is damaged costs only what needs it. */
export function withMemory<T>({ memoryFile }: Service, work: (memory: Memory) => T): T {
  const memory = new Memory(memoryFile);
  try {
    return work(memory);
  } finally {
    memory.close();
  }
}

export function wholeNumber(text: string | undefined, what: string): number | undefined {
  if (text === undefined) return undefined;
  return /^\d{1,15}$/.test(text) ? Number(text) : fail(400, `${what} is not a whole number.`, 'Give digits only.');
}
