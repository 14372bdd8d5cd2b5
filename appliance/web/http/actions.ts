/** What an operator can do. Each action is journalled under the name of the token's user. */
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { decideOn } from '../../changes/decide.js';
import { decideOnce } from '../../fleet/decide.js';
import { CHOICES } from '../../fleet/waits.js';
import { approve, lift, reject, reopen, retireLesson } from '../../loop/operations.js';
import { nextTime, timeOfDay } from '../../service/schedule.js';
import { giveAnswer } from '../../standing/answering.js';
import { SEVERITIES } from '../api.js';
import type { OpenJournal } from '../open-journal.js';
import type { Station } from '../station.js';
import { type Env, type Service, fail, stationOf, withMemory } from './context.js';

const item = z.string().min(1);
/** Naming the attempt makes sure that the plan decided on is the plan that was read. */
const plan = { item, attempt: z.int() };

const ruling = z.strictObject({
  set: z.int(),
  approved: z.boolean(),
  items: z.array(item).optional(),
  reason: z.string().max(2000).optional(),
});

const sharedRuling = z.strictObject({
  decision: item,
  choice: z.enum(CHOICES),
  reason: z.string().max(2000).optional(),
});

const reply = z.strictObject({
  ...{ rule: item, status: z.string(), comment: z.string(), expires: z.string() },
  allTargets: z.boolean().optional(),
  evidence: z.string().optional(),
});

const runRequest = z.strictObject({
  only: z.array(item).optional(),
  severities: z.array(z.enum(SEVERITIES)).optional(),
  noModel: z.boolean().optional(),
  noUpstream: z.boolean().optional(),
  noMemory: z.boolean().optional(),
  until: timeOfDay.transform((time) => nextTime(time, Date.now())).optional(),
});

async function bodyOf<Body>(c: Context<Env>, schema: z.ZodType<Body>): Promise<Body> {
  const text = await c.req.text();
  let json: unknown;
  try {
    json = text.trim() ? JSON.parse(text) : {};
  } catch {
    fail(400, 'The body is not JSON.', 'Send a JSON object.');
  }
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  const complaints = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
  return fail(400, complaints.join('; '), 'docs/service.md describes each request.');
}

export function actionRoutes(service: Service): Hono<Env> {
  const api = new Hono<Env>();

  function action<Body>(
    name: string,
    schema: z.ZodType<Body>,
    act: (on: Pick<OpenJournal, 'journal' | 'standing'> & { station: Station }, body: Body, by: string) => unknown,
  ): void {
    api.post(`/targets/:target/${name}`, async (c) => {
      const station = stationOf(service, c, name === 'stop');
      const body = await bodyOf(c, schema);
      const { journal, standing } = station.open();
      await act({ station, journal, standing }, body, c.var.user.name);
      return c.json(station.view());
    });
  }

  action('start', runRequest, ({ station }, options, by) => station.start({ ...options, by }));
  action('stop', z.strictObject({}), ({ station }, _, by) => station.stop(by));
  action('approve', z.strictObject(plan), ({ journal }, body, by) => approve(journal, body.item, by, body.attempt));
  action('reject', z.strictObject({ ...plan, reason: z.string().max(2000).default('') }), ({ journal }, body, by) =>
    reject(journal, body.item, by, body.reason, body.attempt),
  );
  action('decide', ruling, ({ journal, station }, { items, ...body }, by) =>
    decideOn(journal, station.id, { ...body, names: items }, by),
  );
  action('answer', reply, ({ standing }, body, by) => giveAnswer(standing.desk, { ...body, author: by }, by));
  action('reopen', z.strictObject({ item }), ({ journal }, body, by) => reopen(journal, body.item, by));
  action('lift', z.strictObject({ key: z.string() }), ({ journal }, { key }, by) => lift(journal, key, by));
  action('retire', z.strictObject({ lesson: z.int() }), ({ journal }, { lesson }, by) =>
    withMemory(service, (memory) => retireLesson(journal, memory, lesson, by)),
  );
  api.post('/fleet/decide', async (c) => {
    const body = await bodyOf(c, sharedRuling);
    const members = service.stations.map((station) => station.member());
    return c.json({ targets: decideOnce(members, body, c.var.user.name) });
  });
  return api;
}
