import type { Command } from 'commander';
import { Refusal } from '../errors.js';
import { retireLesson } from '../loop/operations.js';
import type { Lesson } from '../memory/memory.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { indent, report } from './output.js';
import { operator, withMemory } from './parts.js';

function lessonText({ id, family, environment, item, attempt, wins, losses, retiredBy, text }: Lesson): string {
  const record = `helped ${wins}, failed ${losses}${retiredBy ? `, retired by ${retiredBy}` : ''}`;
  return `Lesson ${id} for ${family} on ${environment} (${record})\n  From attempt ${attempt} on ${item}\n${indent(text, '  | ')}`;
}

export function registerLessons(program: Command, host: Host): void {
  const lessons = program.command('lessons').description('list what the model has learnt, or retire a lesson');
  lessons
    .command('list', { isDefault: true })
    .description('list the lessons of all targets')
    .option('--all', 'list retired lessons too')
    .option('--json', 'print JSON')
    .action(async (options: Reporting & { all?: boolean }) => {
      const all = await withMemory(await host.config(), (memory) => memory.lessons());
      const shown = all.filter(({ retiredBy }) => options.all === true || retiredBy === null);
      report(options, { lessons: shown }, () => shown.map(lessonText).join('\n\n') || 'There are no lessons.');
    });

  reporting(lessons, 'retire <number>', 'keep a lesson out of all later prompts').action(
    async (number: string, options: Reporting) => {
      if (!/^\d+$/.test(number))
        throw new Refusal(`"${number}" is no number.`, '`lessons` lists them with their numbers.');
      const target = await host.target();
      await target.withJournal((journal) =>
        withMemory(target.config, (memory) => retireLesson(journal, memory, Number(number), operator())),
      );
      report(options, { retired: Number(number) }, () => `Lesson ${number} is retired.`);
    },
  );
}
