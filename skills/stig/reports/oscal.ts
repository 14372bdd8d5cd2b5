import { shortId, unique } from '../scap/content/ids.js';
import { assetOf } from './asset.js';
import { oneLine, paragraphs, toJson, uuid } from './text.js';
import type { Assessment, Finding } from './types.js';

const NS = 'urn:stigwright:oscal';

type Id = (...names: string[]) => string;

/** OSCAL's prose is Markdown, where a title or a command's output could turn into links, images or HTML. */
function literal(text: string): string {
  return text.replace(/[\\`*_[\]<>{}~^&#|"]|^(?=\s*[-+=])\s*./gm, (sign) => `${sign.slice(0, -1)}\\${sign.slice(-1)}`);
}

function props(fields: Record<string, string | string[]>): object[] {
  return Object.entries(fields).flatMap(([name, values]) =>
    [values]
      .flat()
      .map(oneLine)
      .filter(Boolean)
      .map((value) => ({ name, ns: NS, value })),
  );
}

function titleOf({ requirement }: Finding): string {
  return literal(oneLine(`${requirement.stigId || shortId(requirement.ruleId)}: ${requirement.title}`));
}

function observation(finding: Finding, id: Id): object {
  const { requirement, status, details, comments, outcomes, controls, override, time, answer } = finding;
  const { stigId, ruleId, vulnId, ccis, severity } = requirement;
  const unscanned = status === 'not_reviewed' ? 'UNKNOWN' : 'EXAMINE';
  return {
    uuid: id('observation', ruleId),
    title: titleOf(finding),
    description: literal(paragraphs([details, comments])) || 'No scanner checked this, and it has no details.',
    props: props({
      status,
      severity: override?.severity ?? severity,
      'stig-id': stigId,
      'rule-id': ruleId,
      'vuln-id': vulnId,
      cci: ccis,
      control: controls,
    }),
    methods: outcomes.length > 0 ? ['TEST', ...(answer && !answer.woken ? ['EXAMINE'] : [])] : [unscanned],
    subjects: [{ 'subject-uuid': id('host'), type: 'inventory-item' }],
    collected: time,
  };
}

function risk(finding: Finding, id: Id): object {
  const { ruleId, discussion, title } = finding.requirement;
  const failing = finding.outcomes.filter(({ verdict }) => verdict === 'fail');
  return {
    uuid: id('risk', ruleId),
    title: titleOf(finding),
    description: literal(paragraphs([finding.comments, finding.details]) || title),
    statement: literal(discussion || title),
    // A waiver in the config is the site's word; approving a deviation is the authorising official's.
    status: failing.length > 0 && failing.every(({ waiver }) => waiver) ? 'deviation-requested' : 'open',
    'related-observations': [{ 'observation-uuid': id('observation', ruleId) }],
  };
}

function judgement(finding: Finding, id: Id): object {
  const { ruleId, title } = finding.requirement;
  const open = finding.status === 'open';
  return {
    uuid: id('finding', ruleId),
    title: titleOf(finding),
    description: literal(title),
    target: {
      type: 'objective-id',
      'target-id': ruleId.replace(/[^\w.-]/g, '_').replace(/^(?![A-Za-z_])/, '_'),
      status: open ? { state: 'not-satisfied', reason: 'fail' } : { state: 'satisfied', reason: 'pass' },
    },
    'related-observations': [{ 'observation-uuid': id('observation', ruleId) }],
    'related-risks': open ? [{ 'risk-uuid': id('risk', ruleId) }] : undefined,
  };
}

function reviewedControls(judged: Finding[]): object {
  const ids = unique(judged.flatMap(({ controls }) => controls)).map((control) =>
    control.toLowerCase().replace(/\((\d+)\)/, '.$1'),
  );
  const selection =
    ids.length > 0
      ? { 'include-controls': ids.sort().map((control) => ({ 'control-id': control })) }
      : { description: 'Those behind the CCIs that the observations list.', 'include-all': {} };
  return { 'control-selections': [selection] };
}

/** OSCAL allows no empty list. */
function some<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** Every requirement is an observation. OSCAL has no state for the unreviewed or inapplicable, so they get no finding. */
export function writeOscal(assessment: Assessment): string {
  const { manual, benchmark, host, time, scanner, marking, notice, findings } = assessment;
  const { name, fqdn, ip, mac } = assetOf(host);
  const standard = manual
    ? `${manual.title}, version ${manual.version}, ${manual.releaseInfo}`
    : `${shortId(benchmark.id)} ${benchmark.version}`;
  const id: Id = (...names) => uuid(name, time, standard, ...names);
  const title = literal(oneLine(`${name} against ${standard}`));
  const judged = findings.filter(({ status }) => status === 'open' || status === 'not_a_finding');
  const item = {
    uuid: id('host'),
    description: literal(name),
    props: props({ 'host-name': name, fqdn, 'ip-address': ip, 'mac-address': mac }),
  };
  return toJson({
    'assessment-results': {
      uuid: id(
        'document',
        JSON.stringify(findings.map(({ status, details, comments }) => [status, details, comments])),
      ),
      metadata: {
        title,
        'last-modified': time,
        version: time,
        'oscal-version': '1.2.1',
        props: some([oneLine(marking ?? '')].filter(Boolean).map((value) => ({ name: 'marking', value }))),
        remarks: notice && literal(notice),
      },
      'import-ap': { href: `#${id('plan')}` },
      results: [
        {
          uuid: id('result'),
          title,
          description: literal(paragraphs([notice, `Scanner: ${scanner}`])),
          start: time,
          'local-definitions': { 'inventory-items': [item] },
          'reviewed-controls': reviewedControls(judged),
          observations: some(findings.map((finding) => observation(finding, id))),
          risks: some(judged.filter(({ status }) => status === 'open').map((finding) => risk(finding, id))),
          findings: some(judged.map((finding) => judgement(finding, id))),
        },
      ],
      'back-matter': {
        resources: [
          { uuid: id('plan'), description: literal(`No OSCAL assessment plan was used. The plan is ${standard}.`) },
        ],
      },
    },
  });
}
