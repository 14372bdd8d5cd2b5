/** A signed-in page in real Chromium, which fails its test if a request leaves the service or a script errs. */
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchBrowser, signIn } from '../../../scripts/dashboard.js';

let browser;
afterAll(() => browser?.close());

/** Keep `patienceMs` below the test's timeout, so that a failure names the wait that never ended. */
export async function dashboard(url: string, token: string, patienceMs = 60_000) {
  const page = await (browser ??= await launchBrowser()).newPage({ viewport: { width: 1440, height: 900 } });
  const [origins, errors] = [new Set(), []];
  page.setDefaultTimeout(patienceMs);
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && errors.push(line.text()));
  onTestFinished(async () => {
    await page.close();
    expect({ origins: [...origins], errors }).toEqual({ origins: [url], errors: [] });
  });
  await signIn(page, url, token);

  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const drawer = page.getByRole('complementary', { name: 'Post-mortem' });
  return {
    page,
    button,
    drawer,
    /** Waits until the view is drawn, since the one before it may have controls of the same names. */
    async view(name: string) {
      const link = page.getByRole('navigation', { name: 'Views' }).getByText(name);
      await link.click();
      await link.and(page.locator('[aria-current=page]')).waitFor();
    },
    async startRun() {
      await button('Start a run').click();
      await button('Start').click();
    },
    /** Steps through a replay by key, and lists the statuses that an item goes through. */
    async replayed(node) {
      // The toolbar moves as the post-mortem closes, and would turn away a click that came just then.
      await drawer.waitFor({ state: 'detached' });
      await button('Replay').click();
      const slider = page.getByRole('slider', { name: 'Time' });
      const last = Number(await slider.getAttribute('max'));
      const seen = [];
      for (let step = 0; step <= last; step++) {
        await page.getByText(`${step} of ${last}`, { exact: true }).waitFor();
        const status = (await node.getAttribute('aria-label')).split(': ').at(-1);
        if (status !== seen.at(-1)) seen.push(status);
        await slider.press('ArrowRight');
      }
      return seen;
    },
  };
}
