/** What an operator can do. Each action is journalled under the name of the token's user. */
import { Hono } from 'hono';
import { z } from 'zod';
import { decideOn } from '../../changes/decide.js';
import { Refusal } from '../../errors.js';
import { decideOnce } from '../../fleet/decide.js';
import { CHOICES } from '../../fleet/waits.js';
import { approve, lift, reject, reopen, retireLesson, withdrawApproval } from '../../loop/operations.js';
import { nextTime, timeOfDay } from '../../support/schedule.js';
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
  approved: z.boolean().nullable(),
  items: z.array(item).optional(),
  /** So that a decision on many overrules none that was made since they were read. */
  undecided: z.boolean().optional(),
  reason: z.string().max(2000).optional(),
});

const sharedRuling = z.strictObject({
  decision: item,
  choice: z.enum(CHOICES),
  /** Those that the reader was shown. A target that has come to wait since is left alone. */
  targets: z.array(item).optional(),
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

function parse<Body>(text: string, schema: z.ZodType<Body>): Body {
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
      const body = parse(await c.req.text(), schema);
      const { journal, standing } = station.open();
      await act({ station, journal, standing }, body, c.var.user.name);
      return c.json(station.view());
    });
  }

  api.get('/targets/:target/next-run', (c) =>
    c.json(stationOf(service, c).next(parse(c.req.query('options') ?? '', runRequest))),
  );
  action(
    'start',
    runRequest.extend({ resumes: z.int().nullable().optional() }),
    ({ station }, { resumes, ...options }, by) => station.start({ ...options, by }, resumes),
  );
  action('stop', z.strictObject({}), ({ station }, _, by) => station.stop(by));
  action('approve', z.strictObject(plan), ({ journal }, body, by) => approve(journal, body.item, by, body.attempt));
  action('reject', z.strictObject({ ...plan, reason: z.string().max(2000).default('') }), ({ journal }, body, by) =>
    reject(journal, body.item, by, body.reason, body.attempt),
  );
  action('withdraw', z.strictObject(plan), ({ journal }, body, by) =>
    withdrawApproval(journal, body.item, by, body.attempt),
  );
  action('decide', ruling, ({ journal, station }, { items, undecided, ...body }, by) => {
    const decided = undecided && items?.find((id) => journal.state.changeSet?.decisions.has(id));
    if (decided) throw new Refusal(`Someone has decided on ${decided} meanwhile, so nothing was done.`, 'Look again.');
    decideOn(journal, station.id, { ...body, names: items }, by);
  });
  action('answer', reply, ({ standing }, body, by) => giveAnswer(standing.desk, { ...body, author: by }, by));
  action('reopen', z.strictObject({ item }), ({ journal }, body, by) => reopen(journal, body.item, by));
  action('lift', z.strictObject({ key: z.string() }), ({ journal }, { key }, by) => lift(journal, key, by));
  action('retire', z.strictObject({ lesson: z.int() }), ({ journal }, { lesson }, by) =>
    withMemory(service, (memory) => retireLesson(journal, memory, lesson, by)),
  );
  api.post('/fleet/decide', async (c) => {
    const { targets, ...body } = parse(await c.req.text(), sharedRuling);
    const members = service.stations
      .filter(({ id }) => targets?.includes(id) ?? true)
      .map((station) => station.member());
    return c.json({ targets: decideOnce(members, body, c.var.user.name) });
  });
  return api;
}
