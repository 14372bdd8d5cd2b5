/** All that the fleet's page, the scheduler, the watchdog and the metrics need of one journal, in a few kilobytes. */
import { type BlockerRecord, type Run, type State, holdsHarm } from '../journal/state.js';
import { type RunSummary, summarise } from '../journal/summary.js';
import { type Gate, gates } from '../loop/gates.js';
import { defaultLimits } from '../limits.js';
import { driftedIn } from '../standing/drift.js';
import { type Summary, type TargetStanding, summaryOf } from '../standing/standing.js';
import { type Wait, approvalsOf, waitsOf } from './waits.js';

export interface Card extends Pick<State, 'seq' | 'at' | 'refused' | 'missed'> {
  run?: RunSummary & Pick<Run, 'openedAt' | 'stopRequestedBy' | 'spent' | 'tokens'> & { openedBy?: string };
  /** It may hold a change that failed its proof. */
  harm: boolean;
  /** It has had a run, and every change that was kept is proven. */
  settled: boolean;
  /** The blockers that are wider than an item, or cannot wait. */
  signs: Pick<BlockerRecord, 'key' | 'kind' | 'level' | 'alarm' | 'since' | 'reason' | 'wake'>[];
  gates: Gate[];
  changeSet?: number;
  standing: Summary;
  waits: Wait[];
  /** Plans that are approved and not yet applied. */
  approved: Wait[];
  /** The names of the items that stopped passing by no change of ours: those still open, and those mended since the latest run began. */
  drifted: string[];
}

export function cardOf(state: State, standing: TargetStanding): Card {
  const { seq, at, refused, missed, run } = state;
  return {
    ...{ seq, at, refused, missed },
    run: run && {
      ...summarise(state, run),
      ...{ openedAt: run.openedAt, openedBy: run.options.by, stopRequestedBy: run.stopRequestedBy },
      ...{ spent: run.spent, tokens: run.tokens },
    },
    harm: holdsHarm(state),
    settled: run?.outcome !== undefined && !state.open && state.ledger.size === 0,
    signs: [...state.blockers.values()]
      .filter(({ scope, alarm }) => scope !== 'item' || alarm)
      .map(({ key, kind, level, alarm, since, reason, wake }) => ({ key, kind, level, alarm, since, reason, wake })),
    gates: run ? gates(state, run.endedAt ?? at, { ...defaultLimits, ...run.limits }) : [],
    changeSet: state.changeSet?.id,
    standing: summaryOf(standing),
    waits: waitsOf(state, standing),
    approved: [...approvalsOf(state).values()],
    drifted: driftedIn(state).map(({ item }) => item.name),
  };
}
