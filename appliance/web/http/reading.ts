import { Hono } from 'hono';
import { viewOfSet } from '../../changes/view.js';
import { fleetOf } from '../../fleet/fleet.js';
import { rulesNamed } from '../../standing/standing.js';
import { oneLine } from '../../support/text.js';
import type { Lesson, RunBrief } from '../api.js';
import type { Station } from '../station.js';
import { differences, itemsOf, postMortemOf } from '../views/items.js';
import { replayOf } from '../views/timeline.js';
import { type Env, type Service, fail, historyOf, stationOf, wholeNumber, withMemory } from './context.js';

const MOST_WARNINGS = 8;
const RUN = '/targets/:target/runs/:run';

/** It leaves no journal open that was not, since it may be asked of them all. */
function runsOf(station: Station): RunBrief[] {
  const { opened, id: target } = station;
  if (!station.member().card?.run) return [];
  const runs = station.open().journal.runs();
  if (!opened) station.close();
  return runs.map((run) => ({ target, ...run }));
}

/** A post-mortem is of use without them, and `/lessons` says what is wrong. */
function lessonsOrNone(service: Service): Lesson[] {
  try {
    return withMemory(service, (memory) => memory.lessons());
  } catch {
    return [];
  }
}

export function readingRoutes(service: Service): Hono<Env> {
  const api = new Hono<Env>();

  api.get('/me', (c) => c.json(c.var.user));
  api.get('/targets', (c) => c.json(service.stations.map((station) => station.view())));
  api.get('/fleet', (c) => {
    const members = service.stations.map((station) => station.member());
    return c.json(fleetOf(members, service.alerts, Date.now()));
  });
  api.get('/lessons', (c) => c.json(withMemory(service, (memory) => memory.lessons())));

  api.get('/runs', (c) => {
    const only = c.req.query('target');
    const runs = service.stations.filter(({ id }) => only === undefined || id === only).flatMap(runsOf);
    return c.json(runs.sort((a, b) => b.startedAt - a.startedAt || b.id - a.id));
  });

  api.get('/targets/:target/change-set', (c) => {
    const station = stationOf(service, c);
    const set =
      station.open().journal.state.changeSet ?? fail(404, 'This target has no change set.', '`rehearse` makes one.');
    return c.json(viewOfSet(set, station.setup.approval, station.open().journal.state));
  });

  api.get('/targets/:target/standing', (c) => c.json(stationOf(service, c).open().standing.view()));

  api.get('/targets/:target/rules', (c) => {
    const name = c.req.query('name') ?? '';
    const rules = rulesNamed(stationOf(service, c).open().standing.whole, name);
    return c.json(
      rules.length > 0 ? rules : fail(404, `This target has no rule "${name}".`, 'Search for it under Rules.'),
    );
  });

  api.get(RUN, (c) => {
    const station = stationOf(service, c);
    return c.json(
      station.open().live.of(historyOf(station, c.req.param('run')), wholeNumber(c.req.query('since'), 'since')),
    );
  });

  // The id is in the query because it may hold slashes and dots.
  api.get(`${RUN}/item`, (c) => {
    const station = stationOf(service, c);
    const id = c.req.query('id') ?? '';
    const history = historyOf(station, c.req.param('run'));
    const found = postMortemOf(history, id, lessonsOrNone(service), station.open().standing.whole);
    return c.json(found ?? fail(404, `This run has no item "${id}".`, 'Choose one of its items.'));
  });

  api.get(`${RUN}/replay`, (c) => {
    const history = historyOf(stationOf(service, c), c.req.param('run'));
    return c.json(replayOf(history, itemsOf(history)));
  });

  api.get(`${RUN}/changes/:older`, (c) => {
    const station = stationOf(service, c);
    const { run, older } = c.req.param();
    return c.json(differences(historyOf(station, older), historyOf(station, run)));
  });

  const writing = new Set<string>();
  api.get(`${RUN}/reports/:format`, async (c) => {
    const station = stationOf(service, c);
    const { run, format } = c.req.param();
    const { reports } = station.setup;
    const { name } = c.var.user;
    if (!reports.includes(format)) fail(404, `There is no report "${format}".`, `Use ${reports.join(', ')}.`);
    if (writing.has(name)) fail(429, 'Your last report is still being written.', 'Wait for it.');
    writing.add(name);
    try {
      const job = { ...station.setup.address, run: historyOf(station, run).run.id, format };
      const { fileName, body, warnings } = await service.report(job, c.req.raw.signal);
      c.header('Content-Type', 'application/octet-stream');
      c.header('Content-Disposition', `attachment; filename="${fileName.replace(/[^\w.-]/g, '-')}"`);
      // Short enough for any proxy's limit on headers.
      const told = warnings.slice(0, MOST_WARNINGS).map((warning) => oneLine(warning, 300));
      if (warnings.length > told.length)
        told.push(`And ${warnings.length - told.length} more, which \`report\` prints.`);
      if (told.length > 0) c.header('Stigwright-Warnings', encodeURIComponent(JSON.stringify(told)));
      return c.body(body);
    } finally {
      writing.delete(name);
    }
  });

  return api;
}
