/** The run in one sentence, and what can be done with it. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { capital, number, plural } from '../../pages/format.js';
import { Facts, Notice, Pill } from '../../pages/parts.js';
import type { RunView } from '../api.js';
import { download, runPath } from './client.js';
import { useDesk } from './desk.js';
import { dateTime, duration, ownCounts, standingOf, total } from './format.js';
import { Options } from './options.js';
import { href } from './route.js';
import { StartRun } from './start-run.js';
import { NOTHING_LEFT } from '../../journal/events.js';

function headline(run: RunView): string {
  const counts = ownCounts(run);
  const all = total(counts);
  if (all > 0) return `${number(counts.fixed)} of ${plural(all, 'finding')} fixed`;
  if (run.before) return run.outcome && run.outcome !== 'complete' ? 'Nothing was fixed' : 'Nothing to fix';
  return run.outcome ? 'Nothing was checked' : 'Checking the target';
}

export function Heading({ run }: { run?: RunView }): VNode {
  const [warnings, setWarnings] = useState<string[]>([]);
  const { target } = useDesk();
  const { schedule } = target;
  const days = schedule && (schedule.days.length === 7 ? 'daily' : schedule.days.map(capital).join(', '));
  const standing = run && standingOf(run, target);
  const facts = [
    run ? `Run ${run.id} on ${run.label}` : `Target ${target.id}`,
    run && dateTime(run.startedAt) + (run.by ? ` by ${run.by}` : ''),
    run?.resumedBy && `Resumed by ${run.resumedBy}`,
    run && run.fixedEarlier > 0 && `${number(run.fixedEarlier)} fixed in earlier runs`,
    run?.endedAt && `Took ${duration(run.endedAt - run.startedAt)}`,
    target.running && run?.id === target.run && run?.outcome && 'Connecting to the target, or tidying it…',
    schedule && `Scheduled ${days} at ${schedule.at}, the appliance's time`,
    run && run.id !== target.run && <a href={href({ run: undefined, item: undefined })}>Go to the latest run</a>,
  ];
  return (
    <>
      <header class="heading">
        <div>
          <div class="title">
            <h1>{run ? headline(run) : target.running ? 'Starting the first run' : 'No run yet'}</h1>
            {standing && <Pill tone={standing.tone}>{standing.label}</Pill>}
          </div>
          <Facts of={facts} />
          {run && <Options options={run.options} />}
        </div>
        <div class="actions">
          {run && target.reports.length > 0 && <Reports run={run} warn={setWarnings} />}
          <StartOrStop stopping={Boolean(run?.stopRequestedBy && !run.outcome)} />
        </div>
      </header>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          The saved report: {warning}
        </Notice>
      ))}
      {run?.reason && run.reason !== NOTHING_LEFT && <Notice tone={standing?.tone}>{run.reason}</Notice>}
      {run && !run.outcome && target.interrupted && (
        <Notice>This run's process has gone. The next run puts the target back as last committed, and resumes.</Notice>
      )}
    </>
  );
}

export function StartOrStop({ stopping }: { stopping: boolean }): VNode | null {
  const { target, operator, act } = useDesk();
  if (!operator) return null;
  if (!target.running) return <StartRun />;
  return (
    <button disabled={stopping} onClick={() => act('stop', {}, 'The run stops once its present step is over.')}>
      {stopping ? 'Stopping…' : 'Stop the run'}
    </button>
  );
}

function Reports({ run, warn }: { run: RunView; warn: (warnings: string[]) => void }): VNode {
  const { target, tell } = useDesk();
  const save = (format: string): void =>
    tell(download(`${runPath(run)}/reports/${format}`).then(warn), 'The report is saved.');
  return (
    <>
      <button class="opens" popovertarget="reports">
        Reports
      </button>
      <div id="reports" class="menu" popover="auto">
        {target.reports.map((format) => (
          <button key={format} class="quiet" popovertarget="reports" onClick={() => save(format)}>
            {format === 'bundle' ? 'Signed bundle' : format.toUpperCase()}
          </button>
        ))}
      </div>
    </>
  );
}
