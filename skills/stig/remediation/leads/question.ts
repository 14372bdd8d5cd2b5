/** Asks the model which line defeats a fix that is known. It may edit only one, so a wrong choice fails like the fix. */
import { z } from 'zod';
import type { Json, Schema } from '../../../../appliance/sdk.js';
import { splitLines, squeeze } from '../../subsystems/lines.js';
import { among, text } from '../brief/grammar.js';
import { editText } from '../steps/edit.js';
import type { Step } from '../steps/steps.js';
import { type Lead, VENDOR_DROP_IN } from './leads.js';

const answer = z.object({ line_against_the_rule: z.string(), rewrite_it_as: z.string().optional() });

export function questionOn(leads: Lead[]): Schema {
  const line = among(leads.map(({ line }) => line));
  return {
    oneOf: [
      { type: 'object', properties: { line_against_the_rule: line, action: { const: 'delete the line' } } },
      {
        type: 'object',
        properties: { line_against_the_rule: line, action: { const: 'keep a part of it' }, rewrite_it_as: text(240) },
      },
    ],
  };
}

/** The steps that an answer comes to, or why it is of no use. `texts` holds the leads' files. */
export function stepsOf(plan: Json, leads: Lead[], texts: Map<string, string>): Step[] | string {
  const { data } = answer.safeParse(plan);
  const chosen = leads.filter(({ line }) => line === data?.line_against_the_rule);
  if (!data || chosen.length === 0) return 'Name one of the lines that were shown.';
  const line = data.rewrite_it_as?.trim();
  if (line !== undefined && squeeze(line) === data.line_against_the_rule) return `"${line}" is the line as it stands.`;
  return chosen.map(({ path, line: present }): Step => {
    const edit = line
      ? ({ step: 'set_line', path, replace: present, line } as const)
      : ({ step: 'remove_line', path, line: present } as const);
    const override = VENDOR_DROP_IN.exec(path)?.[1];
    if (!override) return edit;
    const content = [`# This file takes the place of ${path}.`, ...splitLines(editText(texts.get(path), edit) ?? '')];
    return { step: 'write_file', path: `/etc${override}`, content: `${content.join('\n')}\n`, mode: '0644' };
  });
}
