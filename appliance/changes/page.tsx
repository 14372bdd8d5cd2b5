/** A change set as a file for a change board: an index, and then every entry in full. */
import type { VNode } from 'preact';
import { Cautions, ChangeSet, Entry, StandingPill } from '../pages/change-set.js';
import { htmlFile } from '../pages/file.js';
import { Table } from '../pages/parts.js';
import { type EntryView, type SetView, categoryOf } from '../pages/views.js';

function Index({ entries }: { entries: EntryView[] }): VNode {
  return (
    <Table heads={['ID', 'Name', 'Category', 'Standing', 'What it does', 'Reboot, undo']}>
      {entries.map((entry, at) => (
        <tr>
          <td class="nowrap">{entry.reference}</td>
          <td>
            <a href={`#entry-${at}`}>{entry.name}</a>
          </td>
          <td class="nowrap">{categoryOf(entry)}</td>
          <td>
            <StandingPill entry={entry} />
          </td>
          <td>{entry.does || entry.restarts.join(', ')}</td>
          <td>
            <Cautions entry={entry} />
          </td>
        </tr>
      ))}
    </Table>
  );
}

export function pageOf(set: SetView): string {
  const main = (
    <ChangeSet set={set} summary={<Index entries={set.entries} />}>
      <ul class="rows">
        {set.entries.map((entry, at) => (
          <Entry entry={entry} id={`entry-${at}`} open />
        ))}
      </ul>
    </ChangeSet>
  );
  return htmlFile({ title: `Change set ${set.id}: ${set.subject}`, main });
}
