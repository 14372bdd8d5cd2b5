import { linesOf } from '../../host/ssh/scripts.js';
import { type View, askParts } from '../evidence.js';
import type { Guard, Harm } from '../subsystem.js';
import { type Unit, isLooping, unitsOf } from './units.js';

const FAILED =
  'echo "== failed"; systemctl list-units --type=service --state=failed --plain --no-legend && echo "== end"';
/** These come and go with logins and connections. */
const PASSING = /^(?:user(?:-runtime-dir)?|sshd?)@|^run-/;

async function failedUnits(view: View): Promise<string[]> {
  return linesOf((await askParts(view, FAILED))('failed')).map((row) => row.split(' ')[0] ?? '');
}

function harmTo(before: Unit, now: Unit, touched: string[]): Harm | undefined {
  const { Id, ActiveState } = now;
  const enabled = before.UnitFileState === 'enabled';
  const harm = (what: string): Harm => ({
    text: `${Id} ${what}.`,
    choices: `Change ${Id} so that it works under the rule, or stop it for good, or waive the rule.`,
  });
  if (ActiveState === 'failed') return { ...harm('has failed'), grave: true };
  if (isLooping(now)) return { ...harm('keeps restarting'), grave: true };
  if (enabled && !/^(?:enabled|alias|static|indirect|generated)$/.test(now.UnitFileState))
    return harm('would no longer start at boot');
  if (ActiveState !== 'inactive' || before.SubState === 'exited' || before.TriggeredBy) return undefined;
  if (enabled) return harm('has stopped');
  // A unit that is neither enabled nor disabled is started when it is needed.
  if (before.UnitFileState !== 'disabled') return undefined;
  if (touched.includes(`unit:${Id}`)) return harm('has stopped');
  return {
    text: `${Id} ran before, but is not enabled, so a reboot leaves it stopped. Start it by hand.`,
    warning: true,
  };
}

export const runningServices: Guard = {
  name: 'services',
  async learn(first, unwanted) {
    const before = (await unitsOf(first)).filter(
      ({ Id, ActiveState, SubState, UnitFileState }) =>
        ActiveState === 'active' &&
        (SubState === 'running' || SubState === 'exited' || UnitFileState === 'enabled') &&
        !PASSING.test(Id) &&
        !unwanted(Id),
    );
    const known = [...before.map(({ Id }) => Id), ...(await failedUnits(first))];
    let restarts = new Map(before.map(({ Id, NRestarts }) => [Id, Number(NRestarts)]));

    return async (view, touched) => {
      const now = await unitsOf(
        view,
        before.map(({ Id }) => Id),
      );
      const harms = before.flatMap((unit, at) => harmTo(unit, now[at] ?? unit, touched) ?? []);
      // A loop with short pauses can be caught in a moment when the service is up. One restart is no loop.
      const looping = now.filter(({ Id, NRestarts }) => Number(NRestarts) > (restarts.get(Id) ?? 0) + 1);
      restarts = new Map(now.map(({ Id, NRestarts }) => [Id, Number(NRestarts)]));
      const others = (await failedUnits(view)).filter((id) => !known.includes(id));
      return [
        ...harms,
        ...looping.map(({ Id }) => ({ text: `${Id} keeps restarting.` })),
        ...others.map((id) => ({ text: `${id} has failed. It was not running before the run.`, warning: true })),
      ];
    };
  },
};
