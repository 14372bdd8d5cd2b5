import type { Inventory } from '../undo/inventory.js';
import { type FileDelta, combine, sameState } from '../undo/record.js';
import type { Evidence } from '../fix/planner.js';
import type { Rule } from '../scap/content/types.js';

/**
 * What the latest grading found of each failing rule, for as long as that describes the guest. It does so again once a
 * change is undone, which spares a rule that walks the file system a second walk for its next fix.
 */
export class Findings {
  private readonly found = new Map<string, { evidence: Evidence; changesBefore: number }>();
  private changes: { touched: string[]; files: FileDelta[] }[] = [];

  constructor(
    private readonly inventory: Pick<Inventory, 'file'>,
    private readonly spoils: (rule: Rule, touched: string[]) => boolean,
  ) {}

  keep(rule: Rule, evidence: Evidence): void {
    this.found.set(rule.id, { evidence, changesBefore: this.changes.length });
  }

  drop(rule: Rule): void {
    this.found.delete(rule.id);
  }

  changed(touched: string[], files: FileDelta[]): void {
    this.changes.push({ touched, files });
  }

  clear(): void {
    this.found.clear();
    this.changes = [];
  }

  of(rule: Rule): Evidence | undefined {
    const finding = this.found.get(rule.id);
    if (!finding) return undefined;
    const since = this.changes.slice(finding.changesBefore);
    const net = combine(since.map(({ files }) => ({ version: 1, files, others: [] })));
    const touched = new Set(since.flatMap((change) => change.touched));
    for (const { path, before } of net.files) {
      if (sameState(before, this.inventory.file(path))) touched.delete(`file:${path}`);
    }
    return this.spoils(rule, [...touched]) ? undefined : finding.evidence;
  }
}
