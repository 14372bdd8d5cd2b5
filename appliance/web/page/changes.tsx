/** The latest change set, for those who must approve it. */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { plural } from '../../pages/format.js';
import { Cautions, ChangeSet, Entry } from '../../pages/change-set.js';
import type { EntryView, SetView } from '../api.js';
import { targetPath } from './client.js';
import { useResource } from './data.js';
import { useDesk } from './desk.js';
import { useFirst } from './more.js';
import { Waiting } from './parts.js';

export function Changes(): VNode {
  const { target, operator } = useDesk();
  const { value: set, error } = useResource<SetView>(`${targetPath(target.id)}/change-set`, target.changeSet?.seq);
  const [shown, more] = useFirst(set?.entries ?? [], 200);
  if (!set) return <Waiting error={error} />;
  return (
    <ChangeSet set={set} summary={operator && <AllAtOnce set={set} />}>
      <ul class="rows">
        {shown.map((entry) => (
          <Decidable key={`${set.id} ${entry.id}`} entry={entry} set={set.id} />
        ))}
      </ul>
      {more}
    </ChangeSet>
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

function Decidable({ entry, set }: { entry: EntryView; set: number }): VNode {
  const { operator, act } = useDesk();
  const [open, setOpen] = useState(false);
  const settled = entry.standing === 'applied' || entry.standing === 'follows';
  return (
    <Entry entry={entry} open={open}>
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
    </Entry>
  );
}
