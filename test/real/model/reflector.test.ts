import { expect, it, onTestFinished } from 'vitest';
import { defaultLimits } from '../../../appliance/limits.js';
import { openModel } from '../../../appliance/model/open.js';
import { Roles } from '../../../appliance/model/roles.js';
import { never } from '../../appliance/model/fixtures.js';
import { file } from './back-end-suite.js';

it("gets a lesson from the real model, whose cause is the attempt's own evidence", async () => {
  const model = openModel({ file, context_tokens: 2048 }, '.');
  onTestFinished(() => model.close());
  const roles = new Roles(
    model,
    defaultLimits,
    () => 0.5,
    never,
    () => {},
  );
  const failed = {
    change: 'In /etc/app.conf, set: retries = 9',
    output: 'app: reloaded',
    reason: 'retries is 9 in /etc/app.conf, and must be at most 3',
    lesson: '',
  };
  const lesson = await roles.reflect({ title: 'Limit retries', lessons: [], earlier: [], failed });
  const [cause, advice] = lesson.split('. Instead: ');
  expect([failed.reason, failed.output]).toContain(cause);
  expect(advice).toMatch(/retries/i);
});
