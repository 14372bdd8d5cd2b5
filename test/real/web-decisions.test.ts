/** No slip of the hand decides anything, and what is shown is what applies. */
import { expect, it } from 'vitest';
import { Station } from '../../appliance/web/station.js';
import { Server } from '../appliance/loop/server.js';
import { fixable } from '../appliance/loop/world.js';
import { dashboard } from '../appliance/web/browser.js';
import { served, stationFor } from '../appliance/web/service.js';

const target = (items) => Object.assign(new Server(fixable(items)), { inService: false, now: Date.now() - 3_600_000 });

/** With the requests to act that the page has sent. */
async function operated(w, others = []) {
  const service = await served(w, {}, { others });
  const desk = await dashboard(service.url, service.keys.olga, 20_000);
  const posts = [];
  desk.page.on('request', (request) => request.method() === 'POST' && posts.push(request.postDataJSON()));
  /** Where the pointer is, without moving it. */
  const press = async (clickCount = 1) => {
    await desk.page.mouse.down({ clickCount });
    await desk.page.mouse.up({ clickCount });
  };
  return { ...service, ...desk, posts, press, dialog: desk.page.getByRole('dialog') };
}

it('takes a double click on Reject for one, confirms a decision on many, and withdraws approvals', async () => {
  const server = new Server(fixable(3));
  await server.rehearse();
  const { page, view, button, posts, press, dialog, ask } = await operated(server);
  const entry = (name) => page.getByRole('listitem', { name, exact: true });
  await view('Changes');
  await entry('item0').getByRole('button', { name: 'Reject' }).click();
  await entry('item0').getByText('Rejected').waitFor();
  await press(2);
  await press();

  await button('Approve 2 undecided changes').focus();
  await page.keyboard.down('Enter');
  await dialog.getByRole('button', { name: 'Cancel', disabled: false }).waitFor();
  await page.keyboard.down('Enter');
  await page.keyboard.up('Enter');
  expect(await dialog.getByRole('listitem').allTextContents()).toEqual(['item1', 'item2']);
  expect(posts).toEqual([{ set: 1, approved: false, items: ['item0'] }]);

  await ask('decide', { body: { set: 1, approved: false, items: ['item1'] } });
  await button('Confirm').click();
  await page.getByText('Someone has decided on item1 meanwhile').waitFor();
  await button('Approve 1 undecided change').click();
  await button('Confirm').click();
  await entry('item2').getByText('Approved').waitFor();
  await entry('item2').getByRole('button', { name: 'Withdraw' }).click();
  await entry('item2').getByText('Waits for approval').waitFor();

  await entry('item2').getByRole('button', { name: 'Approve' }).click();
  await entry('item2').getByText('Approved').waitFor();
  await server.apply({ reboot: true });
  await entry('item2').getByText('Applied', { exact: true }).waitFor();
});

it('lets no plan of the fleet take the click that was meant for another, and withdraws one everywhere', async () => {
  const [one, two] = [target(3), target(3)];
  for (const w of [one, two]) await w.run({ approval: 'all' });
  const { page, url, button, posts, press, dialog, read, ask, drawer } = await operated(one, [stationFor('two', two)]);
  const [first, second] = (await read('/api/fleet')).decisions;

  // A colleague settles the plan that the pointer rests on, and the next one takes its place.
  await button('Approve for 2 targets').first().hover();
  await ask('/api/fleet/decide', { body: { decision: first.decision, choice: 'approve' } });
  await page.getByText('2 decisions').waitFor();
  await button('Approve for 2 targets').and(page.locator(':hover:not([aria-disabled])')).waitFor();
  await press();
  await page.getByText('nothing was done').waitFor();
  expect(await dialog.count()).toBe(0);

  await button('Approve for 2 targets').first().dblclick();
  expect(await dialog.textContent()).toMatch(/item1.*"item1":"ok".*On sim, two/);
  await button('Confirm').click();
  await page.getByText('1 decision', { exact: true }).waitFor();
  await press(2);
  expect(posts).toEqual([{ decision: second.decision, choice: 'approve', targets: ['sim', 'two'] }]);

  await button('Withdraw for 2 targets').first().click();
  await button('Confirm').click();
  await page.getByText('2 decisions').waitFor();

  // Its button comes where Approve was, and must not take the second half of a double click.
  await page.goto(`${url}/#target=two&item=item2`);
  await button('Approve').click();
  await drawer.getByText('approved by olga and not yet applied').waitFor();
  await press(2);
  expect(posts).toHaveLength(3);
  await button('Withdraw the approval').click();
  await drawer.getByText('held for approval').first().waitFor();
  await page.getByText('olga withdrew the approval of the plan for item2').waitFor();

  await two.run({ approval: 'all' });
  expect(two.states()).toEqual({ item0: 'WAITING_FOR_OPERATOR', item1: 'FIXED', item2: 'WAITING_FOR_OPERATOR' });
});

