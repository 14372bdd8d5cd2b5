/** The plans that the arms have proposed, and the guest's verdicts. A plan is tried once, whoever proposes it. */
import { distinct } from '../../fix/grammar.js';
import type { Ledger } from './ledger.js';
import type { Proposal, Verdict } from './trial.js';

export interface Docket {
  /** A plan without a verdict joins those that wait. */
  verdictOf: (proposal: Proposal) => Verdict | undefined;
  waiting: () => Proposal[];
  record: (proposal: Proposal, verdict: Verdict) => void;
}

/** `subject` is what the verdicts depend on beside the plan: the guest and the content. */
export function openDocket(ledger: Ledger, subject: unknown): Docket {
  const proposed = ledger.shelf<Proposal[]>('proposed');
  const verdicts = ledger.shelf<Verdict>('verdict');
  const keyOf = ({ item, steps }: Proposal): unknown => [subject, item, steps];
  return {
    verdictOf(proposal) {
      const verdict = verdicts.get(keyOf(proposal));
      if (!verdict) proposed.put(subject, distinct([...(proposed.get(subject) ?? []), proposal]));
      return verdict;
    },
    waiting: () => (proposed.get(subject) ?? []).filter((proposal) => !verdicts.get(keyOf(proposal))),
    record: (proposal, verdict) => void verdicts.put(keyOf(proposal), verdict),
  };
}
