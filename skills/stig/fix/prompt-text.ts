import { redact } from '../../../appliance/sdk.js';
import { maskSite, type Site } from '../subsystems/site.js';

/** Text from the guest, fit for a prompt: placeholders for site values, no control character, and no secret. */
export function forPrompt(text: string, site: Site): string {
  return redact(maskSite(text, site).replace(/[^\P{Cc}\n\t]/gu, ''));
}

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).trimEnd()} [cut]` : text;
}
