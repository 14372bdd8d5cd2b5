/** Lays out a request by the chat template inside the GGUF file. */
import { Template } from '@huggingface/jinja';
import type { LlamaModel, Token } from 'node-llama-cpp';
import { Refusal, messageOf } from '../../errors.js';
import { defuse } from '../request.js';

const SYSTEM = '@@system@@';
const PROMPT = '@@prompt@@';

export type Layout = (system: string, prompt: string) => Token[];

function render(
  model: LlamaModel,
  source: string,
  messages: { role: string; content: string }[],
  thinking: boolean,
): string {
  const text = new Template(source).render({
    messages,
    add_generation_prompt: true,
    enable_thinking: thinking,
    bos_token: model.tokens.bosString ?? '',
    eos_token: model.tokens.eosString ?? '',
  });
  if (!text.includes(SYSTEM) || !text.includes(PROMPT)) throw new Error('it drops a message');
  return text;
}

function frameOf(model: LlamaModel, thinking: boolean): string {
  const cure = 'Use the GGUF file of an instruction-tuned model, or serve this one at an endpoint.';
  const source = model.fileInfo.metadata.tokenizer.chat_template;
  if (!source) throw new Refusal(`${model.filename} has no chat template.`, cure);
  const withSystemRole = [
    { role: 'system', content: SYSTEM },
    { role: 'user', content: PROMPT },
  ];
  const withoutSystemRole = [{ role: 'user', content: `${SYSTEM}\n\n${PROMPT}` }];
  let problem: unknown;
  for (const messages of [withSystemRole, withoutSystemRole]) {
    try {
      return render(model, source, messages, thinking);
    } catch (error) {
      problem = error;
    }
  }
  throw new Refusal(`The chat template of ${model.filename} cannot be used: ${messageOf(problem)}`, cure);
}

export function plainTokens(model: LlamaModel, text: string): Token[] {
  return model.tokenize(defuse(text), false, 'trimLeadingSpace');
}

/**
 * Only the template's own text may become control tokens; the messages are tokenised apart from it.
 * With `opens`, the layout ends in a thought that has just begun.
 */
export function layoutOf(model: LlamaModel, opens?: string): Layout {
  const pieces = (frameOf(model, opens !== undefined) + (opens ?? '')).split(new RegExp(`(${SYSTEM}|${PROMPT})`));
  const { bos, shouldPrependBosToken } = model.tokens;
  return (system, prompt) => {
    const tokens = pieces.flatMap((piece) => {
      if (piece === SYSTEM) return plainTokens(model, system.trim());
      if (piece === PROMPT) return plainTokens(model, prompt.trim());
      return model.tokenize(piece, true, 'trimLeadingSpace');
    });
    return shouldPrependBosToken && bos !== null && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}
