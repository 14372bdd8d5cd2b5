import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import { Refusal, messageOf } from '../../errors.js';
import { actionRoutes } from './actions.js';
import { type Env, type Service, fail } from './context.js';
import { eventRoutes } from './events.js';
import { authenticate, sameSite, strictHeaders } from './guards.js';
import { metricsText } from './metrics.js';
import { pageRoutes } from './page.js';
import { readingRoutes } from './reading.js';

const BODY_BYTES = 64 * 1024;

export function createApp(service: Service): Hono<Env> {
  const app = new Hono<Env>();
  app.use(strictHeaders(service.config), sameSite(service.config));
  app.route('/', pageRoutes());
  app.get('/healthz', (c) => {
    const ok = service.stations.every((station) => station.member().card);
    return c.json({ ok }, ok ? 200 : 503);
  });

  // Everything from here on needs a token, whatever its path.
  app.use(authenticate(service));
  app.use(bodyLimit({ maxSize: BODY_BYTES, onError: () => fail(413, 'The body is over 64 KiB.', 'Send less.') }));
  app.get('/metrics', (c) =>
    c.body(metricsText(service), 200, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' }),
  );
  for (const routes of [readingRoutes, eventRoutes, actionRoutes]) app.route('/api', routes(service));

  app.notFound((c) => c.json({ error: 'There is no such address.', cure: 'docs/service.md lists them.' }, 404));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return c.json({ error: error.message, cure: error.cause }, error.status);
    if (error instanceof Refusal) return c.json({ error: error.reason, cure: error.cure }, 409);
    service.log(`${c.req.method} ${c.req.path}: ${error.stack ?? messageOf(error)}`);
    return c.json({ error: 'The service failed to answer.', cure: 'Its log says why.' }, 500);
  });
  return app;
}
