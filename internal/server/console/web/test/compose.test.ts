import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { flows, inspect, phone, press, sees } from './browser';

const markup = '<img src=x onerror=alert(1)>';

const written = `# Kept by the desk.
name: count_tickets
description: Use to count tickets.
handler:
  workflow:
    steps:
      # Ada's only.
      - id: found   # not the closed ones
        skill: find_tickets
        with: {customer: Ada}
result: {total: '\${{ steps.found.count }}'}
`;

const flow = flows({
  flags: ['--edit'],
  config: 'callers:\n  reader: {token: the-readers-token, skills: ["*"]}\n',
  files: {
    'desk/count_tickets.yaml': written,
    'desk/find_tickets.yaml': `name: find_tickets
description: Use for a customer's tickets. ${markup}
input:
  required: [customer]
  properties:
    customer: {type: string, description: Who asked}
    limit: {type: integer, default: 5, description: The most to give}
output:
  properties:
    count: {type: integer}
    tickets: {type: array, items: {properties: {id: {type: string}}}}
handler:
  value: {count: 2, tickets: [{id: '\${{ input.customer }}-1'}, {id: '\${{ input.customer }}-2'}]}
`,
    'desk/close_ticket.yaml': `name: close_ticket
description: Use to close a ticket.
effect: write
approval: input.ticket endsWith '>-2'
input: {required: [ticket], properties: {ticket: {type: string, description: Its id}}}
output: {properties: {closed: {type: string}}}
handler: {value: {closed: '\${{ input.ticket }}'}}
`,
  },
});

const node = (page: Page, key: string) => page.locator(`.react-flow__node[data-id="${key}"]`);
const yaml = (page: Page) => page.getByRole('textbox', { name: 'YAML' });

async function wire(page: Page, from: string, outlet: string, to: string, slot: string) {
  await node(page, from).locator(`.source[data-handleid=":${outlet}"]`).hover();
  await page.mouse.down();
  await node(page, to).locator(`.target[data-handleid=":${slot}"]`).hover();
  await page.mouse.up();
}

