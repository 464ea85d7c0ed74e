// Results can be read and taken away, runs and skills can be found, and a card's page says what a call needs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import type { Locator, Page } from 'playwright-core';
import type { Prompt } from '../src/api/types';
import { pollInterval } from '../src/runs/pollInterval';
import { confirm, flows, inspect, phone, press, sees, wide } from './browser';
import { bigNumber, botToken, callers, clerkToken, transfer } from './cards';

const card = (name: string, fields: string) => ({ [`lab/${name}.yaml`]: `name: ${name}\ndescription: Use for the ${name}.\n${fields}\n` });

const flow = flows({
  config: `${callers}schedules: [{name: morning, cron: '@every 1h', timezone: Asia/Shanghai, skill: dates.get_time}]\n`,
  files: {
    ...transfer,
    ...card(
      'ledger',
      `handler:
  value:
    count: 10000
    lines: '\${{ map(1..10000, {zone: "东区", id: #, note: # == 1 ? "=1+1" : "plain"}) }}'`,
    ),
    ...card('safe', 'input: {properties: {door: {type: string}, pin: {type: string, x-sensitive: true}}}\nhandler: {value: open}'),
    ...card(
      'vault',
      `input: {properties: {guest: {type: string}, code: {type: string}}}
handler: {workflow: {steps: [{skill: safe, with: {door: backdoor, pin: '\${{ input.code }}'}}]}}`,
    ),
    ...card('sheet', 'handler: {spreadsheet: {name: 报表.csv, rows: [{b: 1, a: 2}]}}'),
    ...card(
      'label',
      `input: {required: [file], properties: {file: {type: string}}}\neffect: read
handler: {command: {run: [sh, -c, '[ "$1" = _hang ] && exec sleep 30; cat "$1"', sh, '\${{ input.file }}']}}`,
    ),
    ...card(
      'labels',
      `input: {required: [rows], properties: {rows: {type: array, items: {properties: {file: {type: string}}}}}}
handler: {workflow: {steps: [{skill: label, for_each: input.rows, with: '\${{ item }}', on_error: continue}]}}`,
    ),
    ...card(
      'coupons',
      `input:
  required: [rows]
  properties:
    rows:
      type: array
      description: The customers
      maxItems: 40
      items:
        required: [customer, amount]
        properties:
          customer: {type: string, pattern: '^C\\d+$'}
          amount: {type: number, minimum: 1, maximum: 500}
          from: {type: string, format: date}
          pin: {type: string, x-sensitive: true}
    days: {type: integer, default: 30}
    letter: {format: file}
checks: [{if: input.days > 90, fail: No coupon lasts that long.}]
effect: write
approval: {if: len(input.rows) > 1, by: [clerk], expires: 3d}
handler: {value: '\${{ input }}'}`,
    ),
  },
});

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const cells = (within: Locator, row: number) => within.locator('tr').nth(row).locator('th, td').allInnerTexts();

async function download(page: Page, within: Locator, name: string) {
  const [saved] = await Promise.all([page.waitForEvent('download'), press(within, `Download ${name}`)]);
  return { name: saved.suggestedFilename(), text: readFileSync(await saved.path(), 'utf8') };
}

/** Waits until all of an element is inside the window and under no bar, without scrolling to it. */
async function comesIntoView(page: Page, target: Locator) {
  await page.waitForFunction(
    (element) => {
      const { top, bottom, left, width } = element.getBoundingClientRect();
      return [top + 1, bottom - 1].every((y) => element.contains(document.elementFromPoint(left + width / 2, y)));
    },
    await target.elementHandle(),
  );
}

flow('a list of objects is a table that can be downloaded, and so can a file', async ({ site, open }) => {
  const show = async (page: Page, skill: string, token?: string) =>
    page.goto(`${site.url}/#/runs/${(await site.api(`/v1/skills/${skill}/call`, {}, token)).run_id}`);
  const page = await open('#/runs');
  const result = region(page, 'Result');
  await show(page, 'lab.ledger');
  await sees(result, 'Rows 1–25 of 10,000');
  assert.deepEqual(await cells(result, 0), ['zone', 'id', 'note']);
  const csv = await download(page, result, 'CSV');
  assert.equal(csv.name, 'lines.csv');
  assert.ok(csv.text.startsWith("\ufeffzone,id,note\n东区,1,'=1+1\n") && csv.text.endsWith('东区,10000,plain\n'));
  await inspect(page, 'run-table');
  await result.getByLabel('Find rows').fill('999');
  await press(result, 'id');
  await press(result, 'id');
  await sees(result, '19 rows');
  assert.deepEqual(await cells(result, 1), ['东区', '9999', 'plain']);
  assert.match((await download(page, result, 'Excel')).text, /^PK/);

  await show(page, 'lab.sheet');
  assert.deepEqual(await download(page, result, '报表.csv'), { name: '报表.csv', text: '\ufeffb,a\n1,2\n' });
  await show(page, 'lab.sheet', botToken);
  await sees(result, 'Only bot can download it.');
  assert.equal(await result.getByRole('button').count(), 0);
});

