import { statSync } from 'node:fs';
import { strengthOf } from '../../journal/strength.js';
import type { Card } from '../../fleet/card.js';
import { type Desk, presentStanding } from '../../standing/answering.js';
import { gradedBy, isFixed } from '../../standing/grades.js';
import { type TargetStanding, summaryOf } from '../../standing/standing.js';
import { dayOf } from '../../support/clock.js';
import { groupBy } from '../../support/group.js';
import type { Fix, StandingView } from '../api.js';

const answersVersion = (file: string): string =>
  `${statSync(file, { throwIfNoEntry: false })?.mtimeMs} ${dayOf(Date.now())}`;

/** During a run it moves only with a scan or an item, and not with each entry of the journal. */
export function standingVersion({ run, seq, standing }: Card, answers: string): string {
  const progress = run && !run.outcome ? [standing.scannedAt, ...Object.values(run.counts)].join('/') : seq;
  return `${progress} ${answersVersion(answers)}`;
}

/** A target's standing, worked out once however many watch it. */
export class LiveStanding {
  private known?: { version: string; standing: TargetStanding };

  constructor(readonly desk: Desk) {}

  get whole(): TargetStanding {
    const version = `${this.desk.journal.refresh().seq} ${answersVersion(this.desk.file)}`;
    if (this.known?.version !== version) this.known = { version, standing: presentStanding(this.desk) };
    return this.known.standing;
  }

  view(): StandingView {
    const { whole } = this;
    const rules = whole.rules.map(({ question, items, ...rule }) => ({
      ...rule,
      asked: question !== undefined,
      items: items.map(({ id, name }) => ({ id, name })),
    }));
    return { ...summaryOf(whole), rules, fixes: this.fixes() };
  }

  private fixes(): Fix[] {
    const { state } = this.desk.journal;
    const rulesOf = groupBy(this.whole.rules, ({ items }) => items.map(({ id }) => id));
    return gradedBy(state.survey, state)
      .filter(isFixed)
      .map(({ record: { item }, after }) => {
        const { id, name, title, severity } = item;
        return {
          id,
          name,
          title,
          severity,
          proof: strengthOf(after),
          rules: rulesOf.get(id)?.map((rule) => rule.id) ?? [],
        };
      });
  }
}
