import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { number, plural, words } from '../../pages/format.js';
import { Panel, Pill, Table } from '../../pages/parts.js';
import type { Difference, RunBrief, Standing } from '../api.js';
import { runPath } from './client.js';
import { useResource } from './data.js';
import { useDesk } from './desk.js';
import { dateTime, duration, ownCounts, standingOf, total } from './format.js';
import { useFirst } from './more.js';
import { StatusBar, StatusLabel, Waiting } from './parts.js';
import { href } from './route.js';

export function Runs(): VNode {
  const { target } = useDesk();
  const version = `${target.run} ${target.standingVersion}`;
  const { value: runs, error } = useResource<RunBrief[]>(`runs?target=${encodeURIComponent(target.id)}`, version);
  const [shown, more] = useFirst(runs ?? [], 14);
  if (!runs) return <Waiting error={error} />;
  return (
    <>
      <h1>Runs</h1>
      <Panel title={`On ${runs[0]?.label ?? target.id}`} aside={plural(runs.length, 'run')}>
        <Table heads={['Run', 'Outcome', 'Started', 'By', 'Took', 'Fixed', 'Findings', 'Fixed earlier']}>
          {shown.map((run) => (
            <RunRow key={run.id} run={run} />
          ))}
        </Table>
        {more}
      </Panel>
      {runs.length > 1 && <Comparison key={runs.length} runs={runs} version={version} />}
    </>
  );
}

function RunRow({ run }: { run: RunBrief }): VNode {
  const { label, tone } = standingOf(run, useDesk().target);
  const counts = ownCounts(run);
  return (
    <tr class="nowrap">
      <td>
        <a href={href({ view: 'overview', run: String(run.id), item: undefined })}>Run {run.id}</a>
      </td>
      <td>
        <Pill tone={tone}>{label}</Pill>
      </td>
      <td>{dateTime(run.startedAt)}</td>
      <td>{run.by}</td>
      <td>{run.endedAt && duration(run.endedAt - run.startedAt)}</td>
      <td>
        {number(counts.fixed)} <span class="muted">of {number(total(counts))}</span>
      </td>
      <td class="wide">
        <StatusBar counts={counts} />
      </td>
      <td class="muted">{number(run.fixedEarlier)}</td>
    </tr>
  );
}

function Comparison({ runs, version }: { runs: RunBrief[]; version: string }): VNode {
  const { target } = useDesk();
  const [from, setFrom] = useState(runs[1]?.id ?? 0);
  const [to, setTo] = useState(runs[0]?.id ?? 0);
  const path = `${runPath({ target: target.id, id: to })}/changes/${from}`;
  const { value: changes, error } = useResource<Difference[]>(path, version);
  const [shown, more] = useFirst(changes ?? [], 100);
  const picker = (label: string, value: number, choose: (id: number) => void): VNode => (
    <label>
      {label}{' '}
      <select value={value} onChange={(event) => choose(Number(event.currentTarget.value))}>
        {runs.map(({ id }) => (
          <option key={id} value={id}>{`Run ${id}`}</option>
        ))}
      </select>
    </label>
  );
  return (
    <Panel title="What changed" aside={[picker('From', from, setFrom), picker('to', to, setTo)]}>
      {!changes && <Waiting error={error} />}
      {changes?.length === 0 && <p class="empty">The two runs left every item the same.</p>}
      {shown.length > 0 && (
        <Table heads={['Item', `After run ${from}`, `After run ${to}`]}>
          {shown.map((change) => (
            <tr key={change.id}>
              <td class="wide">
                <span class="name">{change.name}</span>
                <div class="muted">{change.title}</div>
              </td>
              <StandingCell {...change.from} />
              <StandingCell {...change.to} />
            </tr>
          ))}
        </Table>
      )}
      {more}
    </Panel>
  );
}

function StandingCell({ status, verdict }: Standing): VNode {
  return <td class="nowrap">{status ? <StatusLabel status={status} /> : words(verdict ?? 'not_listed')}</td>;
}
