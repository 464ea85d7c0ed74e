import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import type { Page } from 'playwright-core';
import { flows, hurry, inspect, loseReply, phone, press, sees } from './browser';
import { markup, nextWeek, rent } from './cards';
import type { Site } from './site';

const [customerToken, pacedToken] = ['the-customers-token-in-tests', 'the-paced-token-in-tests'];

const flow = flows({
  flags: ['--edit'],
  config: `callers:
  customer: {token: ${customerToken}, skills: [shop.*], can: [chat]}
  paced: {token: ${pacedToken}, skills: ["*"], can: [run, approve, edit, admin], rate_limit: 5/s}
  plain: {token: the-plain-token-in-tests, skills: ["*"], rate_limit: 5/s}
`,
  files: {
    ...rent,
    'lab/ring.yaml': `name: ring
description: Rings a bell.
input: {required: [bell], properties: {bell: {type: string}}}
effect: write
handler: {value: rung}
`,
    'lab/shout.yaml': `name: shout
description: Puts a file in capitals.
input: {required: [file], properties: {file: {format: file}}}
output: {format: file}
effect: read
handler: {command: {run: [tr, a-z, A-Z], stdin: '\${{ input.file }}'}}
`,
  },
});

const plan = (lines: string) => '```plan\n' + lines + '\n```';
const box = (page: Page) => page.getByRole('textbox', { name: /Your message|你的消息/ });
const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const sessionOf = (page: Page) => /ask\/([^?]+)/.exec(page.url())?.[1] ?? '';
const countTurns = async (site: Site, session: string) => (await site.api<{ turns: unknown[] }>(`/v1/chat/${session}`)).turns.length;

async function say(page: Page, message: string) {
  await box(page).fill(message);
  await page.locator('.composer [type=submit]').click();
}

flow('a request is planned, confirmed, run, answered and kept as a skill', async ({ site, open }) => {
  const page = await open('#/ask', { refusals: [0, 400] });
  await sees(page, 'For example');
  await inspect(page, 'ask-empty');
  site.answer(
    plan(`s1 = travel.list_flights(from="Beijing", to="Shanghai", date="${nextWeek}")
s2 = first(sortBy(s1, .departs))
s3 = travel.quote_fare(flight_no=s2.flight_no, date="${nextWeek}")
s4 = travel.book_flight(flight_no=s2.flight_no, date="${nextWeek}") if s3.total < 900`),
    'The first flight is **booked**.',
  );
  await page.keyboard.insertText(`Price the first flight from Beijing to Shanghai on ${nextWeek}, and book it if it is under 900`);
  await page.keyboard.press('Enter');
  await sees(page.locator('.question li', { hasText: 'book_flight' }), `on ${nextWeek} in economy for 1, at ¥`);
  await sees(page, 'Make these changes?', '380 in, 42 out');
  await sees(page.getByRole('region', { name: 'Candidates' }), 'travel.book_flight');
  assert.equal(site.command('call', 'travel.list_trips', '--log', 'off').trim(), '[]');
  await page.locator('.react-flow__edge').nth(2).waitFor({ state: 'attached' });
  await inspect(page, 'ask-confirm');

  await press(page, 'Confirm and run');
  await sees(page.locator('.markdown strong'), 'booked');
  await page.locator('.step-box.succeeded', { hasText: 'book_flight' }).click();
  await sees(page.locator('.timeline-details'), 'BK1001');
  await press(page, 'Save as a skill');
  const theirs = 'name: taken\ndescription: Use for theirs.\nhandler: {value: 1}\n';
  await page.getByLabel('The new skill’s id').fill('lab.taken');
  site.write('lab/taken.yaml', theirs);
  await press(page, 'Save');
  await sees(page.getByRole('dialog'), 'exists already');
  assert.equal(site.read('lab/taken.yaml'), theirs);
  await page.getByLabel('The new skill’s id').fill('travel.book_cheap_flight');
  await loseReply(page, /\/v1\/skills$/);
  await press(page, 'Save');
  await sees(page.getByRole('dialog'), 'The server does not answer');
  await button(page, 'Save').dblclick();
  await sees(page, 'Saved as travel.book_cheap_flight.');
  assert.match(site.read('travel/book_cheap_flight.yaml'), /workflow/);

  await button(page, 'Show details').first().click();
  await page.getByText('What was said to the model').click();
  await sees(page.getByRole('complementary'), 'Turn 1', 'System prompt', 's2 = first(sortBy');
  await inspect(page, 'ask-done');
});

