import assert from 'node:assert/strict';
import { flows, inspect, press, sees } from './browser';
import { ownerToken } from './site';

const flow = flows({
  files: {
    'lab/rate.yaml': `name: rate
description: Gives the rate.
checks: [{if: 'true', warn: Rates change daily.}]
effect: read
handler: {command: {run: ['false']}}
fallback: [{value: 7}]
`,
  },
});

flow('the link signs in, and leaves no token in the address', async ({ open }) => {
  const page = await open(`#token=${ownerToken}`, { token: '' });
  await sees(page, 'book_flight');
  assert.doesNotMatch(page.url(), /token/);
  await page.reload();
  await press(page, 'Sign out');
  await page.reload();

  await page.getByLabel('Token').waitFor();
  await inspect(page, 'sign-in');
});

flow('a pasted token signs in, and the language and theme are kept', async ({ open }) => {
  const page = await open('#/skills', { token: '', refusals: [401] });
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await sees(page, 'does not know that token');
  await page.getByLabel('Token').fill(ownerToken);
  await page.keyboard.press('Enter');
  await sees(page, 'book_flight');
  await press(page, 'Dark theme');
  await press(page, '中文');
  await page.reload();
  await sees(page, '技能库', 'book_flight');
  assert.equal(await page.locator('html[lang=zh-CN][data-theme=dark]').count(), 1);
  await inspect(page, 'catalog-chinese');
});

flow('the page may run only its own files', async ({ site }) => {
  const policy = (await fetch(site.url)).headers.get('Content-Security-Policy') ?? '';
  assert.match(policy, /default-src 'none'; script-src 'self'; style-src 'self';.*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*|https?:/);
});

flow("the server's messages follow the console's language, not the browser's", async ({ open, site }) => {
  const steps = [
    { id: 'text', value: '${{ lower("NONE") }}' },
    { id: 'order', skill: 'shop.get_order', with: { order_id: '${{ steps.text }}' } },
  ];
  const { run_id } = await site.api('/v1/runs', { plan: { steps } });
  const page = await open(`#/runs/${run_id}`);
  await sees(page, 'bad input for shop.get_order');
  await press(page, '中文');
  await sees(page, 'shop.get_order 的输入有误：order_id 必须符合格式');
});

flow("a run's warnings are in Chinese, on its page and in a chat, and a card's own stay as written", async ({ open, site }) => {
  const steps = [
    { id: 'text', value: '${{ lower("NONE") }}' },
    { id: 'order', skill: 'shop.get_order', with: { order_id: '${{ steps.text }}' }, on_error: 'continue' },
    { id: 'parcel', skill: 'shop.track_parcel', with: { waybill: '${{ steps.order.waybill }}' } },
    { id: 'rate', skill: 'lab.rate' },
  ];
  const { run_id } = await site.api('/v1/runs', { plan: { steps } });
  const page = await open(`#/runs/${run_id}`);
  await sees(page, 'order: failed, and the run went on without it: bad input');
  await press(page, '中文');
  const standIn = '这是备用值，因为 lab.rate 失败了';
  await sees(page, 'order：失败了，运行已略过它继续：shop.get_order 的输入有误', 'parcel：已跳过，因为它用到的 order 失败了');
  await sees(page, `rate：${standIn}`, 'rate: Rates change daily.');
  await page.locator('.timeline').getByRole('button', { name: /rate/ }).click();
  await sees(page.locator('.timeline-details'), standIn);
  if (process.env.SHOTS) await inspect(page, 'run-warnings');

  await page.goto(`${site.url}/#/ask`);
  site.answer('```plan\ns1 = lab.rate()\n```', '7');
  await page.getByLabel('你的消息').fill('post the rate to our Slack channel');
  await page.keyboard.press('Enter');
  const inChat = () => sees(page.getByRole('log'), standIn, 'chat.notify_slack 可能更适合这个请求，但尚未就绪');
  await inChat();
  await page.reload();
  await inChat();
});
