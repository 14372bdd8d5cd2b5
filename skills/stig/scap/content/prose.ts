import type { Element } from '../../xml/parse.js';

/** The text that a `<sub>` stands for. */
export type Substitute = (sub: Element) => string | undefined;

const BLOCKS = ['p', 'pre', 'ul', 'ol', 'div', 'tr'];

function flatten(node: Element | string, substitute: Substitute): string {
  if (typeof node === 'string') return node;
  if (node.name === 'sub' && node.attributes.idref) return substitute(node) ?? '';
  if (node.name === 'br') return '\n';
  const inner = node.children.map((part) => flatten(part, substitute)).join('');
  if (node.name === 'li') return `\n- ${inner.trim()}`;
  return BLOCKS.includes(node.name) ? `\n${inner}\n` : inner;
}

/** Plain text, with the lines of commands and file excerpts kept. */
export function prose(node: Element | undefined, substitute: Substitute): string {
  const lines = flatten(node ?? '', substitute).split('\n');
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** DISA writes a description as escaped tags, whose text may hold `<` of its own and so cannot be parsed as XML. */
export function disaField(description: string, name: string): string {
  const from = description.indexOf(`<${name}>`);
  const to = description.indexOf(`</${name}>`, from);
  return from < 0 || to < 0 ? '' : description.slice(from + name.length + 2, to).trim();
}

const NOTES = {
  FalsePositives: 'False positives',
  FalseNegatives: 'False negatives',
  Mitigations: 'Mitigations',
  MitigationControl: 'Mitigation control',
  SeverityOverrideGuidance: 'Severity override guidance',
  PotentialImpacts: 'Potential impacts',
};

export function withoutDisaTags(description: string): string {
  if (!description.includes('</VulnDiscussion>')) return description;
  const notes = Object.entries(NOTES).map(([name, label]) => {
    const text = disaField(description, name);
    return text && `${label}: ${text}`;
  });
  return [disaField(description, 'VulnDiscussion'), ...notes].filter(Boolean).join('\n\n');
}