flow('an assistant streams safe Markdown, takes a yes in words, and is given the conversation as a test', async ({ site, open }) => {
  const page = await open('#/ask', { refusals: [0, 400, 409] });
  await page.getByLabel('Talk to').selectOption('shop.support');
  const finish = site.answerInTwo(
    'Here are your orders.\n\n',
    `| Order | Total |\n|---|--:|\n| A1003 | ¥159 |\n\n${markup}\n\n- [run](javascript:alert(1)) &amp; [sign in](#token=x)
- [help](https://example.com/help)\n- ![chart](https://example.com/c.png?order=A1003)\n\nIt takes 3~5 days, or 1~2 by air.`,
  );
  await say(page, 'What have I ordered?');
  await sees(page, 'Here are your orders.', 'Working');
  finish();
  const reply = page.locator('.markdown');
  await sees(reply, markup, 'run & sign in', '3~5 days, or 1~2');
  await sees(reply.getByRole('cell'), '¥159');
  const links = await reply.locator('a').evaluateAll((all) => all.map((link) => link.getAttribute('href')));
  assert.deepEqual(links, ['https://example.com/help', 'https://example.com/c.png?order=A1003']);
  assert.equal(await reply.locator('img, b').count(), 0);

  site.answer(plan('s1 = shop.refund_order(order_id="A1003")'), 'I have refunded ¥159.');
  await say(page, 'Refund A1003');
  await sees(page, 'Refund ¥159 for order A1003 (Electric kettle)?');
  await inspect(page, 'ask-assistant');
  await say(page, 'yes');
  await sees(page, 'I have refunded ¥159.');

  await press(page, 'Keep as a test');
  const keep = button(page, 'Keep as a test').last();
  site.answer('Goodbye.');
  await site.api('/v1/chat', { session: sessionOf(page), message: 'Thanks, that is all' });
  await keep.click();
  await sees(page.getByRole('dialog'), 'the conversation has changed');
  await page.reload();
  await press(page, 'Keep as a test');
  await loseReply(page, /\/test$/);
  await keep.dblclick();
  await sees(page.getByRole('dialog'), 'The server does not answer');
  await keep.click();
  await sees(page.getByRole('dialog'), 'already');
  assert.equal(site.read('shop/support.yaml').split('name: What have I ordered? (').length, 2);
  assert.match(site.command('test', 'shop.support'), /Ran 6 tests: all passed/);
});

