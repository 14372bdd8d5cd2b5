import { expect, it } from 'vitest';
import { Server } from '../appliance/loop/server.js';
import { fixable } from '../appliance/loop/world.js';
import { dashboard } from '../appliance/web/browser.js';
import { served } from '../appliance/web/service.js';

it('lets an operator approve a part of a change set, and an auditor only read it', async () => {
  const server = new Server(fixable(3));
  const [first, second, third] = (await server.rehearse()).entries.map(({ item }) => item.name);
  const { url, keys } = await served(server);

  const { page, view } = await dashboard(url, keys.olga);
  const entry = (name) => page.getByRole('listitem', { name, exact: true });
  await view('Changes');
  await entry(first).getByRole('button', { name: 'Read' }).click();
  await entry(first).getByText('It can be undone').waitFor();
  await entry(first).getByRole('button', { name: 'Approve' }).click();
  await entry(first).getByText('By olga').waitFor();
  await entry(second).getByRole('button', { name: 'Reject' }).click();
  await entry(second).getByText('Rejected').waitFor();
  await entry(third).getByText('Waits for approval').waitFor();

  const auditor = await dashboard(url, keys.ada);
  await auditor.view('Changes');
  await auditor.page.getByText('Waiting for approval: 1. Rejected: 1.').waitFor();
  expect(await auditor.button(/Approve|Reject/).count()).toBe(0);

  server.journal.refresh();
  await server.apply({ reboot: true });
  expect([first, second, third].map((name) => server.journal.state.items.get(name).state === 'FIXED')).toEqual([
    true,
    false,
    false,
  ]);
});
