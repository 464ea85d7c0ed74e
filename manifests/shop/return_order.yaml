name: return_order
version: 1.0.0
description: >
  Use when a buyer will send an item back. Makes a return label, waits up to 14 days for the parcel,
  and refunds the order if it comes back intact. Not for keeping the item.
keywords: [send back, return label, 寄回, 退货单]
examples: [The buyer will send A1004 back, Make a return label for A1001, A1004 要寄回, 给 A1001 开一张退货单]
input: {required: [order_id], properties: {order_id: {$ref: '_types.yaml#/$defs/order_id'}}}
output: {required: [refunded], properties: {refunded: {type: number, x-kind: yuan}}}

confirm:
  en: Make a return label for order ${{ input.order_id }}, and refund it once the parcel is back intact?
  zh: 为订单 ${{ input.order_id }} 开退货单，并在包裹完好寄回后退款？
handler:
  workflow:
    steps:
      - {id: label, skill: create_return_label, with: {order_id: '${{ input.order_id }}'}}
      # The run rests here until `skillrun event parcel_received --key RT-A1001 --input '{"intact": true}'`.
      - id: parcel
        wait: {event: parcel_received, key: '${{ steps.label.tracking }}', timeout: 14d}
      - {id: refund, skill: refund_order, if: steps.parcel.intact, with: {order_id: '${{ input.order_id }}'}}
result: {refunded: '${{ steps.refund?.refunded ?? 0 }}'}

tests:
  - name: refunds once the parcel is back
    input: {order_id: A1004}
    given: {steps: {label: {tracking: RT-A1004}, parcel: {intact: true}, refund: {refunded: 99}}}
    output: {refunded: 99}
    expect: waits[0].key == "RT-A1004"
  - name: gives up after 14 days
    input: {order_id: A1004}
    given: {steps: {label: {tracking: RT-A1004}, parcel: timeout}}
    fails: timeout
  - name: refunds nothing if the manager says no
    input: {order_id: A1002}
    given: {steps: {label: {tracking: RT-A1002}, parcel: {intact: true}}, approval: denied}
    fails: forbidden
  - name: asks the director when the manager is silent
    input: {order_id: A1002}
    given: {steps: {label: {tracking: RT-A1002}, parcel: {intact: true}, refund: {refunded: 1198}}, approval: escalated}
    expect: [approval.escalated, output.refunded == 1198]