flow('a customer who can only chat is asked in Chinese, on a phone, and sees no run', async ({ site, open }) => {
  const page = await open('#/ask?agent=shop.support', { token: customerToken, locale: 'zh-CN', viewport: phone, refusals: [0, 404, 409] });
  await sees(page, '对话对象');
  await inspect(page, 'ask-chinese-empty');
  await box(page).fill('我是 C1，查一下我的');
  const keyboard = await page.context().newCDPSession(page);
  await keyboard.send('Input.imeSetComposition', { text: 'ding', selectionStart: 4, selectionEnd: 4 });
  await keyboard.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 13 });
  await keyboard.send('Input.insertText', { text: '订单' });
  await box(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  assert.deepEqual([await box(page).inputValue(), await page.locator('.turn').count()], ['我是 C1，查一下我的订单', 0]);

  const lines = 's1 = shop.list_orders(customer_id="C1")\ns2 = shop.get_order(order_id=one(s1).order_id)';
  site.answer(`请稍等。\n${plan(lines)}`, '**已发货：**明天送到。');
  await box(page).press('Enter');
  await sees(page, '指的是哪一个？', 'Desk lamp', '所选的一项将用于 shop.get_order 的参数 order_id');
  await inspect(page, 'ask-chinese-choice');
  await press(page, '选第 2 个');
  await sees(page.locator('.markdown strong'), '已发货：');
  assert.equal(await page.getByRole('button', { name: /详情|添加文件|保存为测试/ }).count(), 0);

  await page.getByRole('link', { name: '新对话' }).click();
  await press(page, '历史对话');
  await page.getByRole('link', { name: /查一下我的/ }).click();
  await sees(page, '选了第 2 个', '已发货');
  await press(page, '历史对话');
  await inspect(page, 'ask-chinese-earlier');
  await page.getByRole('button', { name: /^删除“/ }).click();
  site.answer('不客气。');
  await site.api('/v1/chat', { session: sessionOf(page), message: '谢谢' }, customerToken);
  await Promise.all([page.waitForResponse(/\/v1\/chat\?/), press(page, '删除')]);
  await sees(page.getByRole('dialog'), '没有删除');
  await press(page, '返回');
  await page.getByRole('button', { name: /^删除“/ }).click();
  await loseReply(page, /\/v1\/chat\/console/);
  await button(page, '删除').dblclick();
  await sees(page.getByRole('dialog'), '服务器没有响应');
  await press(page, '删除');
  await sees(page, '你的对话会列在这里。');
  assert.deepEqual(await site.api('/v1/chat', undefined, customerToken), { conversations: [] });
});

flow('a file goes to a skill and another comes back, and a wrong choice becomes an example', async ({ site, open }) => {
  const page = await open('#/ask', { refusals: [0, 404] });
  await page.locator('input[type=file]').setInputFiles({ name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('be quiet') });
  await sees(page.locator('.composer'), 'note.txt');
  site.answer(plan('s1 = lab.shout(file=file1)'), 'Here it is.', 'Nothing here does that.');
  await say(page, 'Put this in capitals');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('log').getByText('Download').click()]);
  assert.equal(await text(await download.createReadStream()), 'BE QUIET');
  await inspect(page, 'ask-files');

  await say(page, 'Where has my order box got to?');
  await sees(page, 'Nothing here does that.', 'Turn 2');
  await press(page, 'Wrong skill?');
  await page.getByLabel('The right skill').fill('shop.track');
  await press(page, 'Add the example');
  await sees(page.getByRole('dialog'), 'no skill');
  await page.getByLabel('The right skill').fill('shop.track_parcel');
  site.write('shop/track_parcel.yaml', `${site.read('shop/track_parcel.yaml')}# A colleague's change.\n`);
  await loseReply(page, /\/examples$/);
  await page.keyboard.press('Enter');
  await sees(page.getByRole('dialog'), 'The server does not answer');
  await button(page, 'Add the example').dblclick();
  await sees(page, 'now an example of shop.track_parcel');
  assert.equal(site.read('shop/track_parcel.yaml').split('- Where has my order box got to?').length, 2);
  assert.match(site.read('shop/track_parcel.yaml'), /# A colleague's change/);
});

/** Keeps a page from reading its conversation again, and returns what lets it. */
async function freeze(page: Page, session: string) {
  await page.route(`**/v1/chat/${session}`, (route) => route.abort());
  return () => page.unroute(`**/v1/chat/${session}`);
}

const ring = (step: number) => plan(`s${step} = lab.ring(bell="bell ${step}")`);
const pick = (step: number) => plan(`s${step} = math.calculate_expression(expression=one(["6 * 7", "7 * 8"]))`);
const presses = [
  { name: 'Confirm and run', asks: ring, inWords: 'yes' },
  { name: 'Decline', asks: ring, inWords: 'no' },
  { name: 'Choose 1', asks: pick, inWords: '1' },
  { name: 'None of these', asks: pick, inWords: 'no' },
  { name: 'Send', asks: ring, inWords: 'yes' },
];

