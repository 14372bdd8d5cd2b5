/** What a benchmark of the model holds open while it works. */
import { dirname, join } from 'node:path';
import {
  type Host,
  type Model,
  type Target,
  checkModelFile,
  openModel,
  stopSignal,
} from '../../../../appliance/sdk.js';
import { Rig } from '../rig.js';
import { Ledger, remembering } from './ledger.js';

export interface Sitting {
  target: Target;
  rig: Rig;
  ledger: Ledger;
  /** Its replies are kept in the ledger. */
  model: Model;
}

export async function withSitting(
  host: Host,
  { out, ledgerFile, asksModel }: { out: string; ledgerFile: string; asksModel: boolean },
  work: (sitting: Sitting) => Promise<void>,
): Promise<void> {
  const target = await host.target({ skill: 'stig' });
  const base = dirname(target.config.file);
  if (asksModel) await checkModelFile(target.config.model, base);
  const ledger = new Ledger(join(out, ledgerFile));
  const model = remembering(openModel(target.config.model, base), ledger.shelf('reply'));
  let rig: Rig | undefined;
  try {
    rig = await Rig.open(target, out, stopSignal());
    await work({ target, rig, ledger, model });
  } finally {
    await model.close();
    await rig?.parts.workspace.close();
    ledger.close();
  }
}
