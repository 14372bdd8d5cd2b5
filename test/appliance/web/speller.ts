import { json } from 'node:stream/consumers';
import { serve } from '../model/fixtures.js';

/** An OpenAI-compatible server that corrects "teh" in the lines that it is shown. */
export async function speller(beforePlan = async () => {}) {
  async function reply({ messages, response_format }) {
    const probe = response_format.json_schema.schema.properties?.q;
    if (probe) return { q: probe.const };
    await beforePlan(messages[1].content);
    return JSON.parse(/\{"line_.*\}/.exec(messages[1].content)[0].replaceAll('teh', 'the'));
  }
  const endpoint = await serve(async (request, response) => {
    if (request.url === '/v1/models') return response.end('{"data":[{"id":"scripted","max_model_len":8000}]}');
    if (request.url !== '/v1/chat/completions') return response.writeHead(404).end();
    const content = JSON.stringify(await reply(await json(request)));
    response.end(`data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason: 'stop' }] })}\n\n`);
  });
  return { settings: `[model]\nendpoint = "${endpoint}"\n` };
}
