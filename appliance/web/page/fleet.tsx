/** Every target at a glance, and the decisions that several of them share. */
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { capital, number, plural } from '../../pages/format.js';
import { Cause, Code, Notice, Panel, Pill, Table } from '../../pages/parts.js';
import type { Choice } from '../../fleet/waits.js';
import { CATS } from '../../standing/words.js';
import { type Decision, type Fleet, type FleetRow, SEVERITIES } from '../api.js';
import { useResource } from './data.js';
import type { Confirmation, Desk } from './desk.js';
import { dateTime, standingOf } from './format.js';
import { useFirst } from './more.js';
import { Waiting } from './parts.js';
import { href } from './route.js';

interface Props {
  /** Changes whenever the targets have been asked anew. */
  version: unknown;
  offline?: string;
  /** Absent for an auditor. */
  act?: Desk['act'];
}

export function FleetPage({ version, offline, act }: Props): VNode {
  const { value: fleet, error } = useResource<Fleet>('fleet', version);
  useEffect(() => void (document.title = 'All targets · stigwright'), []);
  if (!fleet) return <Waiting error={error} />;
  const { targets } = fleet;
  const needy = targets.filter(({ alarms, waiting }) => alarms.length > 0 || waiting).length;
  const uncounted = targets.filter((row) => row.uncounted).length;
  const levels = SEVERITIES.filter((level) => level !== 'unknown' || targets.some((row) => row.openBySeverity.unknown));
  return (
    <>
      {offline && <Notice tone="warn">{offline} What you see may be out of date. Trying again…</Notice>}
      <h1>
        {needy > 0
          ? `${number(needy)} of ${plural(targets.length, 'target')} need a person`
          : uncounted > 0
            ? `${number(uncounted)} of ${plural(targets.length, 'target')} not scanned yet`
            : 'No target needs a person'}
      </h1>
      <Panel
        title="All targets"
        aside={`Open findings by CAT${uncounted > 0 ? `, not known for ${plural(uncounted, 'target')}` : ''}`}
      >
        <Table heads={['Target', ...levels.map((level) => CATS[level]), 'Drifted', 'Waits on', 'Last run', 'Next run']}>
          {targets.map((row) => (
            <Row key={row.name} row={row} levels={levels} />
          ))}
        </Table>
      </Panel>
      <Decisions title="Shared by several targets" noun="decision" all={fleet.decisions} act={act} />
      <Decisions title="Approved, and not yet applied" noun="plan" all={fleet.approved} act={act} />
    </>
  );
}

const UNCOUNTED = { unreadable: 'Not known', unscanned: 'Not scanned yet' };

function Row({ row, levels }: { row: FleetRow; levels: (typeof SEVERITIES)[number][] }): VNode {
  const { name: target, outcome, uncounted, waitsOn, lastRun, nextRun, alarms, warnings } = row;
  const standing = lastRun && standingOf(lastRun, { interrupted: outcome === 'silent' });
  return (
    <tr class="target">
      <td>
        <a class="name" href={href({ target })}>
          {target}
        </a>
        {[...alarms, ...warnings].map((text, at) => (
          <p key={text} class="small lines">
            <Pill tone={at < alarms.length ? 'bad' : 'warn'}>{at < alarms.length ? 'Alarm' : 'Warning'}</Pill> {text}
          </p>
        ))}
      </td>
      {uncounted ? <td colspan={levels.length + 1}>{UNCOUNTED[uncounted]}</td> : <Figures row={row} levels={levels} />}
      <td>{waitsOn.map(({ owner, items }) => `${owner} (${number(items)})`).join(', ')}</td>
      <td class="nowrap">
        {standing && <Pill tone={standing.tone}>{standing.label}</Pill>}{' '}
        {uncounted === 'unreadable' ? (
          <Pill tone="bad">Unreadable</Pill>
        ) : lastRun ? (
          dateTime(lastRun.startedAt)
        ) : (
          'None'
        )}
      </td>
      <td class="nowrap">{nextRun ? dateTime(nextRun) : 'Not scheduled'}</td>
    </tr>
  );
}

function Figures({ row: { name: target, openBySeverity, drifted }, levels }: Parameters<typeof Row>[0]): VNode {
  return (
    <>
      {levels.map((severity) => (
        <td key={severity}>
          <a
            class={openBySeverity[severity] ? '' : 'muted'}
            href={href({ target, view: 'rules', severity, result: 'open' })}
          >
            {number(openBySeverity[severity] ?? 0)}
          </a>
        </td>
      ))}
      <td class={drifted.length > 0 ? '' : 'muted'} title={drifted.join(', ')}>
        {number(drifted.length)}
      </td>
    </>
  );
}

function Decisions({
  title,
  noun,
  all,
  act,
}: {
  title: string;
  noun: string;
  all: Decision[];
  act: Props['act'];
}): VNode | false {
  const [shown, more] = useFirst(all, 8, 50);
  return (
    all.length > 0 && (
      <Panel title={title} aside={plural(all.length, noun)}>
        <ul class="rows">
          {shown.map((decision) => (
            <Shared key={decision.decision} wait={decision} act={act} />
          ))}
        </ul>
        {more}
      </Panel>
    )
  );
}

function confirmationOf({ items, targets, reason, plan }: Decision, choice: Choice): Confirmation {
  return {
    question: `${capital(choice)} for ${plural(targets.length, 'target')}?`,
    covers: (
      <>
        <p class="name">{items.join(', ')}</p>
        <p>{reason}</p>
        {plan && <Code text={plan} />}
        <p>On {targets.join(', ')}</p>
      </>
    ),
  };
}

function Shared({ wait, act }: { wait: Decision; act: Props['act'] }): VNode {
  const { decision, kind, items, targets, owner, reason, wake, plan, choices } = wait;
  const [shown, more] = useFirst(items, 4);
  const all = plural(targets.length, 'target');
  const links = shown.map((name) => (
    <a key={name} class="name" href={href({ target: targets[0], [kind === 'question' ? 'rule' : 'item']: name })}>
      {name}
    </a>
  ));
  const whose = (
    <span class="muted" title={targets.join(', ')}>
      on {all}, for {owner}
    </span>
  );
  const next = kind === 'question' ? 'Answer it once, for every target with the same evidence' : wake;
  return (
    <Cause
      names={[links, more, whose]}
      reason={[<p>{reason}</p>, plan && <Code text={plan} />]}
      wake={choices.length === 0 ? next : undefined}
    >
      {act &&
        choices.map((choice) => (
          <button
            key={choice}
            onClick={() =>
              act('decide', { decision, choice, targets }, `It is decided for ${all}.`, confirmationOf(wait, choice))
            }
          >
            {capital(choice)} for {all}
          </button>
        ))}
    </Cause>
  );
}
