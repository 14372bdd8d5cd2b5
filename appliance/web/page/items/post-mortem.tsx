import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { qualifiers } from '../../../journal/strength.js';
import type { Grade } from '../../../skill.js';
import type { AttemptView, ItemView, PostMortem, RunView } from '../../api.js';
import { runPath } from '../client.js';
import { useResource } from '../data.js';
import { useDesk } from '../desk.js';
import { Drawer, Part } from '../drawer.js';
import { ORIGIN_LABELS, capital, dateTime } from '../format.js';
import { LessonList } from '../lessons.js';
import { ItemLink, StatusLabel, Waiting } from '../parts.js';
import { href } from '../route.js';
import { Attempt, Change, Code, Fold, Unmet } from './attempt.js';
import { EDGE_LABELS } from './edges.js';

export function PostMortemDrawer({ run, id }: { run: RunView; id: string }): VNode {
  const { value, error } = useResource<PostMortem>(`${runPath(run)}/item?id=${encodeURIComponent(id)}`, run.seq);
  // The run's own copy has been held against the standing.
  const story = value && { ...value, item: run.items.find((item) => item.id === value.item.id) ?? value.item };
  return (
    <Drawer label="Post-mortem" shows={id} name={value?.item.name}>
      {story ? <Story key={id} story={story} run={run} /> : <Waiting error={error} />}
      {error && (
        <p>
          <a href={href({ rule: id, item: undefined })}>See how that rule stands now</a>
        </p>
      )}
    </Drawer>
  );
}

function Basis({ grade }: { grade: Grade }): VNode {
  const lines = [grade.basis && `By ${grade.basis}`, ...qualifiers(grade)];
  return <p class="muted small lines">{lines.filter(Boolean).join('\n')}</p>;
}

function Story({ story, run }: { story: PostMortem; run: RunView }): VNode {
  const { item, found, grade, proof, refusals, lessons } = story;
  const held = story.attempts.find((attempt) => attempt.attempt === (story.held ?? story.approved));
  const attempts = story.attempts.filter((attempt) => attempt !== held).toReversed();
  const facts = [`${capital(item.severity)} severity`, item.family, item.origin && ORIGIN_LABELS[item.origin]];
  return (
    <>
      <h2>{item.title}</h2>
      <p class="facts">
        <StatusLabel status={item.status} />
        {facts.map((fact) => fact && <span key={fact}>{fact}</span>)}
      </p>
      {held ? <HeldPlan key={held.attempt} item={item} plan={held} /> : <Standing story={story} />}
      {found && found.unmet.length > 0 && (
        <Part title="Why the check failed">
          <Unmet criteria={found.unmet} />
          <Basis grade={found} />
        </Part>
      )}
      {item.state === 'FIXED' && grade?.verdict === 'pass' && (
        <Part title="Its proof">
          {proof && (
            <p>
              A full scan passed it on {dateTime(proof.at)}. {proof.restart}
            </p>
          )}
          <Basis grade={grade} />
          {proof?.warnings.map(({ name, detail }) => (
            <p key={name} class="muted small">
              Warning from {name}: {detail}
            </p>
          ))}
        </Part>
      )}
      {attempts.length > 0 && (
        <Part title="Attempts, latest first">
          <ol class="rows">
            {attempts.map((attempt, index) => (
              <Attempt key={attempt.attempt} attempt={attempt} latest={index === 0} />
            ))}
          </ol>
        </Part>
      )}
      {refusals.length > 0 && (
        <Part title="Plans that never reached the target">
          {refusals.map(({ reason, reply }, index) => (
            <Fold key={index} title={reason}>
              <Code>{reply}</Code>
            </Fold>
          ))}
        </Part>
      )}
      {lessons.length > 0 && (
        <Part title="Lessons">
          <LessonList lessons={lessons} />
        </Part>
      )}
      <References story={story} run={run} />
    </>
  );
}

function Standing({ story: { item, found, reopenable } }: { story: PostMortem }): VNode | null {
  const { operator, act } = useDesk();
  const saidBelow = item.reason === found?.unmet.join('; ');
  if (saidBelow && !item.owner) return null;
  return (
    <div class={`standing ${item.status}`}>
      <p class="lines">{item.reason}</p>
      {item.owner && (
        <p>
          <strong>Waits on {item.owner}.</strong> {item.wake}
        </p>
      )}
      {operator && reopenable && (
        <button onClick={() => act('reopen', { item: item.id }, `${item.name} is back in the queue.`)}>Reopen</button>
      )}
    </div>
  );
}

function HeldPlan({ item, plan }: { item: ItemView; plan: AttemptView }): VNode {
  const { operator, act, target } = useDesk();
  const [reason, setReason] = useState('');
  const which = { item: item.id, attempt: plan.attempt };
  const approved = `The plan is approved. ${target.running ? 'This run or the next' : 'The next run'} applies it.`;
  return (
    <div class="standing">
      <strong>
        {ORIGIN_LABELS[plan.origin]},{' '}
        {plan.approvedBy ? `approved by ${plan.approvedBy} and not yet applied` : 'held for approval'}
      </strong>
      <Change text={plan.text} />
      {operator && plan.approvedBy && (
        <button onClick={() => act('withdraw', which, 'The plan waits for approval again.')}>
          Withdraw the approval
        </button>
      )}
      {operator && !plan.approvedBy && (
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

function References({ story: { item, facts }, run }: { story: PostMortem; run: RunView }): VNode {
  const related = item.edges.flatMap(({ to, kind }): [string, ComponentChildren][] => {
    const other = run.items.find(({ id }) => id === to);
    return other ? [[EDGE_LABELS[kind], <ItemLink key={to} item={other} />]] : [];
  });
  const identifiers = Object.entries({ Id: [item.id], ...facts }).filter(([, values]) => values.length > 0);
  return (
    <Part title="References">
      <dl class="references">
        {[...related, ...identifiers.map(([name, values]) => [name, values.join(', ')])].map(([name, value], index) => (
          <div key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </Part>
  );
}
