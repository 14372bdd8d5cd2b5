import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { capital } from '../../../pages/format.js';
import { type Definition, Definitions, Facts } from '../../../pages/parts.js';
import { Step, Story } from '../../../pages/story.js';
import type { Section } from '../../../pages/views.js';
import type { PostMortem, RunView } from '../../api.js';
import { runPath } from '../client.js';
import { useResource } from '../data.js';
import { useDesk } from '../desk.js';
import { Drawer, Part } from '../drawer.js';
import { LessonList } from '../lessons.js';
import { ItemLink, StatusLabel, Waiting } from '../parts.js';
import { href } from '../route.js';
import { EDGE_LABELS } from './edges.js';

export function PostMortemDrawer({ run, id }: { run: RunView; id: string }): VNode {
  const { value, error } = useResource<PostMortem>(`${runPath(run)}/item?id=${encodeURIComponent(id)}`, run.seq);
  return (
    <Drawer label="Post-mortem" shows={id} name={value?.item.name}>
      {value ? <Told key={id} told={value} run={run} /> : <Waiting error={error} />}
      {error && (
        <p>
          <a href={href({ rule: id, item: undefined })}>See how that rule stands now</a>
        </p>
      )}
    </Drawer>
  );
}

function Told({ told, run }: { told: PostMortem; run: RunView }): VNode {
  const { operator, act } = useDesk();
  const { story, lessons, reopenable } = told;
  // The run's own copy has been held against the standing.
  const item = run.items.find(({ id }) => id === told.item.id) ?? told.item;
  const held = story.find(({ attempt }) => attempt?.attempt === (told.held ?? told.approved));
  const related = item.edges.map(({ to, kind }): Definition => {
    const other = run.items.find(({ id }) => id === to);
    return [EDGE_LABELS[kind], other && <ItemLink item={other} />];
  });
  return (
    <>
      <h2>{item.title}</h2>
      <Facts of={[<StatusLabel status={item.status} />, `${capital(item.severity)} severity`, item.family]} />
      <Story sections={story.filter((section) => section !== held)} hue={item.status}>
        {held && <HeldPlan key={held.attempt?.attempt} told={told} plan={held} />}
        {operator && reopenable && (
          <button onClick={() => act('reopen', { item: item.id }, `${item.name} is back in the queue.`)}>Reopen</button>
        )}
      </Story>
      <Definitions of={related} />
      {lessons.length > 0 && (
        <Part title="Lessons">
          <LessonList lessons={lessons} />
        </Part>
      )}
    </>
  );
}

function HeldPlan({ told: { item, attempts }, plan }: { told: PostMortem; plan: Section }): VNode {
  const { operator, act, target } = useDesk();
  const [reason, setReason] = useState('');
  const which = { item: item.id, attempt: plan.attempt?.attempt };
  const approvedBy = attempts.find(({ attempt }) => attempt === which.attempt)?.approvedBy;
  const approved = `The plan is approved. ${target.running ? 'This run or the next' : 'The next run'} applies it.`;
  return (
    <div class="callout held busy stack">
      <strong>This plan is {approvedBy ? `approved by ${approvedBy} and not yet applied` : 'held for approval'}</strong>
      <Step section={plan} />
      {operator && approvedBy && (
        <button onClick={() => act('withdraw', which, 'The plan waits for approval again.')}>
          Withdraw the approval
        </button>
      )}
      {operator && !approvedBy && (
        <div class="toolbar">
          <button class="primary" onClick={() => act('approve', which, approved)}>
            Approve
          </button>
          <input
            aria-label="Reason to reject"
            placeholder="Reason to reject, for the model"
            maxlength={2000}
            onInput={(event) => setReason(event.currentTarget.value)}
          />
          <button onClick={() => act('reject', { ...which, reason }, 'The plan is rejected.')}>Reject</button>
        </div>
      )}
    </div>
  );
}
