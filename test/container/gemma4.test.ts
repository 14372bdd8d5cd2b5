/** The main job, with the default model's architecture, vocabulary and template. The weights are random. */
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { packagePath } from '../../appliance/support/assets.js';
import { exactly, planSchema } from '../../skills/stig/fix/grammar.js';
import { never } from '../appliance/model/fixtures.js';
import { makeTinyGemma } from '../real/model/setup.js';
import { Lab } from '../vm/lab.js';
import { byHand, story } from '../vm/night.js';

// The skill is loaded from the build, so the harness must be too.
const built = (path) => import(packagePath(`dist/appliance/${path}`));
const { loadConfig } = await built('config.js');
const { openModel } = await built('model/open.js');
const { openTarget } = await built('cli/target.js');
const { withParts } = await built('cli/parts.js');
const { run } = await built('loop/run.js');

const RULE = 'accounts_maximum_age_login_defs';
/** The shell that runs a step holds it in `script`, so the step can leave behind what arrived. */
const SCRIPT = `cd /etc
[ ! -f ./no-such-file ] && find . -name login.defs -print | grep -q .
sed -i 's/^PASS_MAX_DAYS.*/PASS_MAX_DAYS\\t60/' ./login.defs
printf %s "$script" >/var/tmp/arrived`;
let lab: Lab;

beforeAll(async () => {
  lab = await Lab.up('container');
  lab.selectRules([RULE]);
});
afterAll(() => lab?.close());

it('a shell step that the grammar forces reaches the guest byte for byte, and fixes its rule', async () => {
  const file = join(lab.folder, 'tiny-gemma4.gguf');
  await makeTinyGemma(file);
  const model = openModel({ file, profile: 'gemma-4-31b', threads: 1, sequences: 2 }, '.');
  onTestFinished(() => model.close());
  const plan = planSchema([exactly({ step: 'shell', script: SCRIPT })], 1, 1);
  const config = await loadConfig(lab.configFile, async () => ['stig']);
  const target = await openTarget(config, config.targets[0]);
  await withParts(target, {}, (parts) => {
    // The model gets the usual brief with the one plan as its grammar, and no other rung has a fix.
    const { queue } = parts.workspace;
    const brief = queue.brief.bind(queue);
    queue.brief = async (...args) => ({ ...(await brief(...args)), plan, derived: undefined, inspection: undefined });
    return run(Object.assign(parts, { model }), { noUpstream: true, reboot: true, irreversible: true }, never);
  });

  expect(await story(lab, RULE)).toMatchObject({ state: 'FIXED', attempts: [{ origin: 'model' }] });
  expect(await lab.ssh('base64 -w 0 /var/tmp/arrived')).toBe(btoa(SCRIPT));
  expect(await byHand(lab, [RULE])).toEqual({ [RULE]: 'pass' });
});
