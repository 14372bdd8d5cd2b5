import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { commandsIn } from './bin.js';
import { scratch } from '../../skills/repo/sample.js';

const vuln = (id, status, details) =>
  `<VULN><STIG_DATA><VULN_ATTRIBUTE>Rule_Ver</VULN_ATTRIBUTE><ATTRIBUTE_DATA>${id}</ATTRIBUTE_DATA></STIG_DATA><STATUS>${status}</STATUS><FINDING_DETAILS>${details}</FINDING_DETAILS></VULN>`;
const fields = (code) =>
  `<ValidationCode>${code}</ValidationCode><ValidTrueStatus>NF</ValidTrueStatus><ValidTrueComment>Seen</ValidTrueComment>`;
const FILES = {
  'saf.json': JSON.stringify([
    {
      control_id: 'SV-1',
      explanation: 'Seen',
      frequency: '1y',
      status: 'failed',
      updated: '2030-01-01',
      updated_by: 'AO',
    },
  ]),
  'old.ckl': `<CHECKLIST><STIGS><iSTIG>${[
    vuln('T-2', 'Open', 'Instance A'),
    vuln('T-2', 'NotAFinding', 'Instance B'),
    vuln('T-3', 'NotAFinding', 'Tool: x\nTime: 2030-01-01\nResult: pass\nEnd of scan result.'),
    vuln('T-4', 'Not_Applicable', ''),
  ].join('')}</iSTIG></STIGS></CHECKLIST>`,
  'evaluate.xml': `<STIGComments Name="T">
    <Vuln ID="V-5"><AnswerKey Name="DEFAULT"><ExpectedStatus>Not_Reviewed</ExpectedStatus>${fields('')}</AnswerKey></Vuln>
    <Vuln ID="V-6"><AnswerKey Name="DEFAULT"><Answer Index="1" ExpectedStatus="NR">${fields('Get-Item x')}</Answer>
      <Answer Index="2" ExpectedStatus="Open">${fields('')}</Answer></AnswerKey>
      <AnswerKey Name="db9"><Answer Index="1" ExpectedStatus="NR">${fields('')}</Answer></AnswerKey></Vuln></STIGComments>`,
};

it("takes in other tools' answers, names what it leaves, and hands them on", async () => {
  const [here, there] = [scratch(), scratch()];
  for (const home of [here, there]) writeFileSync(join(home, 'stigwright.toml'), '');
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(here, name), text);
  const { json } = commandsIn(here);
  expect(await json('answers', 'import', 'saf.json', '--all-targets')).toMatchObject({ imported: 1, left: [] });
  expect(await json('answers', 'import', 'old.ckl', '--expires', '2031-01-01')).toMatchObject({
    imported: 1,
    left: [expect.stringMatching(/^T-4.*no comment/), expect.stringMatching(/^T-2.*Instance B/)],
  });
  expect(await json('answers', 'import', 'evaluate.xml')).toMatchObject({
    imported: 1,
    left: [/ValidationCode, which is never run/, /found to be Open/, /db9, which is no target/].map((why) =>
      expect.stringMatching(why),
    ),
  });
  await json('answers', 'export', '-o', 'all.json');
  expect(await commandsIn(there).json('answers', 'import', join(here, 'all.json'))).toMatchObject({
    imported: 3,
    unused: ['SV-1', 'T-2', 'V-5'],
  });
});
