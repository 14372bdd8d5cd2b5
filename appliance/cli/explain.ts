import type { Command } from 'commander';
import { type Field, type Section, postMortem, questionSection } from '../evidence/post-mortem.js';
import { rehearsalAlert } from '../evidence/record.js';
import type { ItemRecord, State } from '../journal/state.js';
import { rulesByItem } from '../standing/items.js';
import { type RuleStanding, rulesNamed } from '../standing/standing.js';
import { type Reporting, itemsNamed, reporting } from './flags.js';
import type { Host } from './host.js';
import { indent, report } from './output.js';
import { standingNow } from './target.js';
import { clockTime } from '../support/words.js';

/** Foreign text is indented under its label, so that it cannot pass for a line of the story. */
function fieldText({ label: name, text, form }: Field): string {
  const label = form === 'words' ? `${name}, in the model's words` : name;
  return text.trim().includes('\n') ? `${label}:\n${indent(text, '  | ')}` : `${label}: ${text.trim()}`;
}

function sectionText({ title, calls = [], fields }: Section, prompts: boolean): string {
  const lines = [...(prompts ? calls.map((call) => sectionText(call, prompts)) : []), ...fields.map(fieldText)];
  return `${title}\n${indent(lines.join('\n'))}`.trimEnd();
}

function storyText(record: ItemRecord, state: State, rules: RuleStanding[] | undefined, prompts: boolean): string {
  return postMortem(record, state, clockTime, rules)
    .filter(({ kind }) => prompts || kind !== 'call')
    .map((section) => sectionText(section, prompts))
    .join('\n\n');
}

function storyJson(record: ItemRecord, state: State): object {
  const { owner, wake } = state.blockers.get(record.blocker ?? '') ?? {};
  // A proof holds a survey of every item, and this story needs only its own grade.
  const proof = record.proof && { ...record.proof, survey: undefined };
  const { item, reason, found, grade, refusals, calls } = record;
  const attempts = record.attempts.map((attempt) => ({ ...attempt, proof: undefined, first: undefined }));
  const standing = { state: record.state ?? null, origin: record.origin ?? null, reason, owner, wake };
  return { ...item, ...standing, found, grade, attempts, refusals, calls, proof };
}

export function registerExplain(program: Command, host: Host): void {
  reporting(program, 'explain <rule>', 'tell the story of an item: why it failed, each attempt, and the proof')
    .option('--no-prompts', "leave out the model's prompts and replies")
    .action(async (name: string, options: Reporting & { prompts: boolean }) => {
      const target = await host.target();
      const state = await target.readState();
      const records = itemsNamed(state, name);
      const standing = standingNow(target, state);
      const [rules, byItem] = [rulesNamed(standing, name), rulesByItem(standing)];
      const clone = target.rehearsal ? [rehearsalAlert({ target: target.name, number: target.rehearsal })] : [];
      const questions = rules
        .filter(({ question }) => question)
        .map((rule) => sectionText(questionSection(rule), false));
      report(options, { items: records.map((record) => storyJson(record, state)), rules }, () =>
        [
          ...clone,
          ...records.map((record) => storyText(record, state, byItem.get(record.item.id), options.prompts)),
          ...questions,
        ].join('\n\n\n'),
      );
    });
}