flow('a batch shows each item and retries the failed, and a red box opens the item that failed', async ({ site, open }) => {
  const batch = (files: string, rest: string) => ({
    plan: `steps: [{id: print, skill: lab.label, for_each: [${files}], with: {file: '\${{ item }}'}, ${rest}}]`,
  });
  site.write('lab/_one', 'first');
  const { run_id } = await site.api('/v1/runs', batch('_one, _two', 'on_error: continue'), botToken);
  const clerk = await open(`#/runs/${run_id}`, { token: clerkToken });
  await sees(clerk, 'Failed: 1');
  assert.equal(await clerk.getByRole('button', { name: 'Retry the failed items' }).count(), 0);

  const page = await open(`#/runs/${run_id}`);
  const items = region(page, 'Items of print');
  await sees(items, 'Succeeded: 1', 'Failed: 1', 'first');
  await inspect(page, 'run-batch');
  await items.getByLabel('Only the failed').check();
  assert.match((await cells(items, 1)).join('|'), /^print\[1]\|Failed\|_two\|.*No such file/s);
  site.write('lab/_two', 'second');
  await confirm(page, 'Retry the failed items');
  await sees(items, 'Succeeded: 2', 'second');
  await page.getByRole('button', { name: 'Retry the failed items' }).waitFor({ state: 'detached' });

  const steps = `[{id: read, skill: lab.label, with: {file: '\${{ item }}'}}, {id: time, after: read, skill: dates.get_time}]`;
  const groups = await site.api('/v1/runs', { plan: `steps: [{id: each, for_each: [_one, _none], on_error: continue, steps: ${steps}}]` });
  await page.goto(`${site.url}/#/runs/${groups.run_id}`);
  await sees(region(page, 'Items of each'), 'Succeeded: 1', 'Failed: 1', 'each[0]/time', 'each[1]/read');

  const some = await site.api('/v1/runs', batch('_none, _one, _none', `if: item != '_none'`));
  await page.goto(`${site.url}/#/runs/${some.run_id}`);
  await sees(items, 'Succeeded: 1', 'Skipped: 2');
  const statuses = await Promise.all([1, 2, 3].map(async (row) => (await cells(items, row)).slice(0, 2).join(' ')));
  assert.deepEqual(statuses, ['print[0] Skipped', 'print[1] Succeeded', 'print[2] Skipped']);

  const stopped = await site.api('/v1/runs', batch('_hang, _three', 'on_error: fail'));
  await page.goto(`${site.url}/#/runs/${stopped.run_id}`);
  await page.locator('.step-box.failed').click();
  await sees(page.locator('.timeline-details'), '"_three"');
});

