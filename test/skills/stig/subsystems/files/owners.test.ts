import { expect, it } from 'vitest';
import { explain } from '../../../../../skills/stig/scap/oval/explain.js';
import { ownerExists } from '../../../../../skills/stig/subsystems/files/owners.js';
import { and, check, lines, ovalTest, results } from '../../scap/oval/build.js';

const lookUp = (field, type, object) =>
  `<local_variable id="v" comment="Retrieve it"><object_component object_ref="v.o" item_field="${field}"/></local_variable>
   <${type}_object id="v.o">${object}</${type}_object>`;
const USER = lookUp('user_id', 'password', '<username>syslog</username>');
const GROUP = lookUp('subexpression', 'textfilecontent54', lines('/etc/group', '^syslog:\\w+:(\\w+):.*'));

function ownedBy(field, variable, alsoRoot = false) {
  const filters = `<filter>named</filter>${alsoRoot ? '<filter>root</filter>' : ''}`;
  return check(
    and('t'),
    `${ovalTest('t', 'file', `<filepath>/var/log/x</filepath>${filters}`, '', 'check_existence="none_exist"')}${variable}
     <file_state id="named"><${field} datatype="int" var_ref="v"/></file_state>
     <file_state id="root"><${field} datatype="int">0</${field}></file_state>`,
  );
}

const having = (known) => ({
  ask: async (_, database, name) => `== found\n${known === `${database} ${name}` ? name : ''}\n== end`,
});
const obstacleTo = (rule, known) => ownerExists({ tests: explain(rule, []).tests }, having(known));

it.each([
  ['user', ownedBy('user_id', USER), 'passwd', 'group'],
  ['group', ownedBy('group_id', GROUP), 'group', 'passwd'],
])('waits for a %s that the server lacks', async (kind, rule, database, other) => {
  expect((await obstacleTo(rule, `${other} syslog`)).reason).toContain(`the ${kind} syslog`);
  expect(await obstacleTo(rule, `${database} syslog`)).toBeUndefined();
});

it('does not wait where root would do too', async () => {
  expect(await obstacleTo(ownedBy('user_id', USER, true))).toBeUndefined();
});

it.each([
  ['uid is 0, wanted that of the user syslog, which does not exist', 'user_id', USER, []],
  ['uid is 0, wanted 104 (the user syslog)', 'user_id', USER, [{ username: 'syslog', user_id: 104 }]],
  ['gid is 0, wanted that of the group syslog, which does not exist', 'group_id', GROUP, []],
  ['uid is 0, wanted the uid of /srv/app', 'user_id', lookUp('user_id', 'file', '<filepath>/srv/app</filepath>'), []],
])('says "%s"', (words, field, variable, found) => {
  const file = { filepath: '/var/log/x', user_id: 0, group_id: 0 };
  const seen = results(false, { t: false }, { 't.o': [file], 'v.o': found });
  expect(explain(ownedBy(field, variable), seen).unmet).toEqual([`/var/log/x: ${words}`]);
});
