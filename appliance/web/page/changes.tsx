/** The latest change set, for those who must approve it. */
import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { EntryView, SetView } from '../api.js';
import { targetPath } from './client.js';
import { useResource } from './data.js';
import { useDesk } from './desk.js';
import { type Tone, capital, dateTime, plural } from './format.js';
import { Change, Code, Fold } from './items/attempt.js';
import { useFirst } from './more.js';
import { Panel, Pill, Waiting } from './parts.js';

const STANDINGS: Record<EntryView['standing'], [label: string, tone: Tone]> = {
  applied: ['Applied', 'good'],
  approved: ['Approved', 'good'],
  rejected: ['Rejected', 'bad'],
  included: ['To be applied', 'plain'],
  held: ['Waits for approval', 'warn'],
  follows: ['Comes with others', 'plain'],
};

export function Changes(): VNode {
  const { target, operator } = useDesk();
  const { value: set, error } = useResource<SetView>(`${targetPath(target.id)}/change-set`, target.changeSet?.seq);
  const [shown, more] = useFirst(set?.entries ?? [], 200);
  if (!set) return <Waiting error={error} />;
  return (
    <>
      <h1>Change set {set.id}</h1>
      <Panel title={`Rehearsed on ${set.subject}`} aside={dateTime(set.at)}>
        {set.summary.map((line) => (
          <p key={line}>{line}</p>
        ))}
        {operator && <AllAtOnce set={set} />}
      </Panel>
      <Panel title="The changes, in order" aside={plural(set.entries.length, 'item')}>
        <ul class="rows">
          {shown.map((entry) => (
            <Entry key={`${set.id} ${entry.id}`} entry={entry} set={set.id} />
          ))}
        </ul>
        {more}
      </Panel>
      {set.open.length > 0 && (
        <Panel title="Left open" aside={plural(set.open.length, 'item')}>
          <ul class="rows">
            {set.open.map(({ name, owner, reason }) => (
              <li key={name}>
                <p class="name">{name}</p>
                <p class="muted">{owner ? `${capital(owner)}: ${reason}` : reason}</p>
              </li>
            ))}
          </ul>
        </Panel>
      )}
    </>
  );
}

function Covered({ entries }: { entries: EntryView[] }): VNode {
  const gravest = entries.toSorted((a, b) => +!!b.irreversible - +!!a.irreversible || +b.reboot - +a.reboot);
  return (
    <ul class="rows">
      {gravest.map((entry) => (
        <li key={entry.id} class="spread">
          <span>{entry.name}</span>
          <Cautions entry={entry} />
        </li>
      ))}
    </ul>
  );
}

function Cautions({ entry }: { entry: EntryView }): VNode {
  return (
    <>
      {entry.reboot && <Pill tone="warn">Reboot</Pill>}
      {entry.irreversible && <Pill tone="bad">No undo</Pill>}
    </>
  );
}

function AllAtOnce({ set }: { set: SetView }): VNode {
  const { act, target } = useDesk();
  const undecided = set.entries.filter(({ standing }) => standing === 'held' || standing === 'included');
  const approved = set.entries.filter(({ standing }) => standing === 'approved');
  const button = (label: string, entries: EntryView[], ruling: object, done: string): VNode => {
    const asked = { question: `${label} of set ${set.id}, on ${target.id}?`, covers: <Covered entries={entries} /> };
    const body = { ...ruling, set: set.id, items: entries.map(({ id }) => id) };
    return (
      <button
        class={entries === undecided ? 'primary' : ''}
        disabled={entries.length === 0}
        onClick={() => act('decide', body, done, asked)}
      >
        {label}
      </button>
    );
  };
  return (
    <p class="actions">
      {button(
        `Approve ${plural(undecided.length, 'undecided change')}`,
        undecided,
        { approved: true, undecided: true },
        'They are approved.',
      )}
      {button(
        `Withdraw ${plural(approved.length, 'approval')}`,
        approved,
        { approved: null },
        'They wait for approval again.',
      )}
    </p>
  );
}

/** Every entry has all three, so that no decision moves one of them. */
const RULINGS = [
  ['Approve', true, 'is approved'],
  ['Reject', false, 'is rejected'],
  ['Withdraw', null, 'waits for a decision again'],
] as const;

function Entry({ entry, set }: { entry: EntryView; set: number }): VNode {
  const { operator, act } = useDesk();
  const [open, setOpen] = useState(false);
  const [label, tone] = STANDINGS[entry.standing];
  const settled = entry.standing === 'applied' || entry.standing === 'follows';
  return (
    <li class="entry" aria-label={entry.name}>
      <div class="spread">
        <div>
          <p>{entry.title}</p>
          <p class="facts small">
            {entry.reference && <span>{entry.reference}</span>}
            {entry.cat && <span>CAT {'I'.repeat(entry.cat)}</span>}
            <span>{entry.name}</span>
          </p>
        </div>
        <div class="actions">
          <Cautions entry={entry} />
          <Pill tone={tone}>{label}</Pill>
          <button aria-expanded={open} onClick={() => setOpen(!open)}>
            Read
          </button>
          {operator &&
            RULINGS.map(([name, approved, done]) => (
              <button
                key={name}
                disabled={settled || approved === (entry.decision?.approved ?? null)}
                onClick={() => act('decide', { set, approved, items: [entry.id] }, `${entry.name} ${done}.`)}
              >
                {name}
              </button>
            ))}
        </div>
      </div>
      {open && <Details entry={entry} />}
    </li>
  );
}

function Details({ entry }: { entry: EntryView }): VNode {
  return (
    <div class="particulars">
      <dl class="references">
        {entry.facts.map(([label, text]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
      {entry.changes.map(({ origin, text, effects }) => (
        <Fragment key={text}>
          {effects.map(({ resource, summary, diff }) => (
            <Fragment key={resource}>
              <p class="small">{`${resource}: ${summary}`}</p>
              {diff && <Change text={diff} />}
            </Fragment>
          ))}
          <Fold title={`The ${origin} fix that does this`}>
            <Code>{text}</Code>
          </Fold>
        </Fragment>
      ))}
    </div>
  );
}
