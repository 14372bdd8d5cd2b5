import { afterAll } from 'vitest';
import stig from '../../skills/stig/index.js';
import { memoryBlobs, skillContract } from '../skills/contract.js';
import { Lab } from '../vm/lab.js';
import { RULE } from '../vm/night.js';

let lab: Lab;
afterAll(() => lab?.close());

skillContract('The STIG skill', async () => {
  lab = await Lab.light();
  lab.selectRules(['accounts_maximum_age_login_defs', 'accounts_tmout']);
  const { config, configFile, folder } = lab;
  const workspace = await stig.open({ config: config.stig, configFile, folder, blobs: memoryBlobs(), flags: {} });
  return { workspace, item: `${RULE}accounts_maximum_age_login_defs` };
});
