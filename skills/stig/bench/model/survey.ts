/** Takes from the guest, in one pass, all that drafting and rehearsal need. */
import { type Item, Refusal, note } from '../../../../appliance/sdk.js';
import type { Rule } from '../../scap/content/types.js';
import { serialise } from '../../xml/write.js';
import { type Element, parseXml } from '../../xml/parse.js';
import { reads } from '../../scap/oval/reads.js';
import { type GuestFile, readFiles } from '../../host/ssh/files.js';
import { type Evidence, Planner } from '../../fix/planner.js';
import type { Rig } from '../rig.js';
import { pick } from './pick.js';
import { onPreparedGuest } from './prepare.js';

type StoredFile = Omit<GuestFile, 'bytes'> & { text: string };

/** As it is stored: without secrets. */
export interface Survey {
  system: string;
  /** How many rules there were to pick from. */
  failing: number;
  /** The scanner's OVAL results, as XML. */
  results: string[];
  rules: { id: string; family: string; notInEffect: string[]; files: StoredFile[] }[];
}

/** One rule as it was found on the guest. */
export interface Problem {
  rule: Rule;
  family: string;
  system: string;
  site: Record<string, string>;
  evidence: Evidence;
  files: GuestFile[];
}

/** Leaves out the rules that wait for a person, and those whose check walks the file system for minutes. */
async function failingItems({ parts: { catalogue, decisions, workspace }, signal }: Rig): Promise<Item[]> {
  const open = catalogue.items.filter(({ id }) => {
    const rule = catalogue.rule(id);
    const walks = rule.checks.some((check) => reads(check, []).walks);
    return !walks && !decisions.awaited(rule) && !decisions.waiver(rule, new Date());
  });
  note(`Grading ${open.length} rules.`);
  const ids = open.map(({ id }) => id);
  const { grades } = await workspace.evaluator.grade(ids, [], signal);
  const failing = open.filter(({ id }) => grades.some(({ item, verdict }) => item === id && verdict === 'fail'));
  if (failing.length > 0) return failing;
  const trouble = grades.find(({ verdict }) => verdict === 'inconclusive')?.unmet[0];
  throw trouble
    ? new Refusal(`The scan failed: ${trouble}`, 'Give the command again.')
    : new Refusal('No rule fails on this guest, so the model has nothing to fix.', '`lab reset` undoes its hardening.');
}

export function takeSurvey(rig: Rig): Promise<Survey> {
  const { catalogue, decisions, grader, guest, redactor } = rig.parts;
  return onPreparedGuest(rig, async ({ facts }) => {
    const system = `${facts.system}, ${facts['package manager']}`;
    const failing = await failingItems(rig);
    const results = new Set<Element>();
    const rules: Survey['rules'] = [];
    for (const { id, family } of pick(failing)) {
      const evidence = await grader.evidenceFor(catalogue.rule(id), rig.signal);
      let found: GuestFile[] = [];
      const read = async (paths: string[]): Promise<GuestFile[]> => (found = await readFiles(guest, paths, rig.signal));
      const planner = new Planner({ guest, read, siteValues: (rule) => decisions.siteFor(rule), system: () => system });
      await planner.brief(catalogue.rule(id), evidence, rig.signal);
      for (const element of evidence.results) results.add(element);
      const files = found.map(({ bytes, ...file }) => ({ ...file, text: redactor.text(bytes.toString()) }));
      rules.push({ id, family, notInEffect: evidence.notInEffect.map(({ text }) => redactor.text(text)), files });
    }
    return { system, failing: failing.length, results: [...results].map((one) => redactor.xml(serialise(one))), rules };
  });
}

export function problemsOf({ system, rules, ...survey }: Survey, { catalogue, decisions }: Rig['parts']): Problem[] {
  const results = survey.results.map((xml) => parseXml(xml, "The benchmark's stored scan"));
  return rules.map(({ id, family, notInEffect, files }) => ({
    rule: catalogue.rule(id),
    family,
    system,
    site: decisions.siteFor(catalogue.rule(id)),
    evidence: { results, notInEffect: notInEffect.map((text) => ({ text })) },
    files: files.map(({ text, ...file }) => ({ ...file, bytes: Buffer.from(text) })),
  }));
}
