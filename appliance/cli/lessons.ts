import type { Command } from 'commander';
import { basename } from 'node:path';
import { Refusal } from '../errors.js';
import { FORCE, saveReport } from '../evidence/save.js';
import { retireLesson } from '../loop/operations.js';
import type { Lesson } from '../memory/memory.js';
import { readMemoryFile, writeMemoryFile } from '../memory/transfer.js';
import { dayOf } from '../support/clock.js';
import { count } from '../support/text.js';
import { type Reporting, reporting } from './flags.js';
import type { Host } from './host.js';
import { indent, report } from './output.js';
import { operator, withMemory } from './parts.js';

function lessonText(lesson: Lesson): string {
  const { id, family, environment, item, attempt, wins, losses, retiredBy, imported, text } = lesson;
  const record = `helped ${wins}, failed ${losses}${retiredBy ? `, retired by ${retiredBy}` : ''}`;
  const source = `From attempt ${attempt} on ${item}${imported ? `, imported from ${imported}` : ''}`;
  return `Lesson ${id} for ${family} on ${environment} (${record})\n  ${source}\n${indent(text, '  | ')}`;
}

function amounts({ lessons, fixes }: { lessons: number; fixes: number }): string {
  return `${count(lessons, 'lesson')} and ${fixes} proven ${fixes === 1 ? 'fix' : 'fixes'}`;
}

function registerTransfer(lessons: Command, host: Host): void {
  reporting(lessons, 'export', 'write the lessons and proven fixes to a file, for another appliance')
    .requiredOption('-o, --output <file>', 'the file to write')
    .option(...FORCE)
    .action(async (options: Reporting & { output: string; force?: boolean }) => {
      const { output, force } = options;
      const config = await host.config();
      const { data, ...written } = await withMemory(config, writeMemoryFile);
      saveReport(output, data, [config.state], { kind: 'export of lessons', force, config });
      report(options, { output, ...written }, () => `Wrote ${amounts(written)} to ${output}.`);
    });

  reporting(lessons, 'import <file>', "take in another appliance's lessons and proven fixes").action(
    async (file: string, options: Reporting) => {
      const config = await host.config();
      const { digest, ...read } = readMemoryFile(file);
      const day = dayOf(Date.now());
      const from = `${basename(file)} (SHA-256 ${digest.slice(0, 12)}) by ${operator()} on ${day}`;
      const added = await withMemory(config, (memory) => memory.takeIn(read.lessons, read.fixes, from));
      const known = read.lessons.length + read.fixes.length - added.lessons - added.fixes;
      report(options, { ...added, known }, () =>
        [
          `Imported ${amounts(added)}${known > 0 ? `; ${known} more were here already` : ''}.`,
          'A fix is tried only for the same system and content. It is then reviewed, graded and proven like a new plan.',
        ].join('\n'),
      );
    },
  );
}

export function registerLessons(program: Command, host: Host): void {
  const lessons = program.command('lessons').description('list, retire, export or import what the model has learnt');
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
  registerTransfer(lessons, host);
}