it('takes a key on a button that has only moved, and not on one that has become another', async () => {
  const w = target(2);
  await w.run();
  const { page, view, button } = await operated(w);
  await view('Items');
  await button('Replay').evaluate((replay) => replay.remove());
  await button('Table').press('Enter');
  await page.getByRole('row', { name: /item0/ }).waitFor();

  // In one call, so that the button cannot settle first. A click from a script looks like one from a key.
  await button('Graph').evaluate(async (graph) => {
    graph.textContent = 'Other';
    await new Promise((resolve) => queueMicrotask(resolve));
    graph.click();
  });
  await page.getByText('nothing was done').waitFor();
});

async function stoppedRun() {
  const [w, stop] = [target(2), new AbortController()];
  const until = Date.now() + 3_600_000;
  w.fault = () => w.count('apply') > 0 && stop.abort();
  await w.run({ only: ['item0'], noModel: true, until, by: 'olga' }, stop.signal);
  w.fault = () => {};
  return { w, until };
}

it('shows the options that a resumed run has, in the form and on its page', async () => {
  const { w, until } = await stoppedRun();
  const { page, button, dialog, ask } = await operated(w);
  const deadline = `Deadline .* ${new Date(until).toISOString().slice(11, 16)} UTC`;
  const applies = (where) => expect.poll(() => where.getByRole('note').first().textContent(), { timeout: 10_000 });
  await applies(page).toMatch(new RegExp(`^Only item0${deadline}Without the model$`));

  await button('Start a run').click();
  await dialog.getByRole('heading', { name: 'Resume run 1 on sim' }).waitFor();
  const [only, model] = [dialog.getByLabel('Only these items'), dialog.getByLabel('Ask the model')];
  expect([await only.inputValue(), await model.isChecked(), await model.isEnabled()]).toEqual(['item0', false, false]);
  await only.fill('item1');
  await applies(dialog).toMatch(new RegExp(`^Only item1${deadline}`));
  await only.fill('');
  await applies(dialog).toMatch(new RegExp(`^Only item0${deadline}`));

  await w.run();
  expect((await ask('start', { body: { resumes: 1 } })).status).toBe(409);
  await applies(dialog).toBe('Every findingNo deadline');
});

it("has the schedule keep the filter and the deadline of a person's run", async () => {
  const { w, until } = await stoppedRun();
  const at = (minutes) => new Date(Date.now() + minutes * 60_000).toTimeString().slice(0, 5);
  const schedule = { at: at(-1), until: at(300), days: ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] };
  let ended;
  const runner = { has: () => false, start: (_, { options }) => (ended = w.run(options).then(() => undefined)) };
  new Station(stationFor('sim', w, { schedule }), runner, () => {}).tick();
  await ended;
  expect(w.journal.state.run).toMatchObject({ id: 1, options: { by: 'schedule', only: ['item0'], until } });
  expect(w.states()).toEqual({ item0: 'FIXED', item1: 'QUEUED' });
});
