/** A change set, as the dashboard and the change board's file both show it. */
import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { ORIGINS, type Tone, capital, plural, utc } from './format.js';
import { Code, Definitions, Effects, Facts, Fold, List, Panel, type Parent, Pill } from './parts.js';
import { type EntryView, type SetView, categoryOf } from './views.js';

const STANDINGS: Record<EntryView['standing'], [label: string, tone: Tone]> = {
  applied: ['Applied', 'good'],
  approved: ['Approved', 'good'],
  rejected: ['Rejected', 'bad'],
  included: ['To be applied', 'plain'],
  held: ['Waits for approval', 'warn'],
  follows: ['Comes with others', 'plain'],
};

/** `summary` ends the first panel, and the children are the entries. */
export function ChangeSet({ set, summary, children }: Parent & { set: SetView; summary: ComponentChildren }): VNode {
  return (
    <>
      <h1>Change set {set.id}</h1>
      <Panel title={`Rehearsed and proven on ${set.subject}`} aside={utc(set.at)}>
        <p class="muted small">{set.environment}</p>
        <List of={set.summary} />
        {summary}
      </Panel>
      {set.open.length > 0 && (
        <Panel title="Left open" aside={plural(set.open.length, 'item')}>
          <ul class="rows">
            {set.open.map((item) => (
              <li key={item.name}>
                <h3>{item.title}</h3>
                <Facts small of={[categoryOf(item), item.name]} />
                <p>{item.owner ? `${capital(item.owner)}: ${item.reason}` : item.reason}</p>
              </li>
            ))}
          </ul>
        </Panel>
      )}
      <Panel title="The changes, in order" aside={plural(set.entries.length, 'item')}>
        {children}
      </Panel>
    </>
  );
}

export function Cautions({ entry }: { entry: EntryView }): VNode {
  return (
    <>
      {entry.reboot && <Pill tone="warn">Reboot</Pill>}
      {entry.irreversible && <Pill tone="bad">No undo</Pill>}
    </>
  );
}

export function StandingPill({ entry }: { entry: EntryView }): VNode {
  const [label, tone] = STANDINGS[entry.standing];
  return <Pill tone={tone}>{label}</Pill>;
}

/** The children are the entry's buttons. */
export function Entry({ entry, id, open, children }: Parent & { entry: EntryView; id?: string; open: boolean }): VNode {
  return (
    <li id={id} class="entry stack" aria-label={entry.name}>
      <div class="spread">
        <div>
          <h3>{entry.title}</h3>
          <Facts small of={[entry.reference, categoryOf(entry), entry.name]} />
        </div>
        <div class="actions">
          <Cautions entry={entry} />
          <StandingPill entry={entry} />
          {children}
        </div>
      </div>
      {!open && entry.does && <p class="small">{entry.does}</p>}
      {open && <Definitions of={entry.facts} />}
      {open &&
        entry.changes.map(({ origin, text, effects }, at) => (
          <Fragment key={at}>
            <Effects of={effects} />
            <Fold title={`The fix that does this: ${ORIGINS[origin].toLowerCase()}`}>
              <Code text={text} />
            </Fold>
          </Fragment>
        ))}
    </li>
  );
}
