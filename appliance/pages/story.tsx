/** A post-mortem, as the dashboard's drawer and the report both show it. */
import type { ComponentChildren, VNode } from 'preact';
import type { Attempt } from '../journal/state.js';
import type { Check } from '../skill.js';
import { printable } from '../support/text.js';
import { ORIGINS, type Tone, utc } from './format.js';
import { Code, Definitions, Effects, Facts, Fold, List, type Parent, Pill } from './parts.js';
import type { Field, Section } from './views.js';

const OUTCOMES: Record<Attempt['outcome'], [label: string, tone: Tone]> = {
  proposed: ['Proposed', 'busy'],
  committed: ['Kept, not yet proven', 'busy'],
  proven: ['Proven', 'good'],
  failed: ['Failed', 'bad'],
  released: ['Set aside', 'plain'],
  rejected: ['Rejected', 'plain'],
  undone: ['Undone', 'plain'],
};

const CHECK_TONES: Record<Check['status'], Tone> = { ok: 'good', warning: 'warn', failed: 'bad', critical: 'bad' };

export function Checks({ of }: { of: Check[] }): VNode {
  return (
    <ul class="checks">
      {of.map(({ name, status, detail }, at) => (
        <li key={at} class={detail ? 'told' : undefined}>
          <Pill tone={CHECK_TONES[status]}>{status}</Pill> {name}
          {detail && <span class={status === 'ok' ? 'muted' : undefined}>: {printable(detail)}</span>}
        </li>
      ))}
    </ul>
  );
}

/** Those that are ok are folded away, so that the others stand out. */
function Guards({ checks }: { checks: Check[] }): VNode {
  const ok = checks.filter(({ status }) => status === 'ok');
  return (
    <>
      <Checks of={checks.filter(({ status }) => status !== 'ok')} />
      {ok.length > 0 && (
        <Fold title={`${ok.length} of ${checks.length} ok`}>
          <Checks of={ok} />
        </Fold>
      )}
    </>
  );
}

function valueOf(field: Field): ComponentChildren {
  switch (field.form) {
    case 'prose':
    case 'reference':
      return field.text.trim();
    case 'code':
      return <Code text={field.text} />;
    case 'words':
      return <blockquote>{printable(field.text.trim())}</blockquote>;
    case 'list':
      return <List of={field.items} />;
    case 'effects':
      return <Effects of={field.effects} />;
    case 'checks':
      return <Guards checks={field.checks} />;
  }
}

function Fields({ of }: { of: Field[] }): VNode {
  return <Definitions of={of.map((field) => [field.label, valueOf(field)])} />;
}

export function Step({ section: { kind, title, attempt, calls = [], fields } }: { section: Section }): VNode {
  if (kind === 'call') {
    return (
      <Fold title={title}>
        <Fields of={fields} />
      </Fold>
    );
  }
  const [outcome, tone] = attempt ? OUTCOMES[attempt.outcome] : [];
  return (
    <div class={`step stack ${tone ?? (kind === 'proof' ? 'good' : 'plain')}`}>
      <div class="spread">
        <h3>{attempt ? ORIGINS[attempt.origin] : title}</h3>
        {outcome && <Pill tone={tone}>{outcome}</Pill>}
      </div>
      {attempt && <Facts small of={[`Attempt ${attempt.attempt}`, `Run ${attempt.run}`, utc(attempt.at)]} />}
      {calls.map((call, at) => (
        <Step key={at} section={call} />
      ))}
      <Fields of={fields} />
    </div>
  );
}

/** The first section says how the item stands. The children follow it, and are what the reader can do about that. */
export function Story({
  sections: [item, ...steps],
  hue,
  children,
}: Parent & { sections: Section[]; hue: string }): VNode {
  const references = item?.fields.filter(({ form }) => form === 'reference') ?? [];
  return (
    <div class="story stack">
      <div class={`callout ${hue}`}>
        <Fields of={item?.fields.filter(({ form }) => form !== 'reference') ?? []} />
      </div>
      {children}
      {steps.map((section, at) => (
        <Step key={at} section={section} />
      ))}
      {references.length > 0 && <Step section={{ kind: 'item', title: 'References', fields: references }} />}
    </div>
  );
}
