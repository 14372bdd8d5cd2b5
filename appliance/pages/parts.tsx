/** The small pieces that the dashboard and the files are made of. None has a state, or needs a script. */
import { type ComponentChildren, Fragment, type VNode } from 'preact';
import type { Effect } from '../skill.js';
import { printable } from '../support/text.js';
import { type Tone, capital, percent } from './format.js';

export interface Parent {
  children?: ComponentChildren;
}

export function Pill({ tone = 'plain', children }: Parent & { tone?: Tone }): VNode {
  return <span class={`pill ${tone}`}>{children}</span>;
}

export function Notice({ tone = 'bad', children }: Parent & { tone?: Tone }): VNode {
  return (
    <p class={`notice ${tone}`} role="alert">
      {children}
    </p>
  );
}

export function Panel({
  id,
  title,
  aside,
  children,
}: Parent & { id?: string; title: string; aside?: ComponentChildren }): VNode {
  return (
    <section id={id} class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <span class="aside">{aside}</span>}
      </header>
      {children}
    </section>
  );
}

export function Table({ heads, children }: Parent & { heads: ComponentChildren[] }): VNode {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {heads.map((head, column) => (
              <th key={column} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** One bar of coloured parts, each as `[class, amount]`. It is an SVG, since a file's policy allows no `style` attribute. */
export function Bar({ parts, whole }: { parts: [string, number][]; whole: number }): VNode {
  const before = (end: number): number => parts.slice(0, end).reduce((sum, [, amount]) => sum + amount, 0);
  return (
    <svg class="bar" aria-hidden="true">
      {parts.map(
        ([name, amount], at) =>
          amount > 0 && (
            <rect key={name} class={name} x={percent(before(at), whole)} width={percent(amount, whole)} height="100%" />
          ),
      )}
    </svg>
  );
}

/** Short remarks side by side. Those that are empty are left out. */
export function Facts({ of, small }: { of: ComponentChildren[]; small?: boolean }): VNode {
  return (
    <p class={small ? 'facts small' : 'facts'}>
      {of.filter(Boolean).map((fact, at) => (
        <span key={at}>{fact}</span>
      ))}
    </p>
  );
}

export type Definition = [label: string, value: ComponentChildren];

/** Labels with their values. One without a value is left out. */
export function Definitions({ of, figures }: { of: Definition[]; figures?: boolean }): VNode {
  return (
    <dl class={figures ? 'figures' : undefined}>
      {of
        .filter(([, value]) => value)
        .map(([label, value], at) => (
          <Fragment key={at}>
            <dt>{label}</dt>
            <dd>{typeof value === 'string' ? printable(value) : value}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

export function List({ of }: { of: string[] }): VNode {
  return (
    <ul class="list">
      {of.map((line, at) => (
        <li key={at}>{printable(line)}</li>
      ))}
    </ul>
  );
}

export function Fold({ title, children }: Parent & { title: string }): VNode {
  return (
    <details>
      <summary>{title}</summary>
      {children}
    </details>
  );
}

const DIFF_LINES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'muted' };

/** A script or its output as it is, and a unified diff with its lines told apart. */
export function Code({ text }: { text: string }): VNode {
  const lines = printable(text).trimEnd().split('\n');
  const firstHunk = lines.findIndex((line) => /^@@ -\d/.test(line));
  if (firstHunk < 0) return <pre tabindex={0}>{lines.join('\n')}</pre>;
  const kindOf = (line: string, at: number): string | undefined =>
    at >= firstHunk ? DIFF_LINES[line.charAt(0)] : /^(---|\+\+\+) /.test(line) ? 'muted' : undefined;
  return (
    <pre tabindex={0}>
      {lines.map((line, at) => (
        <span key={at} class={kindOf(line, at)}>{`${line}\n`}</span>
      ))}
    </pre>
  );
}

/** What a change did to the target. An installation has hundreds of effects with no diff, so those share one box. */
export function Effects({ of }: { of: Effect[] }): VNode {
  const line = ({ resource, summary }: Effect): string => `${resource}: ${summary}`;
  const others = of.filter(({ diff }) => !diff).map(line);
  return (
    <div class="stack">
      {of.map(
        (effect, at) =>
          effect.diff && (
            <div key={at}>
              <p class="small">{printable(line(effect))}</p>
              <Code text={effect.diff} />
            </div>
          ),
      )}
      {others.length > 0 && <Code text={others.join('\n')} />}
    </div>
  );
}

/** The causes that one person has to deal with. */
export function Owner({
  name,
  aside,
  more,
  children,
}: Parent & { name: string; aside: string | number; more?: ComponentChildren }): VNode {
  return (
    <div class="owner">
      <h3>
        {capital(name)} <span class="muted">{aside}</span>
      </h3>
      <ul class="rows">{children}</ul>
      {more}
    </div>
  );
}

interface CauseProps extends Parent {
  mark?: VNode;
  /** Links to what it holds up. */
  names: ComponentChildren[];
  reason: ComponentChildren;
  wake?: string;
}

/** Why some items wait. The children are what the reader can do about it. */
export function Cause({ mark, names, reason, wake, children }: CauseProps): VNode {
  return (
    <li class="cause">
      {mark}
      <div>
        <p class="names">{names}</p>
        {reason}
        {wake && <p class="muted">To go on: {wake}</p>}
      </div>
      {children}
    </li>
  );
}
