import assert from 'node:assert/strict';
import { flows, inspect, loseReply, press, sees } from './browser';
import { botToken, callers, fare, fragile } from './cards';

const flow = flows({ files: { ...fare, ...fragile }, config: `${callers}prices:\n  openai/scripted: {input: 2, output: 10}\n` });

flow('health plots calls by skill and version, and promotes and rolls back a canary', async ({ site, open }) => {
  const page = await open('#/health', { refusals: [0, 409] });
  await sees(page, 'No calls in this period', 'chat.notify_slack', '25% of runs');
  await inspect(page, 'health-empty');
  for (const id of ['lab.fare@1', 'lab.fare@1', 'lab.fare@2', 'lab.fragile']) await site.api(`/v1/skills/${id}/call`, {});
  await page.reload();
  await sees(page.locator('.tiles'), /^4$/, '75%');
  await page.getByRole('img', { name: 'Latency' }).locator('canvas').waitFor();
  await inspect(page, 'health');

  await page.getByRole('table').getByRole('link', { name: 'lab.fare' }).first().click();
  await sees(page.getByRole('img', { name: 'Calls' }), '1.0.0 Calls', '2.0.0 Calls');
  await inspect(page, 'health-skill');
  const served = async () => (await site.api<{ output: string }>('/v1/skills/lab.fare/call', {})).output;
  const dialog = page.getByRole('dialog');
  // Each of the two windows still shows the canary when the other action has been taken.
  const second = await open(new URL(page.url()).hash, { refusals: [409] });
  await press(second, 'Roll back');
  await press(page, 'Promote');
  for (const { stale, name, meanwhile, serves } of [
    { stale: second, name: 'Roll back', meanwhile: 'promote', serves: 'new' },
    { stale: page, name: 'Promote', meanwhile: 'rollback', serves: 'old' },
  ]) {
    await site.api(`/v1/rollouts/lab.fare/${meanwhile}`, {});
    await press(stale.getByRole('dialog'), name);
    await sees(stale.getByRole('dialog'), 'has changed since it was shown');
    assert.equal(await served(), serves);
  }
  await press(dialog, 'Go back');
  await sees(page, /^rolled back$/);

  for (const { name, shows, serves } of [
    { name: 'Promote', shows: ['promoted', '100% of runs'], serves: 'new' },
    { name: 'Roll back', shows: [/^rolled back$/], serves: 'old' },
  ]) {
    await press(page, name);
    await loseReply(page, /rollouts\/lab/);
    await dialog.getByRole('button', { name }).dblclick();
    await sees(dialog, 'The server does not answer');
    await press(dialog, name);
    await dialog.waitFor({ state: 'detached' });
    await sees(page, ...shows);
    assert.equal(await served(), serves);
  }
});

flow('health shows cost by caller and assistant, and leads from an error figure to its runs', async ({ site, open }) => {
  site.answer('Hello.', 'Hello.', 'Hello.');
  await site.api('/v1/chat', { message: 'hi' });
  for (const message of ['hi', 'hello']) await site.api('/v1/chat', { agent: 'shop.support', message }, botToken);
  await site.api('/v1/skills/lab.fragile/call', {});
  await site.api('/v1/skills/shop.get_order/call', { order_id: 'A9999' });
  const page = await open('#/health');
  const row = (table: string, name: string) => page.getByRole('region', { name: table }).getByRole('row', { name });
  await sees(row('Cost by caller', 'bot'), '844', '0.00236');
  await sees(row('Cost by caller', 'Total'), '0.00354');
  await sees(row('Cost by assistant', 'shop.support'), '0.00236');
  await sees(row('Cost by assistant', 'No assistant'), '0.00118');
  await inspect(page, 'health-cost');

  const listed = async () => {
    await page.getByRole('heading', { name: 'Runs' }).waitFor();
    await sees(page.getByRole('table'), 'shop.get_order');
    const text = await page.getByRole('table').innerText();
    await page.goBack();
    return ['lab.fragile', 'lab.fare'].filter((id) => text.includes(id));
  };
  await row('By skill and version', 'shop.get_order').getByTitle('Show the runs with problems').click();
  assert.deepEqual(await listed(), []);
  await page.locator('.tiles').getByRole('link').click();
  assert.deepEqual(await listed(), ['lab.fragile']);
  const plot = page.getByRole('img', { name: 'Errors' }).locator('.u-over');
  const { width = 0 } = (await plot.boundingBox()) ?? {};
  await plot.click({ position: { x: width - 2, y: 40 } });
  await page.waitForURL(/problems=true&since=.*&until=/);
  assert.deepEqual(await listed(), ['lab.fragile']);

  const unused = page.getByRole('region', { name: 'Unused skills' });
  await unused.getByRole('button').click();
  await sees(unused, 'travel.book_flight');
  assert.doesNotMatch(await unused.innerText(), /shop\./);

  const lookUp = `{skill: shop.track_parcel, for_each: [SF0000000000], with: {waybill: '\${{ item }}'}, on_error: continue}`;
  await site.api('/v1/runs', { plan: `steps: [${lookUp}]` });
  await page.reload();
  await row('By skill and version', 'shop.track_parcel').getByTitle('Show the runs with problems').click();
  await sees(page.getByRole('table'), 'Items failed', '1 item failed');
  await sees(page.locator('.run-filters'), 'Failed or had warnings', /\d+\/\d+\/\d{4}, \d/);
  await page.goBack();

  await press(page, '中文');
  await sees(page, '按助手的费用');
  await inspect(page, 'health-chinese');
});
