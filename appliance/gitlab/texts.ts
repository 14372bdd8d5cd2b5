/** What the issues say. Foreign text stands in code, on a line that it cannot begin, so it mentions nobody and is no quick action. */
import { someOf } from '../support/words.js';
import type { Decision } from '../fleet/fleet.js';
import { oneLine } from '../support/text.js';

const MOST_LINKS = 200;

export interface Wanted {
  /** Tells its issue from the others. */
  key: string;
  title: string;
  description: string;
  state: string;
  owner?: string;
  /** The keys of the issues that it blocks. */
  blocks: string[];
}

const code = (text: string): string => `\`${oneLine(text).replaceAll('`', "'") || ' '}\``;
/** GitLab reads mentions and references in a title too. */
const plain = (text: string): string => oneLine(text.replace(/[^\p{L}\p{N} .,:/_-]/gu, ' '), 200);
const targetKey = (name: string): string => `target-${name}`;

export function targetIssue(name: string): Wanted {
  const description = 'The linked issues hold up the work on this target. This one is closed once none is left.';
  return {
    key: targetKey(name),
    title: plain(`Findings that wait on ${name}`),
    description,
    state: 'blocked',
    blocks: [],
  };
}

export function blockerIssue(wait: Decision, dashboard: string | undefined): Wanted {
  const { decision, kind, state, owner, reason, wake, items, targets } = wait;
  const link = (item: string): string => {
    const place = new URLSearchParams({ target: targets[0] ?? '', item }).toString();
    return dashboard ? `[${code(item)}](${dashboard}/#${place})` : code(item);
  };
  const closing =
    kind === 'approval'
      ? 'Closing this issue approves nothing: it has the plan made again.'
      : 'Close this issue to wake them.';
  const lines = [
    `Reason: ${code(reason)}`,
    `Owner: ${code(owner)}`,
    `To go on: ${code(wake)}`,
    `Targets: ${targets.map(code).join(', ')}`,
    `It blocks: ${someOf(items.map(link), MOST_LINKS) || 'the runs'}`,
    closing,
  ];
  return {
    key: decision,
    title: plain(`${someOf(items, 2) || reason} on ${someOf(targets, 2)}`),
    description: lines.join('\n\n'),
    state: state.toLowerCase().replaceAll('_', '-'),
    owner,
    blocks: targets.map(targetKey),
  };
}
