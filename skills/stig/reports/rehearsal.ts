/** A clone has its server's name and addresses, by which importers know an asset. So no report of a rehearsal keeps them. */
import { skim } from '../xml/skim.js';
import { leaf } from '../xml/write.js';
import { assetOf } from './asset.js';
import { oneLine, paragraphs } from './text.js';
import type { Assessment, Host } from './types.js';

/** In front, where neither a domain nor a cut to an importer's length can hide it. */
const cloneName = (host: Host): string => `rehearsal-clone-of-${assetOf(host).name}`;

/** It comes after `--host` and `--carry`, since either can bring the server's name back. */
export function asRehearsed(assessment: Assessment, notice: string): Assessment {
  const { host, title, manual } = assessment;
  const [name, comment] = [cloneName(host), paragraphs([notice, host.comment])];
  return {
    ...assessment,
    notice,
    host: { ...host, name, comment, fqdn: undefined, ip: undefined, mac: undefined },
    title: `REHEARSAL on a clone: ${title ?? `${assetOf(host).name} ${manual?.id ?? ''}`.trim()}`,
  };
}

/** The scanner's verdicts stay as they are. Only the places where the file says whose they are change. */
export function arfAsRehearsed(arf: string, host: Host, notice: string): string {
  const name = cloneName(host);
  const renamed = (startTag: string): string => {
    const [, element = ''] = /^<([^\s/>]+)/.exec(startTag) ?? [];
    return leaf(element, name);
  };
  const remark = `<!-- ${oneLine(notice).replace(/-{2,}/g, '-')} -->`;
  const names = ['target', 'hostname', 'primary_host_name'];
  const addresses = ['target-address', 'target-facts', 'connections', 'fqdn', 'interface'];
  return skim(arf, ['TestResult', 'computing-device', 'system_info'], (_name, _start, whole) =>
    skim(whole, [...names, ...addresses], (part, startTag) =>
      addresses.includes(part) ? '' : `${part === 'target' ? remark : ''}${renamed(startTag)}`,
    ),
  );
}