flow('an answer counts once through a double click and a lost reply, and not at all from a stale page', async ({ site, open }) => {
  const page = await open('#/ask', { refusals: [0, 409], clock: true });
  const isReady = (name: string) => hurry(page, button(page, name).click({ trial: true }));
  let posts = 0;
  page.on('request', (request) => (posts += Number(request.url().endsWith('/v1/chat'))));
  for (const [i, { name, asks, inWords }] of presses.entries()) {
    const session = `press-${i}`;
    const prepare = () => (name === 'Send' ? box(page).fill(inWords) : undefined);
    // Every answer leads to another question, so a second effect would have something to answer.
    site.answer(asks(1), `Second.\n${asks(2)}`, `Third.\n${asks(3)}`);
    await site.api('/v1/chat', { session, message: `Begin ${session}` });
    await page.goto(`${site.url}/#/ask/${session}`);
    await sees(page.getByRole('log'), `Begin ${session}`);
    const thaw = await freeze(page, session);
    await loseReply(page, /\/v1\/chat$/);
    posts = 0;
    await prepare();
    await isReady(name);
    await button(page, name).dblclick();
    await sees(page, 'The server does not answer');
    await button(page, 'Try again').dblclick();
    await sees(page, 'Second.');
    await prepare();
    await isReady(name);
    await button(page, name).dispatchEvent('click', { detail: 2 });
    assert.deepEqual([name, await countTurns(site, session), posts], [name, 2, 2]);

    await site.api('/v1/chat', { session, message: `${inWords}.` });
    await thaw();
    await press(page, name);
    await sees(page, 'nothing was sent', 'Third.');
    assert.deepEqual([await countTurns(site, session), await box(page).inputValue()], [3, name === 'Send' ? inWords : '']);
  }
});

flow('a turn is stopped, even after a reload, and taken up again once', async ({ site, open }) => {
  const page = await open('#/ask', { refusals: [0] });
  site.answerInTwo('Let me think. ', 'Never said.');
  await say(page, 'Something that takes the model long');
  await sees(page, 'Let me think.');
  await page.reload();
  await loseReply(page, /\/stop$/);
  await button(page, 'Stop').dblclick();
  await sees(page, 'This turn was stopped.', 'Not reported');

  const stale = await open(`#/ask/${sessionOf(page)}`, { refusals: [0] });
  await sees(stale, 'This turn was stopped.');
  await freeze(stale, sessionOf(page));
  const finish = site.answerInTwo('Let me try once more. ', 'It is done.');
  await button(page, 'Try again').dblclick();
  await sees(page, 'Let me try once more.');
  finish();
  await sees(page, 'It is done.');
  await press(stale, 'Try again');
  await sees(stale, 'It is done.');
  assert.equal(await countTurns(site, sessionOf(page)), 1);
});

flow('Stop on a stale page leaves a later turn alone', async ({ site, open }) => {
  const session = 'stale-stop';
  const page = await open('#/ask', { refusals: [0] });
  const sender = await open(`#/ask/${session}`, { refusals: [404] });
  const finishFirst = site.answerInTwo('First, ', 'done.');
  await sees(sender, 'For example');
  await say(sender, 'Something that takes the model long');
  await sees(sender, 'First,');
  await page.goto(`${site.url}/#/ask/${session}`);
  await button(page, 'Stop').waitFor();
  await freeze(page, session);
  finishFirst();
  await sees(sender, 'First, done.');

  const finishSecond = site.answerInTwo('Second, ', 'done.');
  await say(sender, 'And something else that does');
  await sees(sender, 'Second,');
  const [response] = await Promise.all([page.waitForResponse(/\/stop$/), press(page, 'Stop')]);
  assert.deepEqual(await response.json(), { stopping: false });
  finishSecond();
  await sees(sender, 'Second, done.');
});

