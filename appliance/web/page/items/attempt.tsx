import type { ComponentChildren, VNode } from 'preact';
import type { AttemptView } from '../../api.js';
import { ORIGIN_LABELS, type Tone, dateTime, number, plural, words } from '../format.js';
import { Pill } from '../parts.js';

const OUTCOMES: Record<AttemptView['outcome'], [label: string, tone: Tone]> = {
  proposed: ['Proposed', 'busy'],
  committed: ['Kept, not yet proven', 'busy'],
  proven: ['Proven', 'good'],
  failed: ['Failed', 'bad'],
  released: ['Set aside', 'plain'],
  rejected: ['Rejected', 'plain'],
  undone: ['Undone', 'plain'],
};

const REVERTS = {
  none: 'It had touched nothing',
  undo: 'Reverted by its undo',
  take_back: 'Taken back',
  checkpoint: 'Reverted by checkpoint',
  unwound: 'Undone back to the checkpoint',
};

export function Code({ children }: { children: ComponentChildren }): VNode {
  return <pre tabindex={0}>{children}</pre>;
}

/** A script as it is, and a unified diff with its lines told apart. */
export function Change({ text }: { text: string }): VNode {
  if (!/^@@ -\d/m.test(text)) return <Code>{text}</Code>;
  const firstHunk = text.search(/^@@ -\d/m);
  const heading = text.slice(0, firstHunk).split('\n').length - 1;
  const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' };
  return (
    <Code>
      {text
        .trimEnd()
        .split('\n')
        .map((line, index) => (
          <span key={index} class={`line ${index < heading ? 'muted' : (kinds[line.charAt(0)] ?? '')}`}>
            {line || ' '}
          </span>
        ))}
    </Code>
  );
}

export function Fold({ title, open, children }: { title: string; open?: boolean; children: ComponentChildren }): VNode {
  return (
    <details open={open}>
      <summary>{title}</summary>
      {children}
    </details>
  );
}

export function Unmet({ criteria }: { criteria: string[] }): VNode {
  return (
    <ul class="unmet">
      {criteria.map((criterion, index) => (
        <li key={index}>{criterion}</li>
      ))}
    </ul>
  );
}

function Effects({ effects, latest }: { effects: AttemptView['effects']; latest: boolean }): VNode {
  const titled = effects.map(({ resource, summary, diff }) => ({
    title: summary.includes(resource) ? summary : `${resource}: ${summary}`,
    diff,
  }));
  const diffs = titled.flatMap(({ title, diff }) => (diff ? { title, diff } : []));
  const others = titled.filter(({ diff }) => !diff).map(({ title }) => title);
  return (
    <>
      {diffs.map(({ title, diff }, index) => (
        <Fold key={index} title={title} open={latest && index < 3}>
          <Change text={diff} />
        </Fold>
      ))}
      {others.length > 0 && (
        <Fold title={`${plural(others.length, 'effect')} with no diff`} open={latest && others.length <= 5}>
          <Code>{others.join('\n')}</Code>
        </Fold>
      )}
    </>
  );
}

export function Attempt({ attempt, latest }: { attempt: AttemptView; latest: boolean }): VNode {
  const [label, tone] = OUTCOMES[attempt.outcome];
  const { reason = '', triage, effects, output, diagnostics, lesson } = attempt;
  const facts = [
    `Run ${attempt.run}`,
    dateTime(attempt.at),
    attempt.batch > 1 && `In a batch of ${attempt.batch}`,
    attempt.tokens > 0 && `${number(attempt.tokens)} tokens`,
    attempt.approvedBy && `Approved by ${attempt.approvedBy}`,
    attempt.reverted && REVERTS[attempt.reverted],
  ];
  return (
    <li class="attempt">
      <div class="spread">
        <h4>{ORIGIN_LABELS[attempt.origin]}</h4>
        <Pill tone={tone}>{label}</Pill>
      </div>
      <p class="facts small">{facts.map((fact) => fact && <span key={fact}>{fact}</span>)}</p>
      {triage === 'false_negative' && (
        <p>
          <strong>False negative. </strong>The change reported an error, but the item passed.
        </p>
      )}
      {reason && (
        <p class="lines">
          {triage && <strong>{words(triage)}. </strong>}
          {reason}
        </p>
      )}
      <Unmet criteria={attempt.grade?.unmet.filter((criterion) => !reason.includes(criterion)) ?? []} />
      <Unmet criteria={attempt.checks.map(({ name, status, detail }) => `${name} (${status}): ${detail}`)} />
      <Effects effects={effects} latest={latest} />
      <Fold title="The change" open={latest && effects.length === 0}>
        <Change text={attempt.text} />
      </Fold>
      {output.trim() && (
        <Fold title="What it printed" open={latest && attempt.outcome === 'failed'}>
          <Code>{output}</Code>
        </Fold>
      )}
      {diagnostics && (
        <Fold title="Diagnostics">
          <Code>{diagnostics}</Code>
        </Fold>
      )}
      {lesson && <blockquote>{lesson}</blockquote>}
    </li>
  );
}
