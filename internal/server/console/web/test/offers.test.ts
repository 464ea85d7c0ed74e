// The console offers only what the server would accept, and claims only what is so.
import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { confirm, flows, press, sees } from './browser';
import { botToken, callers, clerkToken, fragile, gate, nextWeek, rent } from './cards';

const card = (name: string, fields: string) => ({ [`lab/${name}.yaml`]: `name: ${name}\ndescription: Use for the ${name}.\n${fields}\n` });

const flow = flows({
  flags: ['--edit'],
  config: callers,
  files: {
    ...rent,
    ...gate,
    ...card('stamp', 'effect: write\nhandler: {value: stamped}'),
    ...card('bonus', 'effect: write\napproval: {by: [director]}\nhandler: {value: paid}'),
    ...card(
      'voucher',
      `input: {properties: {code: {type: string}}}
checks: [{if: input.code == "void", fail: That code is void.}]
effect: write
once_per: {key: '\${{ input.code }}', within: 1d}
handler: {value: issued}`,
    ),
    ...fragile,
    ...card('backstage', 'hidden: true\nhandler: {value: 1}'),
    ...card('kiln', `effect: write\nhandler: {command: {run: [sh, -c, 'until [ -e _cool ]; do sleep 0.05; done; echo fired']}}`),
  },
});

async function lacks(page: Page, ...names: string[]) {
  for (const name of names) assert.equal(await page.getByRole('button', { name, exact: true }).count(), 0, `${name} is offered`);
}

flow('no Undo, Resume or Approve is offered that would be refused', async ({ open, site }) => {
  const stamped = await site.api('/v1/skills/lab.stamp/call', {});
  const page = await open(`#/runs/${stamped.run_id}`);
  await sees(page.locator('.facts'), 'Succeeded');
  await lacks(page, 'Undo');

  const plan = `steps: [lab.stamp, {skill: travel.book_flight, with: {flight_no: CA1831, date: ${nextWeek}}}]`;
  const booked = await site.api('/v1/runs', { plan });
  await site.api(`/v1/runs/${booked.run_id}/undo`, {});
  await page.goto(`${site.url}/#/runs/${booked.run_id}`);
  await sees(page.locator('.facts'), 'Cancelled');
  await lacks(page, 'Undo', 'Resume');

  const asked = await site.api('/v1/runs', { request: 'pay the rent' });
  await page.goto(`${site.url}/#/runs/${asked.run_id}`);
  await press(page, 'Deny');
  await sees(page.locator('.facts'), 'Denied');
  await lacks(page, 'Resume');

  const bonus = await site.api('/v1/skills/lab.bonus/call', {}, botToken);
  const clerk = await open(`#/runs/${bonus.run_id}`, { token: clerkToken });
  await sees(clerk, 'Someone else has to answer');
  await lacks(clerk, 'Approve', 'Cancel the run');
});

flow('Retry is offered only while some item may then succeed', async ({ open, site }) => {
  const page = await open('#/runs');
  const show = async (code: string, ...more: string[]) => {
    const vouchers = `{id: issue, skill: lab.voucher, for_each: [${code}, ${code}, void], with: {code: '\${{ item }}'}, on_error: continue}`;
    const { run_id } = await site.api('/v1/runs', { plan: `steps: [${[vouchers, ...more].join(', ')}]` });
    await page.goto(`${site.url}/#/runs/${run_id}`);
    await sees(page, run_id, 'Failed: 2');
  };
  await show('A');
  await lacks(page, 'Retry the failed items');

  await show('B', '{skill: lab.fragile, for_each: [1], on_error: continue}');
  site.write('lab/_mended', 'whole');
  await confirm(page, 'Retry the failed items');
  await sees(page.getByRole('region', { name: 'Items of fragile' }), 'Succeeded: 1');
  await page.getByRole('button', { name: 'Retry the failed items' }).waitFor({ state: 'detached' });
});

flow('what hangs can be stopped, and a cancel that is pending says so', async ({ open, site }) => {
  const page = await open('#/skills/lab.kiln', { refusals: [0] });
  await press(page, 'Run and write');
  await confirm(page, 'Cancel the run');
  await sees(page, 'Cancelling.');
  site.write('lab/_cool', '');
  await page.getByText('Cancelling.').waitFor({ state: 'detached' });

  await page.goto(`${site.url}/#/compose/lab.gate`);
  await press(page, 'Try it');
  await press(page, 'Run');
  await confirm(page, 'Cancel the run');
  await sees(page, 'Cancelled');
});

flow('an example is added only if it can count, and a skill that remembers can run', async ({ open }) => {
  const page = await open('#/ask', { refusals: [400] });
  await page.getByLabel('Your message').fill('weekly sales report');
  await press(page, 'Send');
  await sees(page, 'Succeeded');
  await press(page, 'Wrong skill?');
  const teach = async (id: string) => {
    await page.getByLabel('The right skill').fill(id);
    await press(page, 'Add the example');
  };
  await teach('lab.stamp');
  await sees(page.getByRole('dialog'), 'is a phrase of sales.write_weekly_report');
  await page.getByLabel('The example').fill('weekly sales report stamp');
  await teach('lab.backstage');
  await sees(page.getByRole('dialog'), 'is hidden');
  await teach('lab.stamp');
  await sees(page.locator('.candidate'), 'lab.stamp');

  const remember = await open('#/skills/memory.remember_fact');
  await press(remember, 'Fill in an example');
  await press(remember, 'Run and write');
  await sees(remember, 'Succeeded');
});