flow('a first message whose reply is lost is found, and a sign-out leaves nothing of it', async ({ site, open }) => {
  const page = await open('#/ask', { refusals: [0] });
  await loseReply(page, /\/v1\/chat$/);
  await box(page).fill('flights from Beijing to Shanghai on ' + nextWeek);
  // A slow hand's second click comes after the first has been answered.
  await button(page, 'Send').dblclick({ delay: 150 });
  await sees(page.getByRole('log').getByRole('table'), 'CA1831');
  assert.deepEqual(await page.getByRole('log').getByRole('columnheader').allInnerTexts(), ['flight_no', 'departs', 'arrives']);
  await sees(page, 'No model was asked.');
  assert.equal(await countTurns(site, sessionOf(page)), 1);
  await inspect(page, 'ask-phrase');

  const finish = site.answerInTwo('About your flights, ', 'nothing more.');
  await say(page, 'Tell me about my private plans');
  await sees(page, 'About your flights');
  await box(page).fill('a private draft');
  await Promise.all([page.waitForEvent('requestfailed', (request) => request.url().endsWith('/v1/chat')), press(page, 'Sign out')]);
  finish();
  await page.getByLabel('Token').fill(customerToken);
  await page.keyboard.press('Enter');
  await page.getByRole('link', { name: 'Ask', exact: true }).click();
  await sees(page, 'Your conversations will be listed here.');
  const left = await page.evaluate(() => JSON.stringify([Object.entries(sessionStorage), Object.entries(localStorage), location.href]));
  assert.doesNotMatch(left + (await page.content()) + (await box(page).inputValue()), /private|flights from/);
});

flow('with no model, a phrase is confirmed and approved, and other words come back to the box', async ({ site, open }) => {
  site.command('disable', 'planner', '--config', 'test.yaml');
  try {
    const page = await open('#/ask', { refusals: [503] });
    await say(page, 'Where is my parcel?');
    await sees(page, 'track {waybill}');
    assert.equal(await box(page).inputValue(), 'Where is my parcel?');
    await inspect(page, 'ask-no-model');
    await say(page, 'pay the rent');
    await press(page, 'Confirm and run');
    await sees(page, 'waits for staff');
    await sees(page.getByRole('log'), 'Waits for approval');
    if (process.env.SHOTS) await inspect(page, 'ask-left-waiting');
    await press(page.getByRole('complementary'), 'Approve');
    await sees(page.getByRole('complementary'), 'Succeeded', 'Save as a skill');
    await page.reload();
    await sees(page.getByRole('log'), 'Succeeded', 'The run no longer waits.');

    await say(page, 'pay the rent');
    await press(page, 'Decline');
    await sees(page.getByRole('complementary'), 'Denied');
    assert.equal(await button(page, 'Save as a skill').count(), 0);
    await page.goto(`${site.url}/#/runs?session=${sessionOf(page)}`);
    await sees(page.getByRole('table'), 'Denied');
  } finally {
    site.command('enable', 'planner', '--config', 'test.yaml');
  }
});

flow('at five requests a second, no page and no phrase is refused, and the limit still holds', async ({ site, open }) => {
  // The flow fails on any refusal that it does not expect.
  const plain = await open('#/ask', { token: 'the-plain-token-in-tests' });
  await say(plain, 'weekly sales report');
  await sees(plain, 'no model was asked', 'Succeeded');

  await site.api('/v1/skills/lab.rent/call', {});
  const page = await open('#/health', { token: pacedToken });
  await sees(page, 'Cost by caller', 'Cost by assistant', 'platform-team');
  const visits = { Catalog: '.skill', Runs: 'tbody tr', Approvals: '.question', Compose: '.palette-item', Ask: '.idea' };
  for (const [name, row] of Object.entries(visits)) {
    await page.getByRole('navigation').getByRole('link', { name }).first().click();
    await page.locator(row).first().waitFor();
  }
  await Promise.all([page.waitForResponse(/\/v1\/runs\/\w+\/graph$/), say(page, 'show order A1001')]);
  await sees(page, 'Desk lamp', 'Succeeded');
  // The burst below spends the rate that the page shares, and would get its next refresh refused.
  await page.close();
  await assert.rejects(Promise.all(Array.from({ length: 12 }, () => site.api('/v1/me', undefined, pacedToken))), /rate_limit/);
});
