import type { VNode } from 'preact';
import type { Alarm, Budget, Gate, RunView } from '../../api.js';
import { useDesk } from '../desk.js';
import { duration, exactTime, number, short, words } from '../format.js';
import { useFirst } from '../more.js';
import { Bar, Panel, Pill } from '../parts.js';

function Lift({ name }: { name: string }): VNode | false {
  const { operator, act } = useDesk();
  return operator && <button onClick={() => act('lift', { key: name }, 'It is lifted.')}>Lift</button>;
}

function GateRow({ gate: { key, title, reading, level, raised } }: { gate: Gate }): VNode {
  return (
    <li class="spread">
      <div>
        {title}
        <div class="muted small">{reading}</div>
      </div>
      <Pill tone={({ PASS: 'good', HOLD: 'warn', FAIL: 'bad' } as const)[level]}>{level}</Pill>
      {raised && <Lift name={key} />}
    </li>
  );
}

function AlarmRow({ alarm: { key, kind, level, reason, until } }: { alarm: Alarm }): VNode {
  const breaker = kind === 'breaker';
  return (
    <li class="spread">
      <div>
        {breaker ? `${words(key.replace('breaker:', ''))} breaker` : 'Sign'}
        <div class="muted small">{reason}</div>
        {breaker && until && <div class="muted small">Next probe at {exactTime(until)}</div>}
      </div>
      <Pill tone="bad">{level}</Pill>
      {!breaker && <Lift name={key} />}
    </li>
  );
}

export function Safeguards({ run }: { run: RunView }): VNode {
  const latest = run.id === useDesk().target.run;
  const [alarms, more] = useFirst(run.alarms, 4);
  const closed = latest && run.alarms.every((alarm) => alarm.kind !== 'breaker');
  return (
    <Panel title="Gates and breakers" aside={closed && 'No breaker is open'}>
      <ul class="rows">
        {run.gates.map((gate) => (
          <GateRow key={gate.key} gate={gate} />
        ))}
        {alarms.map((alarm) => (
          <AlarmRow key={alarm.key} alarm={alarm} />
        ))}
        {run.warnings.map(({ name, detail }) => (
          <li key={name} class="spread">
            <div>
              {words(name)}
              <div class="muted small">{detail}</div>
            </div>
            <Pill tone="warn">WARNING</Pill>
          </li>
        ))}
      </ul>
      {more}
    </Panel>
  );
}

function Meter({ budget: { name, used, limit, unit } }: { budget: Budget }): VNode {
  const amount = unit === 'ms' ? duration : short;
  return (
    <div class="score">
      <span class="muted">{name}</span>
      <span>
        {amount(used)} <span class="muted">of {amount(limit)}</span>
      </span>
      <Bar parts={[[used >= limit ? 'escalated' : 'used', used]]} whole={limit} />
    </div>
  );
}

export function Effort({ run: { budgets, model, spent } }: { run: RunView }): VNode {
  const phases = Object.entries(spent).sort(([, a], [, b]) => b - a);
  const figures = model
    ? [
        ['Model', model.name],
        ['Runs on', model.device],
        ['Calls', number(model.calls)],
        ['Reads, writes', `${number(model.reading)}, ${number(model.writing)} tokens/s`],
      ]
    : [['Model', 'Not asked']];
  const longest = phases.slice(0, 3).map(([phase, ms]) => `${phase} ${duration(ms)}`);
  if (longest.length > 0) figures.push(['Most time', longest.join(', ')]);
  return (
    <Panel title="Budgets and model">
      <div class="pair">
        {budgets.map((budget) => (
          <Meter key={budget.name} budget={budget} />
        ))}
      </div>
      <dl class="figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}
