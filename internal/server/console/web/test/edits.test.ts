// What Compose and the forms do with a person's work: nothing is changed, lost or claimed beyond what was asked for.
import assert from 'node:assert/strict';
import type { Locator, Page } from 'playwright-core';
import { flows, inspect, loseReply, press, sees } from './browser';

const card = (name: string) => `name: ${name}
description: >
  Use to count
  the days.
input:
  properties:
    days: {type: integer, default: 30}
handler:
  workflow:
    steps:
      - id: span
        value:
          days: '\${{ input.days }}'  # as asked
`;

const annotated = `name: annotated
description: Use to count the days again.
examples:
  - How long is it  # from the desk
  # Ada's wording.
  - Count the days
phrases: ['count {days} days']
input:
  properties:
    days: {type: integer, default: 30}
    region: {$ref: '../sales/_types.yaml#/$defs/region'}
handler:
  workflow:
    steps:
      - id: span
        value:
          # In whole days.
          length: \${{ input.days }}  # as asked
      - id: sales
        skill: sales.sum_revenue
        with:
          # Only the caller's own.
          region: \${{ input.region }}  # never all
          from: 2027-01-04
          to: 2027-01-04
result:
  quoted: \${{ steps["span"].length }}
  optional: \${{ steps?.span.length }}
`;

/** It has no canvas, and so is edited only as text. */
const gone = 'name: gone\ndescription: Use while it lasts.\nhandler: {value: 1}\n';

const flow = flows({
  flags: ['--edit'],
  files: {
    ...Object.fromEntries(['kept', 'shared', 'held'].map((name) => [`lab/${name}.yaml`, card(name)])),
    'lab/gone.yaml': gone,
    'lab/annotated.yaml': annotated,
    'drafts/annotated.yaml': annotated.replace('count {days}', 'sum {days}'),
    'lab/echo.yaml': `name: echo
description: Use to see what a form sends.
phrases: ['echo the pin {pin}']
input:
  properties:
    note: {type: [string, 'null']}
    size: {enum: [small, large], default: small, x-aliases: {large: [big]}}
    pin: {type: string, x-sensitive: true}
    share: {type: number}
handler: {value: done}
`,
  },
});

const field = (within: Page | Locator, name: string) => within.getByRole('textbox', { name, exact: true });
const settingsOf = (page: Page, label: string) => page.getByRole('combobox', { name: 'Settings of' }).selectOption({ label });

async function enter(page: Page, label: string, text: string, within: Page | Locator = page) {
  const answered = page.waitForEvent('requestfinished', (request) => request.url().endsWith('/drafts/edit'));
  await field(within, label).first().fill(text);
  await page.keyboard.press('Enter');
  await answered;
}

flow('an edit changes only what it says', async ({ open, site }) => {
  const page = await open('#/compose/lab.kept', { refusals: [400] });
  await press(page, 'Settings');
  await enter(page, 'Description', 'Use to count all the days.');
  await settingsOf(page, 'span');
  await enter(page, 'Name of days', 'length');
  await sees(page.locator('.compose-panel'), 'all of span is the result');
  await page.keyboard.press('Escape');
  await press(page, 'Skills');
  await page.getByRole('button', { name: 'Add Wait for a time' }).dblclick();
  await press(page, 'Settings');
  await settingsOf(page, 'wait');
  await enter(page, 'for', '2h');
  await inspect(page, 'compose-wait');
  await press(page, 'Save');
  await sees(page, 'Saved as');
  const added = '      - id: wait\n        wait:\n          for: 2h\nresult: ${{ steps.span }}\n';
  assert.equal(site.read('lab/kept.yaml'), card('kept').replace('the days', 'all the days') + added);
});

async function save(page: Page) {
  await Promise.all([page.waitForResponse(/drafts\/save/), press(page, 'Save')]);
  await sees(page, 'Saved as');
}