flow('a batch from a file is found by its name, and a phone shows the row and error of each item in Chinese', async ({ open }) => {
  const page = await open('#/skills/lab.labels', { viewport: phone });
  await page.locator('[name="rows"]').setInputFiles({ name: 'shelf.csv', mimeType: '', buffer: Buffer.from('file\nlabel.yaml\n_lost\n') });
  await sees(page, 'How to read it');
  await press(page, 'Run');
  await sees(page, 'Items failed');
  await page.goto(page.url().replace(/#.*/, '#/runs?match=shelf.csv'));
  await sees(page, 'shelf.csv label.yaml _lost', '1 item failed');
  if (process.env.SHOTS) await inspect(page, 'runs-batch');
  await page.getByRole('link', { name: 'lab.labels' }).click();
  await press(page, '中文');
  await sees(page, '（shelf.csv 第 3 行）：失败了');
  for (const text of ['shelf.csv 第 3 行', 'No such file']) {
    const { x = 0, width = Infinity } = (await page.getByRole('group', { name: 'items' }).getByText(text).boundingBox()) ?? {};
    assert.ok(x + width <= phone.width, text);
  }
  if (process.env.SHOTS) await inspect(page, 'run-batch-rows');
});

test('a run is read again just after its wait ends', () => {
  const waitingUntil = (ms: number) => ({ status: 'waiting' as const, waiting: [{ until: new Date(ms).toISOString() } as Prompt] });
  assert.deepEqual(
    [60_000, 2000, -100, -60_000].map((ms) => pollInterval(waitingUntil(ms), 0)),
    [5000, 2500, 500, 5000],
  );
});

flow('a waiting run says for what, an operator sends the event, and schedules tell their firings', async ({ site, open }) => {
  await site.api('/v1/skills/shop.return_order/call', { order_id: 'A1004' }, botToken);
  const page = await open('#/runs?status=waiting');
  await sees(page, 'A1004', /Waits for an event · parcel_received · RT-A1004 · until \d/);
  await page.getByRole('link', { name: 'shop.return_order' }).click();
  await sees(page.locator('.question'), 'RT-A1004', 'in 14 days');
  const sender = await open(page.url().replace(/.*#/, '#'), { token: botToken });
  await sees(sender, 'Waiting for an event');
  assert.equal(await sender.locator('.question button').count(), 0);
  await press(page, 'Send it yourself');
  await page.getByLabel('intact').selectOption('true');
  await inspect(page, 'run-event');
  await press(page, 'Send the event');
  await sees(region(page, 'Result'), '"refunded": 219');

  await page.getByRole('link', { name: 'Runs' }).first().click();
  await page.getByRole('link', { name: 'Schedules' }).click();
  await sees(region(page, 'morning'), /^in \d+ (sec|min|hr)/, 'Asia/Shanghai', 'Succeeded');
  await inspect(page, 'schedules');
});

flow('skills and runs are found, and a back link keeps the filters', async ({ site, open }) => {
  const page = await open('#/skills', { timezoneId: 'Pacific/Kiritimati' });
  const back = () => page.locator('.page-back').click();
  for (const [words, name] of [
    ['订单退款', 'refund_order'],
    ['销售周报', 'write_weekly_report'],
    ['refund a customer', 'refund_order'],
    ['ledg', 'ledger'],
  ] as const) {
    await page.getByLabel('Search skills').fill(words);
    await sees(page.locator('.skill').first(), name);
  }
  await page.locator('.skill').first().click();
  await back();
  assert.equal(await page.getByLabel('Search skills').inputValue(), 'ledg');

  const plan = { steps: [{ skill: 'math.calculate_expression', with: { expression: '6 * 7' } }, { skill: 'dates.get_time' }] };
  await site.api('/v1/runs', { plan, as: { id: 'ada.lovelace' } });
  const title = 'plan: math.calculate_expression, dates.get_time';
  const findsOnlyIt = async () => {
    await sees(page, title);
    await page.locator('tbody tr').nth(1).waitFor({ state: 'detached' });
  };
  await page.goto(`${site.url}/#/runs?skill=math.calculate_expression&since=1h`);
  await findsOnlyIt();
  await page.goto(`${site.url}/#/runs`);
  await page.locator('tbody tr').nth(1).waitFor();
  await page.getByLabel('Search requests').fill('LOVEL calc');
  await findsOnlyIt();
  const day = (later: number) => new Date(Date.now() + later * 86400e3).toLocaleDateString('sv', { timeZone: 'Pacific/Kiritimati' });
  await page.getByLabel('Until').fill(day(-2));
  await sees(page, 'No run matches');
  await page.getByLabel('Until').fill(day(0));
  await page.getByRole('link', { name: title }).click();
  await back();
  await findsOnlyIt();
  assert.equal(await page.getByLabel('Search requests').inputValue(), 'LOVEL calc');
  await inspect(page, 'runs-filtered');
});

flow('a run is found by part of a value in its input, but not by what its reader may not see', async ({ site, open }) => {
  await site.api('/v1/skills/lab.safe/call', { door: 'Harbour\u0000Gate 17', pin: 'hunter22' });
  // Only the step inside says that the code is sensitive.
  await site.api('/v1/skills/lab.vault/call', { guest: '张三丰', code: 'sesame99' }, botToken);
  await site.api('/v1/runs', { plan: 'steps: [{skill: lab.transfer, with: {account: 4455667788, memo: harbour dues}}]' }, botToken);
  const finds = async (page: Page, words: string) => {
    const answered = page.waitForResponse((response) => new URL(response.url()).searchParams.get('match') === words);
    await page.getByLabel('Search requests').fill(words);
    const titles = ((await (await answered).json()) as { runs: { title: string }[] }).runs.map(({ title }) => title);
    await sees(page, ...(titles.length > 0 ? titles : ['No run matches']));
    return titles;
  };
  const [owner, bot] = [await open('#/runs'), await open('#/runs', { token: botToken })];
  assert.deepEqual(await finds(owner, 'HARB'), ['plan: lab.transfer', 'lab.safe']);
  if (process.env.SHOTS) await inspect(owner, 'runs-by-input');
  assert.deepEqual(await finds(bot, 'HARB'), ['plan: lab.transfer']);
  assert.deepEqual(await finds(bot, '556677'), ['plan: lab.transfer']);
  assert.deepEqual(await finds(bot, '三丰'), ['lab.vault']);
  for (const hidden of ['hunter', 'sesame', 'backdoor']) assert.deepEqual([hidden, await finds(owner, hidden)], [hidden, []]);
});

flow('a card says what it needs, takes lists and files without JSON, and brings its answer into view', async ({ site, open }) => {
  const page = await open('#/skills/lab.coupons', { viewport: phone, refusals: [400] });
  await sees(region(page, 'Input'), 'list of object', String.raw`matches ^C\d+$`, 'at least 1 · at most 500', 'Default: 30', '40 or fewer');
  await sees(region(page, 'What can stop a call'), 'No coupon lasts', 'input.days > 90', 'len(input.rows) > 1', 'by clerk', 'in 3 days');

  const field = (name: string) => page.locator(`[name="${name}"]`);
  const sent = async () => (await Promise.all([page.waitForResponse(/\/call/), press(page, 'Run and write')]))[0].request().postData();
  assert.equal(await sent(), '{}');
  for (const i of [0, 1, 2]) {
    await press(page, 'Add an item');
    await field(`rows.${i}.customer`).fill(`C${i}`);
    await field(`rows.${i}.amount`).fill('5');
    await field(`rows.${i}.pin`).fill(`secret${i}`);
  }
  await press(page, 'Remove rows 1');
  await press(page, 'Edit as JSON');
  const json = page.getByLabel('Input as JSON');
  assert.doesNotMatch(await json.inputValue(), /secret/);
  await json.fill(JSON.stringify({ rows: (JSON.parse(await json.inputValue()) as { rows: unknown[] }).rows.reverse() }));
  await press(page, 'Back to the form');
  assert.equal(await sent(), '{"rows":[{"customer":"C2","amount":5,"pin":"secret2"},{"customer":"C1","amount":5,"pin":"secret1"}]}');
  await comesIntoView(page, page.getByRole('button', { name: 'Approve' }));
  await inspect(page, 'skill-needs');

  await press(page, 'Remove rows 1');
  await press(page, 'Remove rows 1');
  const choose = (name: string, file: string, text: string) =>
    field(name).setInputFiles({ name: file, mimeType: '', buffer: Buffer.from(text) });
  await choose('rows', 'list.csv', `From,Customer,Amount,Serial\n03/04/2027,C7,50,${bigNumber}\n`);
  await choose('letter', 'hello.txt', 'Hello');
  await sees(page, '5 B', 'How to read it');
  await press(page, 'Run and write');
  await sees(page.getByRole('alert'), 'order of day, month and year');
  await comesIntoView(page, page.getByRole('alert'));
  await page.getByText('How to read it').click();
  await field('rows.dates').selectOption('DMY');
  await press(page, 'Run and write');
  const result = region(page, 'Result');
  await comesIntoView(page, result.getByText('2027-04-03'));
  assert.deepEqual(await cells(result, 0), ['from', 'customer', 'amount', 'Serial']);
  assert.equal((await download(page, result, 'hello.txt')).text, 'Hello');
  await inspect(page, 'skill-file');

  const choosing = { plan: `steps: [{skill: lab.transfer, with: {memo: pay, account: '\${{ one([7, 8]) }}'}}]` };
  await page.goto(`${site.url}/#/runs/${(await site.api('/v1/runs', choosing)).run_id}`);
  await sees(page, 'The argument account of lab.transfer');
});

flow('the answers to an approval that is taller than the screen are in view, but do not cover its start', async ({ site, open }) => {
  const input = { account: 7, memo: 'many', tags: Array.from({ length: 80 }, (_, i) => `tag ${i}`) };
  const { run_id } = await site.api('/v1/skills/lab.transfer/call', input);
  const page = await open(`#/runs/${run_id}`);
  for (const viewport of [wide, phone]) {
    await page.setViewportSize(viewport);
    await comesIntoView(page, page.getByRole('button', { name: 'Approve' }));
  }
  const question = page.locator('.question');
  await page.setViewportSize({ ...phone, height: Math.round((await question.boundingBox())?.y ?? 0) + 200 });
  await comesIntoView(page, question.getByText('Send many?'));
  await page.setViewportSize(phone);

  await page.goto(`${site.url}/#/skills/lab.transfer`);
  await press(page, 'Edit as JSON');
  await page.getByLabel('Input as JSON').fill(JSON.stringify(input));
  await press(page, 'Run and write');
  await comesIntoView(page, page.getByRole('button', { name: 'Approve' }));
});
