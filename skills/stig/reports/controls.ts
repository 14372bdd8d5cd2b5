import { Refusal } from '../../../appliance/sdk.js';
import { holding, readInput } from '../scap/content/input.js';
import { child, children, parseXml } from '../xml/parse.js';

/** The control or enhancement alone: both `AC-2 (4) a` and `AC-02(4)(a)` give AC-2(4). */
export function controlOf(reference: string): string | undefined {
  const [, family, number, enhancement] = /^([A-Z]{2})-(\d+)\s*(?:\((\d+)\))?/.exec(reference) ?? [];
  return family && `${family}-${Number(number)}${enhancement ? `(${Number(enhancement)})` : ''}`;
}

/** DISA's CCI list, as each CCI's control in the newest revision of NIST SP 800-53 that has it. */
export async function readCciList(file: string): Promise<Map<string, string>> {
  const { text, source } = await readInput(file, holding('cci_list'));
  const controls = new Map<string, string>();
  for (const item of children(child(parseXml(text, source), 'cci_items'), 'cci_item')) {
    const [newest] = children(child(item, 'references'), 'reference')
      .filter(({ attributes }) => /800-53(?!A)/.test(attributes.title ?? ''))
      .sort((a, b) => Number(b.attributes.version) - Number(a.attributes.version));
    const control = controlOf(newest?.attributes.index ?? '');
    if (control) controls.set(item.attributes.id ?? '', control);
  }
  if (controls.size > 0) return controls;
  throw new Refusal(`${source} is not DISA's CCI list.`, 'Give U_CCI_List.xml, or the zip that holds it.');
}
