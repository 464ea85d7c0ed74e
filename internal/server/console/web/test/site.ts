// A real server on a new starter catalog, with a scripted model. SKILLRUN_BIN names the binary; the default is the one on PATH.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

export interface SiteOptions {
  /** Files to add to the catalog, by their paths in it. */
  files?: Record<string, string>;
  /** YAML that is merged over skillrun.yaml. */
  config?: string;
  /** More flags for serve. */
  flags?: string[];
}

export type Site = Awaited<ReturnType<typeof startSite>>;

export const ownerToken = 'the-owners-token-in-tests';

/** An answer that is streamed, and stops after its first piece until the rest is there. */
interface SlowAnswer {
  first: string;
  rest: Promise<string>;
}

const usage = { prompt_tokens: 380, completion_tokens: 42 };

async function streamAnswer(response: ServerResponse, { first, rest }: SlowAnswer) {
  const chunk = (content: string, end?: object) =>
    `data: ${JSON.stringify({ choices: [{ delta: { content }, ...end }], usage: end && usage })}\n\n`;
  response.writeHead(200, { 'Content-Type': 'text/event-stream' }).write(chunk(first));
  response.end(chunk(await rest, { finish_reason: 'stop' }) + 'data: [DONE]\n\n');
}

/** Serves OpenAI's chat route on loopback, with the answers that are queued. */
async function startModel(answers: (string | SlowAnswer)[]) {
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      const content = answers.shift();
      if (typeof content === 'object') return void streamAnswer(response, content);
      response.writeHead(content === undefined ? 400 : 200, { 'Content-Type': 'application/json' });
      const reply = {
        choices: [{ message: { role: 'assistant', content }, finish_reason: 'stop' }],
        usage,
      };
      response.end(JSON.stringify(content === undefined ? { error: { message: 'no answer is queued' } } : reply));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

export async function startSite({ files = {}, config = '', flags = [] }: SiteOptions = {}) {
  const binary = process.env.SKILLRUN_BIN ?? 'skillrun';
  const folder = mkdtempSync(join(tmpdir(), 'skillrun-console-'));
  const answers: (string | SlowAnswer)[] = [];
  const model = await startModel(answers);
  const modelURL = `http://127.0.0.1:${(model.address() as AddressInfo).port}`;
  // The starter's weather cards must not reach the real service.
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, SKILLRUN_TOKEN: ownerToken, GEOCODING_URL: modelURL, FORECAST_URL: modelURL },
  };

  const command = (...args: string[]) => execFileSync(binary, args, { ...options, encoding: 'utf8' });
  const place = (path: string) => join(folder, 'manifests', path);
  const write = (path: string, text: string) => {
    mkdirSync(dirname(place(path)), { recursive: true });
    writeFileSync(place(path), text);
  };
  command('init');
  for (const [path, text] of Object.entries(files)) write(path, text);
  writeFileSync(
    join(folder, 'test.yaml'),
    `models:\n  default: {use: openai/scripted, base_url: "${modelURL}"}\n  embedding: none\n${config}`,
  );

  const server = spawn(binary, ['serve', '--json', '--log', 'off', '--addr', '127.0.0.1:0', '--config', 'test.yaml', ...flags], options);
  const exited = once(server, 'exit');
  let said = '';
  server.stderr.on('data', (text: Buffer) => (said += text.toString()));
  const [line] = (await Promise.race([once(createInterface(server.stdout), 'line'), exited])) as unknown[];
  const { url } = JSON.parse(typeof line === 'string' ? line : '{}') as { url?: string };
  const stop = async () => {
    server.kill();
    await exited;
    model.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  };
  if (!url) {
    await stop();
    throw new Error(`serve did not start: ${String(line)} ${said}`);
  }

  return {
    url,
    stop,
    /** Runs the binary in the site's folder. */
    command,
    /** Write, read and remove a file of the catalog. */
    write,
    read: (path: string) => readFileSync(place(path), 'utf8'),
    remove: (path: string) => rmSync(place(path)),
    /** Queues the model's next answers. */
    answer: (...texts: string[]) => answers.push(...texts),
    /** Queues an answer that is streamed, and returns what sends its rest. */
    answerInTwo(first: string, rest: string) {
      const gate = new EventTarget();
      answers.push({ first, rest: once(gate, 'open').then(() => rest) });
      return () => gate.dispatchEvent(new Event('open'));
    },
    /** Calls the API: a POST if there is a body, which is sent as it is if it is text. */
    async api<T = { run_id: string; status: string }>(route: string, body?: unknown, token = ownerToken): Promise<T> {
      const response = await fetch(url + route, {
        method: body === undefined ? 'GET' : 'POST',
        headers: { Authorization: `Bearer ${token}` },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
      if (!response.ok) throw new Error(`${route}: ${await response.text()}`);
      return (await response.json()) as T;
    },
  };
}
