# Segment-style track calls, one to a record. Try it:
#   tally preview --config segment.yaml segment.jsonl
zone: UTC
topics:
  segment:
    kind: product
    time: [timestamp, receivedAt]
    id: messageId
    visitor: [userId, anonymousId]
    where: {type: track}
    counters:
      - entity: properties.product_id
        event: event
        where: {event: [Product Viewed, Product Added]}
      - entity: "properties.products[].product_id"
        event: {const: Product Listed}
        where: {event: Product List Viewed}
      - entity: "properties.products[].product_id"
        event: {const: Units Sold}
        count: ["properties.products[].quantity", {const: 1}]
        where: {event: Order Completed}
