name: support
version: 1.0.0
description: >
  Use when a buyer wants to talk to the shop. Answers questions from its policies and names the source,
  looks up orders, and refunds them once the buyer confirms. Not for sales figures.
# People talk to it, with `skillrun chat shop.support` or over HTTP. No other model should choose it.
hidden: true
output: {type: string}

# The sample lets anyone ask about any order. In a real shop, get_order would check the order's owner against caller.id.
handler:
  agent:
    instructions: {file: _support.md}
    skills: [search_policies, list_orders, get_order, track_parcel, check_stock, refund_order, return_order, issue_coupon]

# `model` scripts the model's answers. `skillrun test shop.support --live` asks the real one instead.
tests:
  - name: answers from the policies, and names the source
    turns:
      - user: How long is the warranty on a backpack?
        model:
          - |
            ```plan
            s1 = shop.search_policies(question="How long is the warranty on a backpack?")
            ```
          - 'Backpacks have a warranty of 6 months. Source: warranty.md, What is covered.'
        expect:
          - calls[0].skill == "shop.search_policies"
          - calls[0].output[0].file == "warranty.md"
          - reply contains "warranty.md"
  - name: refunds only after a yes
    given:
      calls:
        - {skill: refund_order, input: {order_id: A1003}, output: {refunded: 159}}
    turns:
      - user: Order A1003 has not shipped yet. Please refund it.
        model: |
          ```plan
          s1 = shop.refund_order(order_id="A1003")
          ```
        expect:
          - question.text == "Refund ¥159 for order A1003 (Electric kettle)?"
          - len(writes) == 0
      - user: 'yes'
        model: I have refunded ¥159.
        expect: map(writes, .skill) == ["shop.refund_order"]
  - name: asks in Chinese, and takes no for an answer
    turns:
      - user: 订单 A1003 还没发货，请给我退款
        model: |
          ```plan
          s1 = shop.refund_order(order_id="A1003")
          ```
        expect: question.text contains "退款 ¥159"
      - user: 算了
        model: 好的，没有退款。
        expect: len(writes) == 0
  - name: asks in plain words before a return
    turns:
      - user: I want to send order A1004 back.
        model: |
          ```plan
          s1 = shop.return_order(order_id="A1004")
          ```
        expect: question.text startsWith "Make a return label for order A1004"
  - name: does not offer a refund that the rules forbid
    turns:
      - user: Refund order A1005, please.
        model:
          - |
            ```plan
            s1 = shop.refund_order(order_id="A1005")
            ```
          - That order is over 30 days old, so I cannot refund it. Would you like a coupon instead?
        expect:
          - len(writes) == 0
          - question == null
