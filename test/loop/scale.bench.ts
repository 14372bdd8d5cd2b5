/** Time should grow tenfold with ten times the items and events: `npx vitest bench --run --project fast test/loop`. */
import { afterAll, bench, describe } from 'vitest';
import { fold } from '../../appliance/journal/fold.js';
import { Journal } from '../../appliance/journal/store.js';
import { change, fixable, World } from './world.js';

const once = { iterations: 1, time: 0, warmupIterations: 0, warmupTime: 0 };

for (const items of [500, 5000]) {
  // Half have a ready-made fix; the other half defeat the model, which makes the most events.
  const specs = fixable(items).map((spec, i) =>
    i % 2 ? spec : { id: spec.id, plans: ['1', '2', '3'].map((n) => change({}, { n })) },
  );
  let world;
  let entries;

  describe(`${items} items`, () => {
    afterAll(() => world?.close());
    bench(
      'run',
      async () => {
        world?.close();
        world = new World(specs, {
          milestone_changes: items,
          run_hours: 1e4,
          run_tokens: 1e9,
          sign_window_minutes: 1e6,
        });
        await world.run();
      },
      once,
    );
    bench('open: read, verify and fold', () => new Journal(world.folder, { readonly: true }).close(), once);
    bench('fold', () => void fold(entries), {
      ...once,
      setup: () => console.log(`${(entries = [...world.journal.entries()]).length} events`),
    });
  });
}
