/** How strong the evidence behind a grade is, in the words that every report and the dashboard share. */
import type { Grade, ProofStrength } from '../skill.js';

const STRENGTHS: Record<ProofStrength, string> = {
  behaviour: 'behaviour (it was tried)',
  setting: 'setting (the value in effect was read)',
  scanner: 'scanner (nothing else confirms it)',
};

export const PROOFS: Record<ProofStrength, string> = {
  scanner: 'The scanner alone',
  setting: 'The setting in effect',
  behaviour: 'Behaviour',
};

export function strengthOf({ proof }: Pick<Grade, 'proof'>): ProofStrength {
  return proof ?? 'scanner';
}

/** The lines that go with a grade's basis. A skill that does not rate its proofs gets no line about it. */
export function qualifiers({ proof, exceptions = [] }: Pick<Grade, 'proof' | 'exceptions'>): string[] {
  return [...(proof ? [`Proof: ${STRENGTHS[proof]}`] : []), ...exceptions.map((part) => `Waived in part: ${part}`)];
}

/** "3 by behaviour, 0 by setting, 1 by the scanner alone". */
export function strengthCounts(grades: Pick<Grade, 'proof'>[]): string {
  const by = (proof: ProofStrength): number => grades.filter((grade) => strengthOf(grade) === proof).length;
  return `${by('behaviour')} by behaviour, ${by('setting')} by setting, ${by('scanner')} by the scanner alone`;
}