async function enter(page: Page, label: string, text: string) {
  await page.getByRole('textbox', { name: label, exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

const pick = (page: Page, label: string, option: string) => page.getByRole('combobox', { name: label }).selectOption({ label: option });

flow('a workflow is drawn, tried and saved', async ({ open, site }) => {
  const page = await open('#/compose', { refusals: [400] });
  await sees(page, 'Drag a skill here');
  await inspect(page, 'compose-empty');

  await page.getByRole('button', { name: 'Add desk.find_tickets' }).dragTo(page.locator('.board'), { targetPosition: { x: 400, y: 160 } });
  await node(page, 'find_tickets').waitFor();
  await page.getByRole('searchbox').fill('close ticket');
  await sees(page.locator('.palette-item').first(), 'desk.close_ticket');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await node(page, 'close_ticket').waitFor();

  await wire(page, '$input', '+', 'find_tickets', 'with.customer');
  await sees(page, 'The checker accepts this wire');
  await wire(page, 'find_tickets', 'tickets', 'close_ticket', 'with.ticket');
  await sees(page.locator('.compose-toast'), 'this value does not fit the argument "ticket"');
  await press(page, 'Tidy up');
  await node(page, 'close_ticket').getByText('desk.close_ticket').click();
  assert.equal(await page.locator('.wire.faulty').count(), 1);
  await inspect(page, 'compose-verdict');

  await pick(page, 'Take For each from', 'steps.find_tickets.tickets · object[]');
  await pick(page, 'Take ticket from', 'item.id · string');
  await enter(page, 'Only if', 'steps.find_tickets.count < 9');
  await enter(page, 'Step id', 'closing');
  await node(page, 'closing').waitFor();
  await pick(page, 'Settings of', 'find_tickets');
  await sees(page.locator('.compose-panel'), markup);
  await enter(page, 'limit', 'many');
  await sees(page.locator('.compose-toast'), 'limit');
  await enter(page, 'limit', '3');
  await pick(page, 'Settings of', 'Result');
  await pick(page, 'Add a field from', 'steps.closing · object[]');
  await enter(page, 'Name of closing', 'tickets');
  await sees(node(page, '$result'), 'tickets');

  await press(page, 'Try it');
  await page.getByLabel('customer string').fill(markup);
  await press(page, 'Run, with its writes');
  await node(page, 'closing').getByRole('img', { name: 'Waiting' }).waitFor();
  await press(page, 'Approve');
  await sees(page, 'Succeeded');
  await page.getByRole('cell', { name: `${markup}-2` }).waitFor();
  await node(page, 'closing').getByRole('img', { name: 'Succeeded' }).waitFor();
  await inspect(page, 'compose-tried');
  assert.equal(await page.locator('img').count(), 0);

  await page.keyboard.press('Control+s');
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Domain').fill('desk');
  await dialog.getByLabel('Name').fill('count_tickets');
  await dialog.getByLabel('Description').fill("Use to close all of a customer's tickets.");
  await press(dialog, 'Save');
  await sees(dialog, 'exists already');
  await inspect(page, 'compose-save');
  await dialog.getByLabel('Name').fill('close_tickets');
  await press(dialog, 'Save');
  await sees(page, 'Saved as desk/close_tickets.yaml');
  await page.waitForURL(/compose\/desk.close_tickets$/);
  assert.match(site.read('desk/close_tickets.yaml'), /limit: 3\n[^]*if: steps.find_tickets.count < 9\n/);
  const { output } = await site.api<{ output: unknown }>('/v1/skills/desk.close_tickets/call', { customer: 'Bo' });
  assert.deepEqual(output, { tickets: [{ closed: 'Bo-1' }, { closed: 'Bo-2' }] });
});

flow('the text and the canvas stay in step, and no work is lost', async ({ open, site }) => {
  const page = await open('#/skills/desk.count_tickets', { refusals: [400, 409] });
  await page.getByRole('link', { name: 'Edit' }).click();
  await press(page, 'YAML');
  await yaml(page).getByText('not the closed').click();
  await page.keyboard.press('Control+End');
  await page.keyboard.insertText('input: [');
  await sees(page, 'The YAML cannot be read');
  await page.locator('.cm-lint-marker-error').waitFor();
  await press(page, 'Save');
  await sees(page, 'Nothing was saved, because the card has errors');
  await page.keyboard.press('Control+z');
  await page.getByText('The YAML cannot be read').waitFor({ state: 'detached' });

  await yaml(page).getByText('Ada}').click();
  await page.keyboard.press('End');
  await page.keyboard.press('ArrowLeft');
  await page.keyboard.type(', li');
  await page.getByRole('option', { name: 'limit' }).click();
  await page.keyboard.type('7');
  await sees(node(page, 'found'), /^7$/);
  await wire(page, 'found', 'tickets', '$result', 'result.');
  await sees(yaml(page), 'steps.found.tickets');
  await inspect(page, 'compose-yaml');
  await press(page, 'Undo');
  await node(page, '$result').getByText('found.tickets').waitFor({ state: 'detached' });

  let asked = 0;
  page.on('dialog', (dialog) => void dialog.accept().then(() => asked++));
  await page.reload();
  await sees(page, 'Your unsaved changes are still here');
  assert.equal(asked, 1);

  site.write('desk/count_tickets.yaml', `${written}# Theirs.\n`);
  await page.locator('.compose-problems summary').click();
  await press(page, 'Save');
  await sees(page, 'has been changed or removed');
  await inspect(page, 'compose-conflict');
  assert.equal(site.read('desk/count_tickets.yaml'), `${written}# Theirs.\n`);
  await press(page, 'Load the file');
  await sees(page, 'set aside');
  await node(page, 'found').focus();
  await page.keyboard.press('Enter');
  // A field that is still being typed in is saved too.
  await page.getByRole('textbox', { name: 'Step id' }).fill('open');
  await page.keyboard.press('Control+s');
  await sees(page, 'Saved as');
  assert.equal(site.read('desk/count_tickets.yaml'), `${written.replaceAll('found', 'open')}# Theirs.\n`);

  await node(page, 'open').click();
  await page.keyboard.press('Delete');
  await sees(page, 'Drag a skill here');
});

flow('the first workflow of docs/guides/console.md', async ({ open }) => {
  const page = await open('#/compose');
  for (const skill of ['get_order', 'track_parcel']) {
    await page.getByRole('button', { name: `Add shop.${skill}` }).dragTo(page.locator('.board'));
    await node(page, skill).waitFor();
  }
  await wire(page, '$input', '+', 'get_order', 'with.order_id');
  await sees(page, 'The checker accepts this wire');
  await wire(page, '$input', 'order_id', 'track_parcel', 'with.waybill');
  await page.locator('.wire.faulty').focus();
  await page.keyboard.press('Enter');
  await press(page, 'Remove the wire');
  await page.locator('.wire.faulty').waitFor({ state: 'detached' });
  await wire(page, 'get_order', 'waybill', 'track_parcel', 'with.waybill');
  await sees(page, 'The checker accepts this wire');
  await wire(page, 'track_parcel', '', '$result', 'result');
  await sees(node(page, '$result'), 'track_parcel');
  assert.doesNotMatch(await page.locator('.compose-stage').innerText(), /no "output"/);

  // A step that is added without a drag must not make a later rename move anything.
  await press(page, 'Skills');
  await page.getByRole('button', { name: 'Add shop.check_stock' }).press('Enter');
  await node(page, 'check_stock').waitFor();
  const placeOf = (key: string) => node(page, key).evaluate((box) => box.style.transform);
  const before = await placeOf('get_order');
  await press(page, 'Settings');
  await pick(page, 'Settings of', 'get_order');
  await enter(page, 'Step id', 'order');
  assert.equal(await placeOf('order'), before);
  await press(page, 'Undo');
  await node(page, 'get_order').waitFor();
  await press(page, 'Undo');
  await node(page, 'check_stock').waitFor({ state: 'detached' });

  await press(page, 'Try it');
  await press(page, 'Fill in an example');
  await press(page, 'Run');
  await sees(page, 'Succeeded', '"days_late"');
  await press(page, 'Discard the changes');
  await sees(page, 'Drag a skill here');
});

flow('any card opens, in Chinese and on a phone', async ({ open }) => {
  const page = await open('#/compose', { locale: 'zh-CN', viewport: phone });
  const choose = async (id: string) => {
    await press(page, '打开');
    await page.getByRole('dialog').getByRole('link', { name: id, exact: true }).click();
    await page.getByRole('heading', { name: id }).waitFor();
  };
  await choose('sales.write_weekly_report');
  await press(page, '设置');
  await sees(page, 'by_product', '添加输入');
  await inspect(page, 'compose-chinese');
  await choose('desk.close_ticket');
  await sees(page, '以文本方式编辑', 'Use to close a ticket.');
  await inspect(page, 'compose-text');

  const reader = await open('#/compose', { token: 'the-readers-token' });
  await sees(reader, 'There is no such page');
});
