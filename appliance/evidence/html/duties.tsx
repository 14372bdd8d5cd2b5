/** Open findings by owner, and under each owner by cause. */
import type { VNode } from 'preact';
import { Cause, Owner, Panel } from '../../pages/parts.js';
import { SEVERITIES, type Severity } from '../../skill.js';
import { groupBy } from '../../support/group.js';
import { count, oneLine } from '../../support/text.js';
import type { Words } from '../reporter.js';
import { anchorOf } from './items.js';
import type { Results, Row } from './rows.js';

const MOST_LINKS = 8;

function Duty({ rows, words }: { rows: Row[]; words: Words }): VNode {
  const { reason = '', wake } = rows[0]?.duty ?? {};
  const links = rows.slice(0, MOST_LINKS).map(({ record: { item } }) => (
    <span>
      <span class={`severity ${item.severity}`}>{words.severities[item.severity]}</span>{' '}
      <a href={`#${anchorOf(item)}`}>{item.name}</a>
    </span>
  ));
  const rest = rows.length - links.length;
  const more = rest > 0 && <span class="muted">and {rest} more, listed below</span>;
  return <Cause names={[links, more]} reason={<p>{oneLine(reason, 300)}</p>} wake={wake} />;
}

/** As the standing counts them: a rule once, however many of its items are open. */
function findingsIn(rows: Row[], words: Words): string {
  const each = rows.flatMap(({ rules, record }): { severity: Severity }[] =>
    rules.length > 0 ? rules.filter(({ status }) => status === 'open') : [record.item],
  );
  const findings = [...new Set(each)];
  const grave = SEVERITIES.flatMap((severity) => {
    const { length } = findings.filter((finding) => finding.severity === severity);
    return length > 0 ? `${length} ${words.severities[severity]}` : [];
  });
  return `${count(findings.length, 'finding')}: ${grave.join(', ')}`;
}

/** `rows` come gravest first, and so do the groups. */
export function Duties({ rows, record, words }: Results): VNode {
  const owners = [...groupBy(rows, ({ duty }) => duty?.owner ?? [])];
  const { not_reviewed: waiting } = record.target.totals;
  return (
    <Panel id="act" title="Who must act">
      {owners.length === 0 && <p>No finding is open.</p>}
      {owners.map(([owner, own]) => (
        <Owner name={owner} aside={findingsIn(own, words)}>
          {[...groupBy(own, ({ duty }) => JSON.stringify(duty)).values()].map((cause) => (
            <Duty rows={cause} words={words} />
          ))}
        </Owner>
      ))}
      {waiting > 0 && (
        <p>
          A person has yet to review <a href="#questions">{count(waiting, words.item)}</a>, where more may be open.
        </p>
      )}
    </Panel>
  );
}
