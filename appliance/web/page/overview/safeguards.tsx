import type { VNode } from 'preact';
import { type Tone, number, words } from '../../../pages/format.js';
import { Bar, type Definition, Definitions, Panel, type Parent, Pill } from '../../../pages/parts.js';
import type { Alarm, Budget, RunView } from '../../api.js';
import { useDesk } from '../desk.js';
import { duration, exactTime, short } from '../format.js';
import { useFirst } from '../more.js';

const GATE_TONES = { PASS: 'good', HOLD: 'warn', FAIL: 'bad' } as const;

function Lift({ name }: { name: string }): VNode | false {
  const { operator, act } = useDesk();
  return operator && <button onClick={() => act('lift', { key: name }, 'It is lifted.')}>Lift</button>;
}

function Row({
  title,
  detail,
  tone,
  level,
  children,
}: Parent & { title: string; detail: string; tone: Tone; level: string }): VNode {
  return (
    <li class="spread">
      <div>
        {title}
        <div class="muted small lines">{detail}</div>
      </div>
      <Pill tone={tone}>{level}</Pill>
      {children}
    </li>
  );
}

function AlarmRow({ alarm: { key, kind, level, reason, until } }: { alarm: Alarm }): VNode {
  if (kind !== 'breaker')
    return <Row title="Sign" detail={reason} tone="bad" level={level} children={<Lift name={key} />} />;
  const detail = until ? `${reason}\nNext probe at ${exactTime(until)}` : reason;
  return <Row title={`${words(key.replace('breaker:', ''))} breaker`} detail={detail} tone="bad" level={level} />;
}

export function Safeguards({ run }: { run: RunView }): VNode {
  const latest = run.id === useDesk().target.run;
  const [alarms, more] = useFirst(run.alarms, 4);
  const closed = latest && run.alarms.every((alarm) => alarm.kind !== 'breaker');
  return (
    <Panel title="Gates and breakers" aside={closed && 'No breaker is open'}>
      <ul class="rows">
        {run.gates.map(({ key, title, reading, level, raised }) => (
          <Row key={key} title={title} detail={reading} tone={GATE_TONES[level]} level={level}>
            {raised && <Lift name={key} />}
          </Row>
        ))}
        {alarms.map((alarm) => (
          <AlarmRow key={alarm.key} alarm={alarm} />
        ))}
        {run.warnings.map(({ name, detail }) => (
          <Row key={name} title={words(name)} detail={detail} tone="warn" level="WARNING" />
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
      <Bar parts={[[used >= limit ? 'bad' : 'plain', used]]} whole={limit} />
    </div>
  );
}

export function Effort({ run: { budgets, model, spent } }: { run: RunView }): VNode {
  const phases = Object.entries(spent).sort(([, a], [, b]) => b - a);
  const figures: Definition[] = model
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
      <Definitions figures of={figures} />
    </Panel>
  );
}
