/** A page as one HTML file, which loads nothing and prints whole. */
import { createHash } from 'node:crypto';
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { asset } from '../support/assets.js';
import { printable } from '../support/text.js';

export interface FilePage {
  title: string;
  main: VNode;
  /** A classification marking, for the head and the foot of every printed page. */
  banner?: string;
  /** The page's own stylesheet and script. It must read without the script too. */
  style?: string;
  script?: string;
}

const STYLE = ['base.css', 'parts.css', 'file.css'].map((name) => asset(import.meta.url, name)).join('');

const allowed = (source: string | undefined): string =>
  source ? `'sha256-${createHash('sha256').update(source).digest('base64')}'` : "'none'";

/** The usual markings have their usual colours. */
function Banner({ text, place }: { text: string; place: 'head' | 'foot' }): VNode {
  const level = /^(top secret|secret|confidential|cui|unclassified)\b/i.exec(text)?.[1] ?? 'other';
  return <div class={`banner ${place} ${level.toLowerCase().replace(' ', '-')}`}>{text}</div>;
}

export function htmlFile({ title, main, banner, style = '', script }: FilePage): string {
  const css = STYLE + style;
  const policy = `default-src 'none'; style-src ${allowed(css)}; script-src ${allowed(script)}; form-action 'none'; base-uri 'none'`;
  const html = renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style dangerouslySetInnerHTML={{ __html: css }} />
      </head>
      <body class={banner && 'marked'}>
        {banner && <Banner text={banner} place="head" />}
        <main>{main}</main>
        {banner && <Banner text={banner} place="foot" />}
        {script && <script type="module" dangerouslySetInnerHTML={{ __html: script }} />}
      </body>
    </html>,
  );
  // Preact escapes markup, and leaves control characters as they are.
  return `<!doctype html>${printable(html)}\n`;
}
