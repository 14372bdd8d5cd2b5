/** Gates, breakers, budgets and the model's speed, as figures. */
import type { Run, State } from '../../journal/state.js';
import { gates } from '../../loop/gates.js';
import { defaultLimits } from '../../limits.js';
import { deadlineOf } from '../../loop/policy.js';
import type { ModelInfo } from '../../model/model.js';
import type { Alarm, Budget, Gate, ModelUse } from '../api.js';

/** As they stood at the run's last entry. Downtime is kept for a day only, so a past run has no gate for it. */
export function gatesOf(state: State, run: Run): Gate[] {
  const all = gates({ ...state, run }, run.endedAt ?? state.at, { ...defaultLimits, ...run.limits });
  return all
    .filter(({ key }) => run === state.run || key !== 'gate:breakers')
    .map((gate) => ({ ...gate, raised: run === state.run && state.blockers.has(gate.key) }));
}

export function alarmsOf(state: State): Alarm[] {
  return [...state.blockers.values()]
    .filter(
      ({ kind, level, scope }) => kind === 'breaker' || (kind === 'sign' && (level !== 'WARNING' || scope !== 'item')),
    )
    .map(({ key, kind, level, reason, until }) => ({
      key,
      kind,
      level: level ?? 'OPEN',
      reason,
      until: until ?? null,
    }));
}

export function budgetsOf(run: Run, now: number): Budget[] {
  const limits = { ...defaultLimits, ...run.limits };
  const allowed = deadlineOf(run, limits) - run.openedAt;
  return [
    { name: 'Time', used: (run.endedAt ?? now) - run.openedAt, limit: Math.max(allowed, 0), unit: 'ms' },
    { name: 'Tokens', used: run.tokens.prompt + run.tokens.completion, limit: limits.run_tokens, unit: 'tokens' },
  ];
}

/** In tokens a second. */
export const speed = (count: number, ms: number): number => (ms > 0 ? Math.round((10_000 * count) / ms) / 10 : 0);

export function modelUseOf({ tokens }: Run, model: ModelInfo | undefined): ModelUse | null {
  if (!model) return null;
  return {
    name: model.name,
    device: model.device,
    calls: tokens.calls,
    reading: speed(tokens.prompt, tokens.promptMs),
    writing: speed(tokens.completion, tokens.completionMs),
  };
}
