/** One rule: its verdicts, its evidence, and the means to answer it. */
import type { VNode } from 'preact';
import { RULE_TONES, words } from '../../../pages/format.js';
import { Facts, List } from '../../../pages/parts.js';
import { questionSection } from '../../../evidence/post-mortem.js';
import { Story } from '../../../pages/story.js';
import { CATS, RULE_STATUSES } from '../../../standing/words.js';
import type { Question } from '../../../skill.js';
import type { RuleStanding } from '../../api.js';
import { targetPath } from '../client.js';
import { useResource } from '../data.js';
import { useDesk } from '../desk.js';
import { Drawer, Part } from '../drawer.js';
import { ItemLink, Waiting } from '../parts.js';
import { RulePill } from './rules.js';

const ANSWERS = ['not_a_finding', 'open', 'not_applicable'] as const;

export function RuleDrawer({ name }: { name: string }): VNode {
  const { target } = useDesk();
  const { value, error } = useResource<RuleStanding[]>(
    `${targetPath(target.id)}/rules?name=${encodeURIComponent(name)}`,
    target.standingVersion,
  );
  return (
    <Drawer label="Rule" shows={name} name={value?.map(({ id }) => id).join(', ')}>
      {value ? value.map((rule) => <Rule key={rule.id} rule={rule} />) : <Waiting error={error} />}
    </Drawer>
  );
}

function Rule({ rule }: { rule: RuleStanding }): VNode {
  const { operator, target } = useDesk();
  const { title, severity, aliases, status, duty, question, items } = rule;
  return (
    <>
      <h2>{title}</h2>
      <Facts of={[<RulePill {...rule} />, CATS[severity], ...aliases.slice(0, 2)]} />
      {duty && duty.reason !== question?.why && (
        <p class={`callout ${RULE_TONES[status]}`}>
          <strong>Waits on {duty.owner}.</strong> {duty.reason}
        </p>
      )}
      {question && <Story sections={[questionSection(rule)]} hue={RULE_TONES[status]} />}
      {question && operator && <AnswerForm question={question} />}
      <Part title="The scanner's checks">
        <ul class="rows">
          {items.map((item) => (
            <li key={item.id}>
              <p>
                {item.state && target.run ? (
                  <ItemLink item={{ ...item, title }} />
                ) : (
                  <span class="name">{item.name}</span>
                )}
              </p>
              <p class="muted small">
                {words(item.verdict)}
                {item.basis && `, by ${item.basis}`}
              </p>
              <List of={item.unmet} />
            </li>
          ))}
        </ul>
      </Part>
    </>
  );
}

function AnswerForm({ question: { id, fingerprint } }: { question: Question }): VNode {
  const { act, target } = useDesk();
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const { allTargets, ...given } = Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement));
    const status = ANSWERS.find((known) => known === given.status) ?? 'open';
    const forAll = allTargets && {
      question: `Answer ${id} for every target?`,
      covers: `It becomes “${RULE_STATUSES[status]}” on ${target.id}, and on every other target whose evidence is the same, now or later.`,
    };
    act(
      'answer',
      { ...given, allTargets: allTargets !== undefined, rule: id, evidence: fingerprint },
      `${id} is answered.`,
      forAll || undefined,
    );
  };
  return (
    <Part title="Your answer">
      <form class="answer" onSubmit={submit}>
        <label class="field">
          Status
          <select name="status" required>
            <option value="">Choose one</option>
            {ANSWERS.map((status) => (
              <option key={status} value={status}>
                {RULE_STATUSES[status]}
              </option>
            ))}
          </select>
        </label>
        <label class="field">
          What you found
          <textarea name="comment" rows={3} required />
        </label>
        <label class="field">
          Holds until
          <input name="expires" type="date" required />
        </label>
        <label class="tick">
          <input name="allTargets" type="checkbox" /> For every target with the same evidence
        </label>
        <button class="primary">Answer</button>
      </form>
    </Part>
  );
}
