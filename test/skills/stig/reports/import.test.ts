import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { answerText } from '../../../../appliance/standing/words.js';
import { readOthersAnswers } from '../../../../skills/stig/reports/answers.js';
import { CKL_STATUS } from '../../../../skills/stig/reports/checklist.js';
import { scanDetails } from '../../../../skills/stig/reports/details.js';
import { scratch } from '../../repo/sample.js';

const WRITERS = {
  ckl: ({ name, fqdn, ip }, { status, details, comments }) =>
    `<CHECKLIST><ASSET><HOST_NAME>${name}</HOST_NAME><HOST_FQDN>${fqdn}</HOST_FQDN><HOST_IP>${ip}</HOST_IP></ASSET><STIGS><iSTIG><VULN><STIG_DATA><VULN_ATTRIBUTE>Rule_Ver</VULN_ATTRIBUTE><ATTRIBUTE_DATA>T-1</ATTRIBUTE_DATA></STIG_DATA><STATUS>${CKL_STATUS[status]}</STATUS><FINDING_DETAILS>${details}</FINDING_DETAILS><COMMENTS>${comments}</COMMENTS></VULN></iSTIG></STIGS></CHECKLIST>`,
  cklb: ({ name, fqdn, ip }, { status, details, comments }) =>
    JSON.stringify({
      target_data: { host_name: name, fqdn, ip_address: ip },
      stigs: [{ rules: [{ rule_version: 'T-1', status, finding_details: details, comments }] }],
    }),
};
const ours = (verdict) =>
  scanDetails({ scanner: 'cpe:/a:redhat:openscap:1.3.7', time: '2027-01-01' }, verdict, [], 'Seen');
const SCC = 'Tool: cpe:/a:spawar:scc:5.4\nTime: 2024-03-15T10:00:00\nResult: pass';
const EVALUATE = 'Evaluate-STIG 1.0 (Scan-Example_Checks) found this to be NOT A FINDING on 03/15/2024';
const given = { status: 'not_a_finding', author: 'Jo, for the AO', expires: '2027-03-31', comment: 'Memo 7:\n\nfine' };

describe.each(Object.keys(WRITERS))('a %s', (format) => {
  function read(row, host = {}) {
    const file = join(scratch(), `in.${format}`);
    const whole = { status: 'not_a_finding', details: '', comments: '', ...row };
    writeFileSync(file, WRITERS[format]({ name: '', fqdn: '', ip: '', ...host }, whole));
    return readOthersAnswers(file, ['default', 'web01', 'web01.site.mil', '10.0.0.1']);
  }
  const left = (why) => ({ answers: [], left: [expect.stringMatching(why)] });

  it.each([
    { name: 'db99' },
    { name: 'web010' },
    { name: 'web01', fqdn: 'web01.other.mil' },
    { ip: '10.0.0.12' },
    { name: 'db99', ip: '10.0.0.1' },
  ])('about %j is left out', async (host) =>
    expect(await read({ comments: 'Seen' }, host)).toMatchObject(left(/^T-1: .*another host/)),
  );

  it.each([{}, { name: 'WEB01' }, { name: 'Portal', fqdn: 'web01.site.mil' }, { ip: '10.0.0.9, 10.0.0.1' }])(
    'about %j is taken',
    async (host) => expect((await read({ comments: 'Seen' }, host)).answers).toHaveLength(1),
  );

  it.each([
    { details: `${EVALUATE}\nResultHash: 12AB\n~~~~~\nNo such line` },
    { comments: EVALUATE },
    { details: SCC },
    { comments: SCC },
    { details: 'SCAP Compliance Checker 5.10\nResult : true\nTest ID : oval:mil.disa.stig.ind:tst:1' },
    { details: 'OpenSCAP 1.3.7 evaluated this rule: pass' },
    { details: 'Result was reported by product "scc" version 5.4 at 2024-03-15' },
    { details: 'All Automated tests passed for the control' },
  ])("does not give a tool's verdict to a person: %j", async (row) =>
    expect(await read(row)).toMatchObject(left(/^T-1: its status is the verdict of/)),
  );

  it.each([
    { details: ours('fail'), comments: 'A false positive' },
    { details: 'SCC fails this, wrongly: see memo 7' },
    { comments: 'Read by hand, and SCC passes it too' },
    { details: 'Evaluate-STIG 1.0 (x) was unable to determine a Status on 03/15/2024', comments: 'Memo 7' },
  ])("takes a person's word beside a tool's: %j", async (row) =>
    expect((await read(row)).answers).toMatchObject([
      { status: 'not_a_finding', comment: row.comments ?? row.details },
    ]),
  );

  it.each([
    { status: 'open', details: ours('fail'), comments: 'Due in March' },
    { status: 'open', details: `${ours('fail')}\nDue in March` },
    { status: 'not_reviewed', comments: 'Due in March' },
  ])('quotes a comment that it does not take: %j', async (row) =>
    expect(await read(row)).toMatchObject(left(/^T-1: .*"Due in March"/)),
  );

  it('names what only repeats our scan', async () =>
    expect(await read({ details: ours('pass') })).toEqual({ answers: [], left: [], repeated: ['T-1'] }));

  it('of ours keeps the author and the expiry, and revives nothing', async () => {
    const details = ours('notchecked');
    expect((await read({ details, comments: answerText(given) })).answers).toMatchObject([given]);
    const comments = answerText({ ...given, comment: 'Memo 7', woken: 'was for other evidence' });
    for (const status of ['not_reviewed', 'not_a_finding'])
      expect(await read({ status, details, comments })).toMatchObject(left(/Jo, for the AO was for other evidence/));
    expect((await read({ details, comments: `${comments}\nRead again` })).answers).toEqual([
      { rule: 'T-1', status: 'not_a_finding', comment: 'Read again' },
    ]);
  });
});
