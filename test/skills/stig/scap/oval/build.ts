import { parseXml } from '../../../../../skills/stig/xml/parse.js';

/** A check whose definition is "d". `parts` holds its tests, objects, states, variables and further definitions. */
export function check(criteria, parts, variables = {}) {
  const xml = `<oval_definitions><all><definition id="d" class="compliance">${criteria}</definition>${parts}</all></oval_definitions>`;
  return { document: parseXml(xml, 'definitions'), definition: 'd', variables };
}

const member = (text) => (text.startsWith('<') ? text : criterion(text));
const criterion = (id) => `<criterion test_ref="${id.replace('!', '')}" negate="${id.startsWith('!')}"/>`;
/** "!name" negates a test. */
export const and = (...members) => `<criteria>${members.map(member).join('')}</criteria>`;
export const or = (...members) => `<criteria operator="OR">${members.map(member).join('')}</criteria>`;

/** A test with its object "ID.o" and, if given, its state "ID.s". */
export function ovalTest(id, type, object, state = '', attributes = '') {
  return `<${type}_test id="${id}" ${attributes}><object object_ref="${id}.o"/>${state && `<state state_ref="${id}.s"/>`}</${type}_test>
    <${type}_object id="${id}.o">${object}</${type}_object>${state && `<${type}_state id="${id}.s">${state}</${type}_state>`}`;
}

export const lines = (place, pattern) =>
  `${place.startsWith('<') ? place : `<filepath>${place}</filepath>`}<pattern operation="pattern match">${pattern}</pattern>
   <instance datatype="int" operation="greater than or equal">1</instance>`;

/** The scanner's results: the definition's, each test's, and the items of each object. */
export function results(definition, tests, objects) {
  const entities = (item) =>
    Object.entries(item).flatMap(([name, values]) => [values].flat().map((value) => `<${name}>${value}</${name}>`));
  const collected = Object.entries(objects).map(
    ([id, items]) =>
      `<object id="${id}" flag="${items.length ? 'complete' : 'does not exist'}">
        ${items.map((_, at) => `<reference item_ref="${id}${at}"/>`).join('')}</object>`,
  );
  const data = Object.entries(objects).flatMap(([id, items]) =>
    items.map((item, at) => {
      const tag = 'uread' in item ? 'file_item' : 'item';
      return `<${tag} id="${id}${at}">${entities(item).join('')}</${tag}>`;
    }),
  );
  const tested = Object.entries(tests).map(([id, result]) => `<test test_id="${id}" result="${result}"/>`);
  const xml = `<oval_results><results><system>
    <definitions><definition definition_id="d" result="${definition}"/></definitions><tests>${tested.join('')}</tests>
    <oval_system_characteristics><collected_objects>${collected.join('')}</collected_objects>
    <system_data>${data.join('')}</system_data></oval_system_characteristics></system></results></oval_results>`;
  return [parseXml(xml, 'results')];
}
