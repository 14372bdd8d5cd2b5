import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { hardenInService } from '../vm/in-service-suite.js';
import { Lab } from '../vm/lab.js';
import { feed, hazard } from '../vm/night.js';

it(
  'hardens a lived-in server to the whole profile, with harmful fixes mixed in, loses no row, and breaks nothing for 100 days',
  async () => {
    const lab = await Lab.up('lived-in');
    // After a failure, an hour's journals are worth keeping.
    onTestFinished(({ task }) => (task.result.state === 'fail' ? console.log(`See ${lab.folder}`) : lab.close()));
    const hazards = ['01', '17', 'sshd-stops'].map(hazard);
    await feed(lab, hazards, 'hazard');
    lab.editConfig(({ stig }) => {
      stig.site = { log_server: 'logs.lab.test', time_server: 'time.lab.test', admin_email: 'isso@lab.test' };
    });
    const { set, items } = await hardenInService(
      lab,
      hazards.map(({ rule }) => rule),
    );
    const applicable = set.entries.filter(({ irreversible }) => !irreversible);
    expect(applicable.length).toBeGreaterThan(100);
    expect(
      applicable.filter(({ name }) => items[name] && items[name].state !== 'FIXED').map(({ name }) => name),
    ).toEqual([]);
    await lab.ssh('lived-in-check');
    expect(await lab.ssh('systemctl is-active logrotate.timer apt-daily.timer')).toBe('active\nactive\n');
    if (process.env.STIGWRIGHT_TEST_KEEP)
      cpSync(join(lab.folder, 'state'), process.env.STIGWRIGHT_TEST_KEEP, { recursive: true });
    await lab.ssh('lived-in-check --days-later 100');
  },
  4 * 3_600_000,
);
