/** Asks the model which line defeats a fix that is known. It may edit only one, so a wrong choice fails like the fix. */
import { z } from 'zod';
import type { Json, Schema } from '../../../../appliance/sdk.js';
import { assigned, splitLines, squeeze } from '../../subsystems/lines.js';
import { among, text } from '../grammar.js';
import { editText } from '../steps/edit.js';
import type { Step } from '../../subsystems/steps.js';
import { type Lead, VENDOR_DROP_IN, wholeWord } from './leads.js';
import { type Part, partsOf } from './parts.js';

const answer = z.object({
  line_against_the_rule: z.string(),
  part_against_the_rule: z.string().optional(),
  rewrite_it_as: z.string().optional(),
});

export class Question {
  private readonly lines: string[];

  constructor(
    private readonly leads: Lead[],
    /** Of the leads' files. */
    private readonly texts: Map<string, string>,
    /** Those that the leads were found by. */
    private readonly words: string[],
  ) {
    this.lines = [...new Set(leads.map(({ line }) => line))];
  }

  /** It offers no deletion that would lose other work, or that `isWorthTrying` rules out. */
  schema(isWorthTrying: (steps: Step[]) => boolean): Schema {
    const isOpen = (line: string, instead?: string): boolean =>
      !this.whyLossy(line, instead) && isWorthTrying(this.edit(line, instead));
    const choice = (lines: string[], action: string, more: Record<string, Schema> = {}): Schema[] =>
      lines.length > 0
        ? [{ type: 'object', properties: { line_against_the_rule: among(lines), action: { const: action }, ...more } }]
        : [];
    const whole = this.lines.filter((line) => isOpen(line));
    const partly = this.lines.flatMap((line) => {
      const parts = partsOf(line).filter(({ without }) => isOpen(line, without));
      const offered = this.whyLossy(line) && parts.length > 0 ? [line] : [];
      return choice(offered, 'delete a part of it', { part_against_the_rule: among(parts.map((part) => part.text)) });
    });
    // Offered a rewrite by that name, a small model takes it where deleting would do.
    const rewritten = choice(this.lines, whole.length > 0 ? 'keep a part of it' : 'correct it', {
      rewrite_it_as: text(240),
    });
    return { oneOf: [...choice(whole, 'delete the line'), ...partly, ...rewritten] };
  }

  /** The steps that an answer comes to, or why it is of no use. */
  stepsOf(plan: Json): Step[] | string {
    const { data } = answer.safeParse(plan);
    if (!data || !this.lines.includes(data.line_against_the_rule)) return 'Name one of the lines that were shown.';
    const { line_against_the_rule: line, part_against_the_rule: named } = data;
    const part = partsOf(line).find((one) => one.text === named);
    if (named !== undefined && !part) return `"${named}" is no part of that line.`;
    const instead = part?.without ?? data.rewrite_it_as?.trim();
    if (instead !== undefined && squeeze(instead) === line) return `"${instead}" is the line as it stands.`;
    return this.whyLossy(line, instead) ?? this.edit(line, instead);
  }

  /** What an answer has shown, once the fix has held with it. */
  lessonOf(plan: Json): string {
    const { line_against_the_rule: line, part_against_the_rule: part, rewrite_it_as: instead } = answer.parse(plan);
    const path = this.leads.find((lead) => lead.line === line)?.path;
    const edit = part ? `without \`${part}\`` : instead ? `rewritten as \`${instead}\`` : 'deleted';
    return `A correct fix was defeated by the line \`${line}\` in ${path}. With that line ${edit}, the fix held.`;
  }

  /** The parts that name the setting may go. Where none does, any one may. */
  private whyLossy(line: string, instead = ''): string | undefined {
    const isFaulty = this.leads.some((lead) => lead.faulty && lead.line === line);
    if (!instead && isFaulty) return 'Mend that line, and keep it.';
    const key = assigned(line);
    if (instead && key && !isFaulty && assigned(instead) !== key) return `That line sets ${key}, and must still do so.`;
    if (!instead && this.isContinued(line))
      return 'That line is a part of a longer one, which deleting it would break.';
    const names = (piece: string): boolean => this.words.some((word) => wholeWord(word).test(piece));
    const parts: Part[] = names(key ?? '') ? [] : partsOf(line);
    if (!instead && parts.length === 1) return `That line does other work too: ${parts[0]?.without}`;
    const others = parts.map((part) => part.text).filter((part) => !names(part));
    const lost = others.filter((part) => !wholeWord(part).test(instead));
    if (lost.length <= (others.length === parts.length ? 1 : 0)) return undefined;
    return `That line does other work too, and would lose: ${lost.join(', ')}`;
  }

  /** A line in the middle of a continued one can go. Its first and last cannot. */
  private isContinued(line: string): boolean {
    const goesOn = (one = ''): boolean => one.endsWith('\\');
    const files = this.leads
      .filter((lead) => lead.line === line)
      .map(({ path }) => splitLines(this.texts.get(path) ?? ''));
    return files.some((all) => all.some((one, at) => squeeze(one) === line && goesOn(one) !== goesOn(all[at - 1])));
  }

  private edit(present: string, line?: string): Step[] {
    const chosen = this.leads.filter((lead) => lead.line === present);
    return chosen.map(({ path }): Step => {
      const edit = line
        ? ({ step: 'set_line', path, replace: present, line } as const)
        : ({ step: 'remove_line', path, line: present } as const);
      const override = VENDOR_DROP_IN.exec(path)?.[1];
      if (!override) return edit;
      const kept = splitLines(editText(this.texts.get(path), edit) ?? '');
      const content = [`# This file takes the place of ${path}.`, ...kept];
      return { step: 'write_file', path: `/etc${override}`, content: `${content.join('\n')}\n`, mode: '0644' };
    });
  }
}