flow('a rename follows every use, or is refused', async ({ open, site }) => {
  const north = async () => (await site.api<{ output: string }>('/v1/skills/sales.write_weekly_report/call', { region: 'north' })).output;
  const before = await north();
  const page = await open('#/compose/sales.write_weekly_report', { refusals: [400] });
  await press(page, 'Settings');
  await settingsOf(page, 'period');
  await enter(page, 'Name of region', 'area');
  await sees(page.locator('.compose-panel'), 'Not in the card');
  await page.keyboard.press('Escape');
  await save(page);
  assert.equal(await north(), before);

  const original = site.read('drafts/annotated.yaml');
  await page.goto(`${site.url}/#/compose/drafts.annotated`);
  await page.getByRole('heading', { name: 'drafts.annotated' }).waitFor();
  await press(page, 'Settings');
  await enter(page, 'Name', 'nights', page.getByRole('group', { name: 'Input days' }));
  await settingsOf(page, 'span');
  await enter(page, 'Step id', 'stay');
  await save(page);
  assert.equal(site.read('drafts/annotated.yaml'), original.replace(/(?<=[{.]|^ +)days\b/gm, 'nights').replaceAll('span', 'stay'));
});

flow('an edit and its inverse give back the same bytes', async ({ open, site }) => {
  const page = await open('#/compose/lab.annotated');
  await press(page, 'Settings');
  // Neither of these could be taken back.
  assert.ok(await page.getByRole('group', { name: 'Input days' }).getByRole('checkbox', { name: 'required' }).isDisabled());
  assert.ok(await page.getByRole('group', { name: 'Input region' }).getByRole('combobox', { name: 'Type' }).isDisabled());

  const edited = (act: () => Promise<unknown>) => Promise.all([page.waitForResponse(/drafts\/edit/), act()]);
  const examples = field(page, 'Example requests');
  for (const first of ['How long is that', 'How long is it']) {
    await examples.fill(`${first}\nCount the days`);
    await edited(() => examples.blur());
    await save(page);
    assert.equal(site.read('lab/annotated.yaml'), annotated.replace('How long is it', first));
  }
  await page.getByLabel('Wire from $input region to sales').press('Enter');
  await edited(() => press(page, 'Remove the wire'));
  await press(page, 'Settings');
  await settingsOf(page, 'sales');
  const sources = page.getByRole('combobox', { name: 'Take region from' });
  await edited(() => sources.selectOption({ label: 'input.region · string' }));
  await save(page);
  assert.equal(site.read('lab/annotated.yaml'), annotated);
});

flow("a colleague's change is replaced only by someone who has seen it", async ({ open, site }) => {
  const page = await open('#/compose/lab.shared', { refusals: [0, 409] });
  await press(page, 'Settings');
  await enter(page, 'Owner', 'mine');
  const theirs = `${card('shared')}# Theirs.\n`;
  site.write('lab/shared.yaml', theirs);
  await press(page, 'Discard the changes');
  await sees(page, 'set aside');
  await page.getByRole('link', { name: 'Runs' }).click();
  await page.getByRole('heading', { name: 'Runs' }).waitFor();
  await page.goBack();
  await press(page, 'Undo');
  await press(page, 'Save');
  const dialog = page.getByRole('dialog');
  await sees(dialog.locator('mark'), 'owner: mine', '# Theirs.');
  await inspect(page, 'compose-both-texts');
  assert.equal(site.read('lab/shared.yaml'), theirs);
  site.write('lab/shared.yaml', `${theirs}# Later still.\n`);
  await press(dialog, 'Replace the file with yours');
  await sees(dialog.locator('mark'), '# Later still.');
  await loseReply(page, /drafts\/save/);
  await press(dialog, 'Replace the file with yours');
  await sees(dialog, 'The server does not answer');
  await dialog.getByRole('button', { name: 'Replace the file with yours' }).dblclick();
  await sees(page, 'Saved as');
  assert.match(site.read('lab/shared.yaml'), /owner: mine/);
});

flow('a deleted file is saved anew', async ({ open, site }) => {
  const page = await open('#/compose/lab.gone', { refusals: [0, 404, 409] });
  await field(page, 'YAML').press('Control+End');
  await page.keyboard.insertText('owner: mine');
  site.remove('lab/gone.yaml');
  await press(page, 'Save');
  const anew = page.getByRole('dialog').getByRole('button', { name: 'Save it anew' });
  await anew.waitFor();
  site.write('lab/gone.yaml', `${gone}# Back again.\n`);
  await anew.click();
  await sees(page.getByRole('dialog').getByRole('alert'), 'lab/gone.yaml');
  assert.match(site.read('lab/gone.yaml'), /# Back again/);
  site.remove('lab/gone.yaml');
  await page.keyboard.press('Escape');
  await press(page, 'Save');
  await anew.waitFor();
  await loseReply(page, /drafts\/save/);
  await anew.click();
  await sees(page.getByRole('dialog'), 'The server does not answer');
  await anew.dblclick();
  await sees(page, 'Saved as');
  assert.match(site.read('lab/gone.yaml'), /owner: mine/);
});

flow('Save waits for a field that is not in the card, and a trial is of one text', async ({ open, site }) => {
  const page = await open('#/compose/lab.held', { refusals: [0, 400] });
  await press(page, 'Try it');
  await press(page, 'Run');
  await sees(page, 'Succeeded');
  await press(page, 'Settings');
  await settingsOf(page, 'span');
  await enter(page, 'Step id', 'two words');
  await press(page, 'Save');
  await sees(page, 'not in the card yet', 'Not in the card: "two words" cannot be a name');
  assert.equal(await page.getByText('Saved as').count(), 0);
  await inspect(page, 'compose-held');

  await page.route('**/drafts/edit', (route) => route.abort(), { times: 1 });
  await field(page, 'Step id').fill('period');
  await page.keyboard.press('Control+s');
  await sees(page, 'not in the card yet', 'the server did not answer');
  assert.equal(site.read('lab/held.yaml'), card('held'));
  await page.locator('textarea[aria-invalid=true]').press('Enter');
  await press(page, 'Save');
  await sees(page, 'Saved as');
  assert.equal(site.read('lab/held.yaml'), card('held').replace('span', 'period'));
  await press(page, 'Try it');
  await sees(page, 'The card has changed since it was tried');
  assert.equal(await page.getByText('Succeeded').count(), 0);
});

flow('a form sends the values that it was given', async ({ open }) => {
  const page = await open('#/skills/lab.echo');
  const sent = async () => {
    const [response] = await Promise.all([page.waitForResponse(/\/call/), press(page, 'Run')]);
    await sees(page, 'Succeeded');
    return response.request().postDataJSON() as unknown;
  };
  await page.locator('[name=pin]').fill('hunter22');
  await press(page, 'Edit as JSON');
  const json = page.getByLabel('Input as JSON');
  const shown = await json.inputValue();
  assert.doesNotMatch(shown, /hunter22/);
  await json.fill(shown.replace('{', '{"note": null, "size": "big",'));
  await press(page, 'Back to the form');
  assert.equal(await page.locator('[name=size]').inputValue(), '"big"');
  for (const [typed, share] of Object.entries({ '.5': 0.5, '02': 2, '３': 3 })) {
    await page.locator('[name=share]').fill(typed);
    assert.deepEqual(await sent(), { note: null, size: 'big', pin: 'hunter22', share });
  }
});

flow('the masked form of a message is never put in the box, to be sent as if it were the value', async ({ open }) => {
  const page = await open('#/ask');
  const box = field(page, 'Your message');
  await box.fill('echo the pin hunter22');
  await press(page, 'Send');
  await sees(page, 'Succeeded');
  assert.doesNotMatch(await box.inputValue(), /echo the pin (?!hunter22)/);
});
