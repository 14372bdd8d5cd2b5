import type { Command } from 'commander';
import { type Reporting, CATS, columns, oneLine, report, reporting } from '../../../../appliance/sdk.js';

const KINDS = ['added', 'changed', 'rerated', 'removed'] as const;

export function registerCompare(content: Command): void {
  reporting(
    content,
    'compare <older> <newer>',
    'list the rules that differ between two releases of a manual STIG',
  ).action(async (older: string, newer: string, options: Reporting) => {
    const found = await (await import('./compare.js')).compareManuals(older, newer);
    const rows = KINDS.flatMap((kind) =>
      found[kind].map(({ stigId, severity, title }) => [kind, oneLine(stigId), CATS[severity], oneLine(title, 90)]),
    );
    const counts = [...KINDS.map((kind) => `${found[kind].length} ${kind}`), `${found.unchanged} unchanged`].join(', ');
    report(options, found, () => `${columns(rows)}\n\n${counts}. Only the answers to changed rules wake.`.trimStart());
  });
}
